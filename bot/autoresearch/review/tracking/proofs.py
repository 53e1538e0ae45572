"""What a test does to a finding: it proves it, withdraws it, or leaves it standing."""

from collections.abc import Iterable, Mapping, Sequence

from autoresearch.domain.findings import Evidence, Finding, Status
from autoresearch.domain.proofs import Conclusion, Proof, inconclusive
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.verify.proof.patches import diff_between
from autoresearch.review.verify.proof.set_up import changed_set_up
from autoresearch.review.verify.suggestions import applies_cleanly
from autoresearch.text.redaction import redact


def _bar_to_withdrawal(target: ReviewTarget, finding: Finding, proof: Proof) -> str:
    if not finding.is_in_head:
        return "its code is no longer there to be run"
    threshold = target.settings.fail_on.severity
    # One that is in doubt, or not verified yet, may still turn out to block.
    may_block = finding.blocks(threshold) or (not finding.upheld and finding.could_block(threshold))
    changed = changed_set_up(target, proof.test_source) if may_block else []
    return f"this change also edits the test set-up (`{redact(changed[0])}`)" if changed else ""


def _settled(target: ReviewTarget, finding: Finding, proof: Proof) -> Finding:
    """No test can clear a scanner's hit, or overturn one that failed."""
    if finding.rule or not finding.is_open or finding.evidence is Evidence.PROVEN:
        return finding
    finding = finding.but(proof=proof.but(fix=()))
    if proof.conclusion is Conclusion.PROVEN:
        return finding.but(evidence=Evidence.PROVEN)
    if proof.conclusion is Conclusion.INCONCLUSIVE:
        return finding.but(proof=inconclusive(proof.explanation))
    if bar := _bar_to_withdrawal(target, finding, proof):
        return finding.but(proof=inconclusive(f"{proof.explanation} The finding stands, because {bar}."))
    return finding.but(status=Status.WITHDRAWN, objector="", tester="")


def _replacement(target: ReviewTarget, finding: Finding, fixed: Tree) -> str:
    """What the fix puts in place of the cited lines, if it changes nothing else."""
    place = finding.place
    old, new = target.document(place.path), fixed.document(place.path)
    if not (old and new and finding.is_in_head) or target.head.changed_paths(fixed) != [place.path]:
        return ""
    above, below = old.lines[: place.line - 1], old.lines[place.end_line :]
    middle = new.lines[len(above) : len(new.lines) - len(below)]
    return redact("\n".join(middle)) if [*above, *middle, *below] == new.lines else ""


def _with_fix(target: ReviewTarget, finding: Finding, fixed: Tree) -> Finding:
    """The tested fix takes the place of the reviewers' suggestion."""
    finding = finding.but(
        tested_fix=diff_between(target.head, fixed), replacement=_replacement(target, finding, fixed)
    )
    if applies_cleanly(target, finding):
        return finding.but(committable=True)
    return finding.but(replacement="", committable=False)


def add_proven(
    target: ReviewTarget, findings: Sequence[Finding], proven: Finding, same_as: str
) -> tuple[list[Finding], str]:
    """The findings with one that a test has just proven, and its fingerprint among them.

    A test that fails outweighs a doubt, a refutation and a test that passed, but not a maintainer's word.
    """
    every = {finding.fingerprint: finding for finding in findings}
    if (twin := every.get(same_as)) and not twin.rule and twin.status is not Status.DISMISSED:
        if not twin.is_open:
            twin = proven.but(fingerprint=twin.fingerprint, inline=twin.inline)
        every[same_as] = twin.but(pending=False, introduced=True)
    known = KnownFindings(list(every.values()), target.settings.fail_on.severity)
    entry, _ = known.enter(proven, same_as)
    if entry.is_open and not entry.inline:
        # It may have been too doubtful for a thread.
        known.entered[entry.fingerprint] = entry.but(status=Status.NEW)
    return list((every | known.entered).values()), entry.fingerprint


def apply_proofs(
    target: ReviewTarget, findings: Iterable[Finding], proofs: Mapping[str, Proof], fixes: Mapping[str, Tree]
) -> list[Finding]:
    """Both are by fingerprint. `fixes` are the trees in which a proof's test passed and no other broke."""
    settled = (_settled(target, f, proofs[f.fingerprint]) if f.fingerprint in proofs else f for f in findings)
    return [
        _with_fix(target, f, fixes[f.fingerprint])
        if f.fingerprint in fixes and f.evidence is Evidence.PROVEN
        else f
        for f in settled
    ]
