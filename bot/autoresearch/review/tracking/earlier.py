"""Follows earlier findings into the present code, without a model."""

from collections.abc import Collection, Iterable, Sequence

from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.places import Place, Side
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.scope.files import ReviewScope
from autoresearch.review.scope.plan import BatchPlan
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.verify.quotes import hiding_place, places_of

# No patch has this id, so a finding that watches it is rechecked until a recheck succeeds.
STALE = "stale"


def _find(target: ReviewTarget, scope: ReviewScope, place: Place) -> Place | None:
    here = places_of(target, place.path, place.code, place.side)
    matches = [other for other in here if other.symbol == place.symbol]
    defined = {definition.qualified for definition in target.outline(place.path, place.side).definitions}
    if not matches and place.symbol not in defined:
        # Its definition or its file was renamed, or it moved to another file.
        matches = here or [
            other
            for path, work in scope.work.items()
            if place.path not in target.head.blobs or place.symbol.rpartition(".")[2] in work.touched
            for other in places_of(target, path, place.code, place.side)
        ]
    return min(
        matches,
        key=lambda other: (other.code.split() != place.code.split(), abs(other.line - place.line)),
        default=None,
    )


def _lapsed(target: ReviewTarget, scope: ReviewScope, finding: Finding, was_gone: bool) -> Finding | None:
    """The finding as closed, if that takes no judgement."""
    file, blobs = target.change.by_path.get(finding.place.path), target.head.blobs
    if file and file.excluded and not finding.hidden:
        return finding.but(status=Status.DISMISSED, verification=f"Its file is now skipped: {file.skipped}.")
    # Code that left one file may have gone, reworded, into another. For a blocker, only a look can tell.
    left = (finding.gone and finding.place.side is Side.NEW) or not finding.watched.keys() <= blobs.keys()
    elsewhere = was_gone or scope.work or any(f.blob and not f.reviewable for f in target.change.files)
    if left and elsewhere and target.change.files and finding.could_block(target.settings.fail_on.severity):
        return None
    if finding.watched.keys().isdisjoint(target.change.by_path):
        return finding.but(status=Status.FIXED, verification="The change no longer touches this code.")
    if finding.gone and finding.place.path not in blobs:
        return finding.but(status=Status.FIXED, verification="Its code is gone.")
    return None


def _follow(target: ReviewTarget, scope: ReviewScope, earlier: Finding) -> tuple[Finding | None, bool]:
    """The finding, and whether a model must say if it still holds."""
    expected = earlier.place.but(path=scope.moves.get(earlier.place.path, earlier.place.path))
    found = _find(target, scope, expected)
    if moved := earlier.is_open and not (found or earlier.gone) and hiding_place(target, expected):
        found, earlier = moved, earlier.but(hidden=True)
    place = found or expected
    watched = {place.path: STALE} | {scope.moves.get(p, p): patch for p, patch in earlier.watched.items()}
    finding = earlier.but(place=place, gone=found is None, watched=watched)
    same_patches = all(target.change.patch_id(path) == patch for path, patch in watched.items())
    fix_undone = earlier.status is Status.FIXED and bool(found) and (same_patches or earlier.gone)
    as_judged = same_patches and (fix_undone or finding.gone == earlier.gone)
    uses_changed = place.path in scope.work and bool(scope.work[place.path].uses)
    if uses_changed or not as_judged:
        # A test speaks only for the code that it ran on.
        finding = finding.untested()
        if earlier.status is Status.WITHDRAWN:
            finding = finding.but(status=Status.OPEN)
    if earlier.status is Status.REFUTED and (uses_changed or not as_judged):
        # What refuted it may have been edited away.
        still_matters = found and not watched.keys().isdisjoint(target.change.by_path)
        return finding.but(status=Status.OPEN, pending=True) if still_matters else None, False
    if not (finding.is_open or fix_undone):
        return finding, False
    if not as_judged and (closed := _lapsed(target, scope, finding, earlier.gone)):
        return closed, False
    if finding.pending:
        return finding, False
    if fix_undone:
        finding = finding.but(status=Status.NEW, verification="The fix was undone.", objector="")
    if uses_changed:
        return finding.but(watched=watched | {place.path: STALE}), True
    file = target.change.by_path.get(place.path)
    return finding, not as_judged and not (file and file.refused)


def relocate(target: ReviewTarget, scope: ReviewScope, finding: Finding) -> Finding:
    """Another gate's finding, where it now is. A scanner's open ones are always current."""
    if finding.rule and finding.is_open:
        return finding
    expected = finding.place.but(path=scope.moves.get(finding.place.path, finding.place.path))
    found = _find(target, scope, expected)
    return finding.but(place=found or expected, gone=found is None)


def is_own(finding: Finding, gates: Collection[str]) -> bool:
    """Whether those gates' reviewers raised it, and so their verifier may close it."""
    return finding.gate in gates and not finding.rule


def follow(plan: BatchPlan, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """All findings, with this gate's own where they now are; and those of them that need a recheck."""
    followed = [
        _follow(plan.target, plan.scope, f) if is_own(f, plan.gates) else (f, False) for f in findings
    ]
    return [f for f, _ in followed if f], [f for f, due in followed if f and due]


def awaits_verifier(finding: Finding, gates: Collection[str]) -> bool:
    return finding.pending and finding.is_open and finding.gate in gates


def known_findings(plan: BatchPlan, findings: Sequence[Finding]) -> KnownFindings:
    own = [f for f in findings if is_own(f, plan.gates)]
    others = [relocate(plan.target, plan.scope, f) for f in findings if not is_own(f, plan.gates)]
    return KnownFindings([*own, *others], plan.target.settings.fail_on.severity, plan.gates)
