"""Follows earlier findings into the present code, without a model."""

from collections.abc import Iterable
from dataclasses import dataclass

from autoresearch.core.changes import Place
from autoresearch.core.findings import Finding, Status
from autoresearch.evidence.quotes import places_of
from autoresearch.evidence.subject import Subject
from autoresearch.incremental.novelty import Novelty

# No patch has this id, so a finding that watches it is rechecked until a recheck succeeds.
_STALE = "stale"


@dataclass(frozen=True)
class Tracked:
    finding: Finding
    due: bool = False
    """Whether a model must say if it still holds."""


def _find(subject: Subject, novelty: Novelty, place: Place) -> Place | None:
    here = places_of(subject, place.path, place.code, place.side)
    matches = [other for other in here if other.symbol == place.symbol]
    defined = {definition.qualified for definition in subject.outline(place.path, place.side).definitions}
    if not matches and place.symbol not in defined:
        # Its definition or its file was renamed, or it moved to another file.
        matches = here or [
            other
            for path, work in novelty.work.items()
            if place.path not in subject.head.blobs or place.symbol.rpartition(".")[2] in work.touched
            for other in places_of(subject, path, place.code, place.side)
        ]
    return min(
        matches,
        key=lambda other: (other.code.split() != place.code.split(), abs(other.line - place.line)),
        default=None,
    )


def _lapsed(subject: Subject, finding: Finding) -> Finding | None:
    """The finding as closed, if that takes no judgement."""
    file = subject.change.by_path.get(finding.place.path)
    if file and file.excluded:
        return finding.but(status=Status.DISMISSED, verification=f"Its file is now skipped: {file.skipped}.")
    if finding.watched.keys().isdisjoint(subject.change.by_path):
        return finding.but(status=Status.FIXED, verification="The change no longer touches this code.")
    if finding.gone and finding.place.path not in subject.head.blobs:
        return finding.but(status=Status.FIXED, verification="Its code is gone.")
    return None


def _follow(subject: Subject, novelty: Novelty, earlier: Finding) -> Tracked:
    expected = earlier.place.but(path=novelty.moves.get(earlier.place.path, earlier.place.path))
    found = _find(subject, novelty, expected)
    place = found or expected
    watched = {place.path: _STALE} | {novelty.moves.get(p, p): patch for p, patch in earlier.watched.items()}
    finding = earlier.but(place=place, gone=found is None, watched=watched)
    same_patches = all(subject.change.patch_id(path) == patch for path, patch in watched.items())
    fix_undone = earlier.status is Status.FIXED and bool(found) and (same_patches or earlier.gone)
    as_judged = same_patches and (fix_undone or finding.gone == earlier.gone)
    uses_changed = place.path in novelty.work and bool(novelty.work[place.path].uses)
    if uses_changed or not as_judged:
        # A test speaks only for the code that it ran on.
        finding = finding.untested()
        if earlier.status is Status.WITHDRAWN:
            finding = finding.but(status=Status.OPEN)
    if not (finding.is_open or fix_undone):
        return Tracked(finding)
    if closed := _lapsed(subject, finding):
        return Tracked(closed)
    if fix_undone:
        finding = finding.but(status=Status.NEW, verification="The fix was undone.")
    if uses_changed:
        return Tracked(finding.but(watched=watched | {place.path: _STALE}), due=True)
    file = subject.change.by_path.get(place.path)
    return Tracked(finding, due=not as_judged and not (file and file.refused))


def relocated(subject: Subject, novelty: Novelty, finding: Finding) -> Finding:
    """Another gate's finding, where it now is. A scanner's open ones are always current."""
    if finding.rule and finding.is_open:
        return finding
    expected = finding.place.but(path=novelty.moves.get(finding.place.path, finding.place.path))
    return finding.but(place=_find(subject, novelty, expected) or expected)


def follow(subject: Subject, novelty: Novelty, findings: Iterable[Finding]) -> list[Tracked]:
    return [_follow(subject, novelty, finding) for finding in findings]
