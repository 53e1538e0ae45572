"""Puts a review's top findings to the test."""

import time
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
from autoresearch.regression.nearby_check import NearbyCheck
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.cited import CitedCode
from autoresearch.review.verify.proof.investigator import Investigator
from autoresearch.review.verify.proof.patches import diff_between
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.schema import Settings
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact
from autoresearch.workspace.edits import apply_edits
from autoresearch.workspace.file_runs import FileRunner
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
        return investigator.test(_hypothesis(finding), CitedCode.of(finding.place))
    except ModelError as error:
        if error.cause not in _LASTING:
            raise
        return inconclusive(error.problem)


def harmless_fix(workspace: Workspace, files: FileRunner, proof: Proof) -> Tree | None:
    """The head with the proof's fix, if it is short enough to show and the tests near it still pass."""
    head = workspace.target.head
    # The proof holds even if its fix cannot be checked.
    with suppress(UnavailableError):
        if not (proof.fix and diff_between(head, fixed := apply_edits(head, proof.fix))):
            return None
        nearby = NearbyCheck(workspace, files).compare(head, fixed)
        if nearby.files:
            return None if nearby.broken else fixed
        return fixed if compare_trees(workspace, head, fixed).verdict is Stability.STABLE else None
    return None


def prove(
    target: ReviewTarget,
    findings: Sequence[Finding],
    gates: Collection[str],
    model: Model,
    executors: Executors,
) -> tuple[dict[str, Proof], dict[str, Tree], list[str]]:
    """Proofs and tested fixes by fingerprint, and notes on what they took and what is left."""
    settings, waiting = target.settings, due(findings, gates, target.settings)
    proofs, fixes, notes = dict[str, Proof](), dict[str, Tree](), []
    failure: UnavailableError | None = model.halted
    started, spent, allowed = time.monotonic(), model.usage.cost_usd, model.remaining
    if waiting and not failure:
        model.finish_within(60 * settings.prove_minutes)
        try:
            with Workspace(target, executors, seconds=60 * settings.prove_minutes) as workspace:
                investigator = Investigator(workspace, model, {})
                for finding in waiting:
                    proof = proofs[finding.fingerprint] = _test(investigator, finding)
                    if fixed := harmless_fix(workspace, investigator.files, proof):
                        fixes[finding.fingerprint] = fixed
        except UnavailableError as error:
            failure = error
    seconds, cost = time.monotonic() - started, model.usage.cost_usd - spent
    if proofs or cost:
        notes.append(
            f"Testing {count(len(proofs), 'finding')} took {seconds:.0f} s and ${cost:.2f}. The limits were "
            f"{settings.prove_minutes:g} minutes and the ${allowed:.2f} left under the spending cap."
        )
    if failure and (left := len(waiting) - len(proofs)):
        # The limit is reached through the model's or the workspace's, whose messages do not name it.
        late = f"The {settings.prove_minutes:g} minutes of `prove_minutes` are used up."
        why = late if seconds >= 60 * settings.prove_minutes else redact(str(failure))
        notes.append(f"`prove` is on, but {count(left, 'finding')} could not be tested. {why}")
    return proofs, fixes, notes
