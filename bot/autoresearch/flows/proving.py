"""Puts a review's findings to the test, and brings them into line with what the runs showed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from autoresearch.commands.debug.investigator import Investigator, inconclusive
from autoresearch.commands.debug.patches import changed_paths, diff_between
from autoresearch.commands.debug.set_up import changed_set_up
from autoresearch.core.changes import Side
from autoresearch.core.errors import UnavailableError
from autoresearch.core.findings import Evidence, Finding, Status, ranked
from autoresearch.core.handoff import Hypothesis
from autoresearch.core.plaintext import count
from autoresearch.core.proofs import Conclusion, Proof
from autoresearch.core.redaction import redact
from autoresearch.core.settings import Settings
from autoresearch.core.stability import Stability
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.suggestions import applies_cleanly
from autoresearch.flows.laboratories import laboratory
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.runtime import Runtime
from autoresearch.lab.edits import apply_edits
from autoresearch.lab.laboratory import Laboratory
from autoresearch.model.client import Model
from autoresearch.model.errors import Cause, ModelError
from autoresearch.repo.tree import Tree

# Asking again about the same code would only cost the same again.
_LASTING = (Cause.REFUSAL, Cause.CUT_OFF, Cause.BAD_ANSWER)


def _stands(finding: Finding) -> bool:
    """Whether its line number counts in the code as it now is."""
    return finding.place.side is Side.NEW and not (finding.gone or finding.place.commit)


def due(findings: Sequence[Finding], gates: Collection[str], settings: Settings) -> list[Finding]:
    """Those at the top that are untried. A withdrawn one keeps its place, so a re-run finds none."""
    eligible = [
        finding
        for finding in ranked(findings)
        if finding.gate in gates
        and finding.introduced
        and not finding.rule
        and (finding.is_open or finding.status is Status.WITHDRAWN)
    ]
    eligible.sort(key=lambda f: not f.but(status=Status.OPEN).blocks(settings.fail_on.severity))
    return [finding for finding in eligible[: settings.prove_top] if finding.is_open and not finding.proof]


def _bar_to_withdrawal(subject: Subject, finding: Finding, proof: Proof) -> str:
    if not _stands(finding):
        return "its code is no longer there to be run"
    blocks = finding.blocks(subject.settings.fail_on.severity)
    changed = changed_set_up(subject, proof.test_source) if blocks else []
    return f"this change also edits the test set-up (`{redact(changed[0])}`)" if changed else ""


def settled(subject: Subject, finding: Finding, proof: Proof) -> Finding:
    """No test can clear a scanner's hit, or overturn one that failed."""
    if finding.rule or not finding.is_open or finding.evidence is Evidence.PROVEN:
        return finding
    finding = finding.but(proof=proof.but(fix=()))
    if proof.conclusion is Conclusion.PROVEN:
        return finding.but(evidence=Evidence.PROVEN)
    if proof.conclusion is Conclusion.INCONCLUSIVE:
        return finding.but(proof=inconclusive(proof.explanation))
    if bar := _bar_to_withdrawal(subject, finding, proof):
        return finding.but(proof=inconclusive(f"{proof.explanation} The finding stands, because {bar}."))
    return finding.but(status=Status.WITHDRAWN)


def _replacement(subject: Subject, finding: Finding, fixed: Tree) -> str:
    """What the fix puts in place of the cited lines, if it changes nothing else."""
    place = finding.place
    old, new = subject.document(place.path), fixed.document(place.path)
    if not (old and new and _stands(finding)) or changed_paths(subject.head, fixed) != [place.path]:
        return ""
    above, below = old.lines[: place.line - 1], old.lines[place.end_line :]
    middle = new.lines[len(above) : len(new.lines) - len(below)]
    return redact("\n".join(middle)) if [*above, *middle, *below] == new.lines else ""


def _with_fix(lab: Laboratory, finding: Finding, proof: Proof) -> Finding:
    """The fix takes the place of the reviewers' suggestion, if no other test suffers from it."""
    subject = lab.subject
    fixed = apply_edits(subject.head, proof.fix)
    diff = diff_between(subject.head, fixed)
    if not diff or lab.compare(subject.head, fixed).verdict is not Stability.STABLE:
        return finding
    finding = finding.but(tested_fix=diff, replacement=_replacement(subject, finding, fixed))
    if applies_cleanly(subject, finding):
        return finding.but(committable=True)
    return finding.but(replacement="", committable=False)


def _hypothesis(finding: Finding) -> Hypothesis:
    detail = [
        finding.description,
        f"The code {'in' if _stands(finding) else 'that was removed from'} {finding.place.path}:",
        finding.place.code,
        f"Recommended: {finding.recommendation}",
        finding.replacement,
    ]
    return Hypothesis(
        rank=1,
        id=finding.fingerprint,
        hypothesis=finding.title,
        confidence=finding.confidence,
        location=str(finding.place) if _stands(finding) else "",
        detail="\n".join(detail),
        fingerprint=finding.fingerprint,
    )


def _tried(investigator: Investigator, lab: Laboratory, finding: Finding) -> Finding:
    lab.progress(f"Testing the finding: {finding.title}")
    try:
        proof = investigator.test(_hypothesis(finding))
    except ModelError as error:
        if error.cause not in _LASTING:
            raise
        proof = inconclusive(error.problem)
    finding = settled(lab.subject, finding, proof)
    # The proof holds even if its fix cannot be checked.
    with suppress(UnavailableError):
        return _with_fix(lab, finding, proof) if proof.fix else finding
    return finding


def prove(
    subject: Subject, findings: Sequence[Finding], gates: Collection[str], model: Model, runtime: Runtime
) -> tuple[list[Finding], list[str]]:
    """Every finding, and a note if some could not be tried. The next run tries those again."""
    waiting = due(findings, gates, subject.settings)
    tried: dict[str, Finding] = {}
    failure: UnavailableError | None = model.halted
    if waiting and not failure:
        try:
            with laboratory(subject, runtime) as lab:
                investigator = Investigator(lab, model, {})
                for finding in waiting:
                    tried[finding.fingerprint] = _tried(investigator, lab, finding)
        except UnavailableError as error:
            failure = error
    left = len(waiting) - len(tried)
    notes = [f"`prove` is on, but {count(left, 'finding')} could not be tested. {redact(str(failure))}"]
    return [tried.get(finding.fingerprint, finding) for finding in findings], notes if left else []


def with_proofs(outcome: Outcome, subject: Subject, hypotheses: Sequence[Hypothesis]) -> Outcome:
    """The outcome as it would have been, had these results been known: findings, gates, state and reports."""
    proofs = {h.fingerprint: h.proof for h in hypotheses if h.fingerprint and h.proof}
    if not (proofs and outcome.revised):
        return outcome
    revised = outcome.revised(
        lambda f: settled(subject, f, proofs[f.fingerprint]) if f.fingerprint in proofs else f
    )
    return replace(revised, review=replace(revised.review, notes=outcome.review.notes))
