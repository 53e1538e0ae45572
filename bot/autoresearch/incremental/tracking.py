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
    present: bool
    """Whether the code that it cites is still there."""
    due: bool = False
    """Whether a model must say if it still holds."""


def _find(subject: Subject, novelty: Novelty, place: Place) -> Place | None:
    here = places_of(subject, place.path, place.code, place.side)
    matches = [other for other in here if other.symbol == place.symbol]
    defined = {definition.qualified for definition in subject.outline(place.path, place.side).definitions}
    if not matches and place.symbol not in defined:
        # Its definition was renamed, or moved to another file.
        matches = here or [
            other
            for path, work in novelty.work.items()
            if place.symbol.rpartition(".")[2] in work.touched
            for other in places_of(subject, path, place.code, place.side)
        ]
    return min(
        matches,
        key=lambda other: (other.code.split() != place.code.split(), abs(other.line - place.line)),
        default=None,
    )


def _closed(finding: Finding, status: Status, why: str) -> Finding:
    return finding.but(status=status, verification=why)


def _follow(subject: Subject, novelty: Novelty, finding: Finding) -> Tracked:
    change = subject.change
    path = novelty.moves.get(finding.place.path, finding.place.path)
    place = _find(subject, novelty, finding.place.but(path=path))
    watched = {novelty.moves.get(other, other): patch for other, patch in finding.watched.items()}
    finding = finding.but(place=place or finding.place.but(path=path))
    path, present = finding.place.path, place is not None
    watched.setdefault(path, _STALE)
    unchanged = present and all(change.patch_id(other) == patch for other, patch in watched.items())
    if not finding.is_open:
        returned = finding.status is Status.FIXED and unchanged
        return Tracked(
            finding.but(status=Status.NEW, verification="The fix was undone.") if returned else finding,
            present,
        )
    finding = finding.but(status=Status.OPEN)
    file = change.by_path.get(path)
    if file and file.excluded:
        return Tracked(
            _closed(finding, Status.DISMISSED, f"Its file is now skipped: {file.skipped}."), present
        )
    if watched.keys().isdisjoint(change.by_path):
        return Tracked(_closed(finding, Status.FIXED, "The change no longer touches this code."), present)
    if not present and path not in subject.head.blobs:
        return Tracked(_closed(finding, Status.FIXED, "Its code is gone."), present)
    if file and file.refused:
        return Tracked(finding, present)
    if path in novelty.work and novelty.work[path].uses:
        watched[path], unchanged = _STALE, False
    return Tracked(finding.but(watched=watched), present, due=not unchanged)


def follow(subject: Subject, novelty: Novelty, findings: Iterable[Finding]) -> list[Tracked]:
    return [_follow(subject, novelty, finding) for finding in findings]
