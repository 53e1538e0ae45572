"""Puts a review's top findings to the test."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from autoresearch.domain.findings import Finding, Status, ranked
from autoresearch.domain.proofs import Proof, inconclusive
from autoresearch.domain.stability import Stability
from autoresearch.errors import UnavailableError
from autoresearch.model.client import Model
from autoresearch.model.errors import Cause, ModelError
from autoresearch.progress import say
from autoresearch.regression.gate import compare_trees
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.investigator import Investigator
from autoresearch.review.verify.proof.patches import diff_between
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.schema import Settings
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact
from autoresearch.workspace.edits import apply_edits
from autoresearch.workspace.workspace import Workspace

# Asking again about the same code would only cost the same again.
_LASTING = (Cause.REFUSAL, Cause.CUT_OFF, Cause.BAD_ANSWER)


def due(findings: Sequence[Finding], gates: Collection[str], settings: Settings) -> list[Finding]:
    """Those at the top that are untried. A withdrawn one keeps its place, so a re-run finds none."""
    eligible = [
        finding
        for finding in ranked(findings, settings.fail_on.severity)
        if finding.gate in gates
        and finding.introduced
        and not finding.rule
        and (finding.is_open or finding.status is Status.WITHDRAWN)
    ]
    return [finding for finding in eligible[: settings.prove_top] if finding.is_open and not finding.proof]


def _hypothesis(finding: Finding) -> Hypothesis:
    detail = [
        finding.description,
        f"The code {'in' if finding.is_in_head else 'that was removed from'} {finding.place.path}:",
        finding.place.code,
        f"Recommended: {finding.recommendation}",
        finding.replacement,
    ]
    return Hypothesis(
        rank=1,
        id=finding.fingerprint,
        hypothesis=finding.title,
        confidence=finding.confidence,
        location=str(finding.place) if finding.is_in_head else "",
        detail="\n".join(detail),
        fingerprint=finding.fingerprint,
    )


def _test(investigator: Investigator, finding: Finding) -> Proof:
    say(f"Testing the finding: {finding.title}")
    try:
        return investigator.test(_hypothesis(finding))
    except ModelError as error:
        if error.cause not in _LASTING:
            raise
        return inconclusive(error.problem)


def _harmless_fix(workspace: Workspace, proof: Proof) -> Tree | None:
    """The head with the proof's fix, if it is short enough to show and no other test suffers from it."""
    head = workspace.target.head
    # The proof holds even if its fix cannot be checked.
    with suppress(UnavailableError):
        fixed = apply_edits(head, proof.fix)
        if diff_between(head, fixed) and compare_trees(workspace, head, fixed).verdict is Stability.STABLE:
            return fixed
    return None


def prove(
    target: ReviewTarget,
    findings: Sequence[Finding],
    gates: Collection[str],
    model: Model,
    executors: Executors,
) -> tuple[dict[str, Proof], dict[str, Tree], list[str]]:
    """Proofs and tested fixes by fingerprint, and a note if some findings are left for the next run."""
    waiting = due(findings, gates, target.settings)
    proofs, fixes = {}, {}
    failure: UnavailableError | None = model.halted
    if waiting and not failure:
        try:
            with Workspace(target, executors) as workspace:
                investigator = Investigator(workspace, model, {})
                for finding in waiting:
                    proof = proofs[finding.fingerprint] = _test(investigator, finding)
                    if proof.fix and (fixed := _harmless_fix(workspace, proof)):
                        fixes[finding.fingerprint] = fixed
        except UnavailableError as error:
            failure = error
    left = len(waiting) - len(proofs)
    notes = [f"`prove` is on, but {count(left, 'finding')} could not be tested. {redact(str(failure))}"]
    return proofs, fixes, notes if left else []
