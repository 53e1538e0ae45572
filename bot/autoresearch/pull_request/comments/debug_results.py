"""Takes what `debug` has shown on a pull request into its review.

Testing is slow, so it runs beside the reviews and leaves its results in its reply. They are recorded
afterwards, in turn with whatever else writes the review, and at no further cost.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.runner import CommandRun
from autoresearch.domain.findings import Evidence, Finding, Status
from autoresearch.domain.proofs import Conclusion, Proof
from autoresearch.github.markers import decode, encode
from autoresearch.model.errors import setting
from autoresearch.pull_request.comments.command import SlashCommand
from autoresearch.pull_request.rights import Rights
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.reports import answers
from autoresearch.review.gates import with_proofs
from autoresearch.review.run import ReviewRun
from autoresearch.review.tracking.proofs import add_proven
from autoresearch.review.tracking.status import mark_new
from autoresearch.review.verify.proof.cited import CitedCode
from autoresearch.review.verify.quotes import place_at
from autoresearch.review.verify.rating import rate
from autoresearch.state.handoff import Hypothesis
from autoresearch.state.reply import DebugResults, Withdrawal
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import count
from autoresearch.workspace.edits import EditError, apply_edits

# Written into the reply, this takes half of a comment.
_MOST_CHARACTERS = 24_000


def _tested(chain: Chain) -> Iterator[tuple[int, Hypothesis, Proof]]:
    """With the index of its step. Once a command has proposed commits, the code is no longer the head's."""
    for index, step in enumerate(chain.steps):
        if step.proposal:
            return
        for hypothesis in step.handoff.hypotheses if step.command == "debug" else ():
            if proof := hypothesis.proof:
                yield index, hypothesis, proof if hypothesis.fix_breaks_nothing else proof.but(fix=())


def _rated(
    chain: Chain, index: int, hypothesis: Hypothesis, target: ReviewTarget, known: dict[str, Finding]
) -> tuple[Finding, str] | None:
    """Its cost is added to the step's."""
    step = chain.steps[index]
    assert isinstance(step.done, CommandRun)
    if (cited := CitedCode.at(hypothesis.location, target.head)) is None:
        return None
    model = chain.models_now.client(target.settings)
    rated = rate(target, model, hypothesis, place_at(target, cited.path, cited.line, cited.line), known)
    chain.steps[index] = replace(step, done=replace(step.done, usage=step.usage + model.usage))
    return rated


def collect_results(
    chain: Chain, command: SlashCommand, rights: Rights, target: ReviewTarget, state: ReviewState
) -> DebugResults | None:
    """None if the review has nothing to learn from the chain. What must be left out is in its notes."""
    known = {finding.fingerprint: finding for finding in state.findings}
    steered = bool(command.arguments and command.arguments.values.keys() - {"iterations"})
    has_one_try = not steered and rights.is_barred_author(command.comment.author)
    tested: list[Finding] = []
    raised: dict[str, str] = {}
    lost = 0
    for index, hypothesis, proof in list(_tested(chain)):
        # Another run's finding may have the same fingerprint and yet say something else.
        if index == 0 and hypothesis.fingerprint in known:
            if proof.conclusion is not Conclusion.INCONCLUSIVE or has_one_try:
                tested.append(known[hypothesis.fingerprint].untested().but(proof=proof))
        elif proof.conclusion is Conclusion.PROVEN:
            if rated := _rated(chain, index, hypothesis, target, known):
                finding, same_as = rated
                known[finding.fingerprint], raised[finding.fingerprint] = finding, same_as
                tested.append(finding.but(proof=proof))
            lost += not rated
    tested.sort(key=lambda finding: not (finding.proof and finding.proof.conclusion is Conclusion.PROVEN))
    while len(findings := encode(ReviewState(findings=tuple(tested)))) > _MOST_CHARACTERS:
        tested.pop()
        lost += 1
    if lost:
        chain.notes.append(
            f"{count(lost, 'result')} could not be taken into the review. "
            "Give `debug` fewer hypotheses at once, each with its file and line."
        )
    change = target.change
    results = DebugResults(
        base=change.base, head=change.head, findings=findings, raised=raised, steered=steered
    )
    return results if tested else None


def _carried(results: DebugResults) -> list[tuple[Finding, Proof]]:
    state = decode(results.findings) or ReviewState()
    return [(finding.but(proof=None), finding.proof) for finding in state.findings if finding.proof]


def _fixes(target: ReviewTarget, proofs: dict[str, Proof]) -> dict[str, Tree]:
    fixes = {}
    for key, proof in proofs.items():
        # A secret beside the fix was masked on the way, so the fix no longer applies.
        with suppress(EditError):
            if proof.fix:
                fixes[key] = apply_edits(target.head, proof.fix)
    return fixes


def _counts(proof: Proof, finding: Finding, run: ReviewRun, command: SlashCommand, rights: Rights) -> bool:
    """A barred author gets what `prove` would give: one try, with no words of their own."""
    if finding.evidence is Evidence.PROVEN:
        return False
    settings, author = run.target.settings, command.comment.author
    if proof.conclusion is Conclusion.PROVEN:
        return True
    if rights.why_unlisted(author):
        return False
    if not rights.is_barred_author(author):
        return True
    steered = isinstance(command.results, DebugResults) and command.results.steered
    return not (finding.could_block(settings.fail_on.severity) and (steered or finding.proof))


def apply_results(run: ReviewRun, command: SlashCommand, rights: Rights) -> ReviewRun:
    """Safe to repeat."""
    results, target = command.results, run.target
    if not (isinstance(results, DebugResults) and run.found):
        return run
    findings, proofs = run.found.findings, dict[str, Proof]()
    for finding, proof in _carried(results):
        key = finding.fingerprint
        if proof.conclusion is Conclusion.PROVEN:
            findings, key = add_proven(target, findings, finding, results.raised.get(key, key))
        if any(f.fingerprint == key and _counts(proof, f, run, command, rights) for f in findings):
            proofs.setdefault(key, proof)
    tried = {f.fingerprint for f in findings if f.is_open and f.fingerprint in proofs}
    run = replace(run, found=replace(run.found, findings=findings))
    run = with_proofs(run, proofs, _fixes(target, proofs))
    assert run.found
    findings = [
        f.but(tester=command.comment.author) if f.status is Status.WITHDRAWN and f.fingerprint in tried else f
        for f in mark_new(target, run.found.findings, run.previous.findings, run.accepted)
    ]
    return replace(run, found=replace(run.found, findings=findings))


def _why_it_stands(finding: Finding, unlisted: str) -> str:
    if finding.rule:
        return "no test can clear a scanner's finding"
    if finding.evidence is Evidence.PROVEN:
        return "another test has proven it"
    if unlisted:
        return unlisted.removesuffix(".")
    return (
        f"{setting('self_dismiss')} is off, so the author's `debug` counts only once for the same code, "
        "and with no arguments"
    )


def describe_results(run: ReviewRun, command: SlashCommand, rights: Rights) -> Sequence[str]:
    """For the reply: what became of each disproof or refutation. The proven findings speak for themselves."""
    now = {finding.fingerprint: finding for finding in run.state.findings}
    if isinstance(command.results, Withdrawal):
        return [answers.what_became_of(now.get(command.results.fingerprint))]
    lines = []
    for tested, proof in _carried(command.results) if command.results else ():
        finding, name = now.get(tested.fingerprint), f"`{tested.fingerprint[:7]}`"
        if not finding or proof.conclusion is not Conclusion.DISPROVEN:
            continue
        if finding.status is Status.WITHDRAWN:
            lines.append(f"{name} is withdrawn.")
        elif finding.is_open and finding.proof and finding.proof.explanation.startswith(proof.explanation):
            lines.append(f"{name}: {finding.proof.explanation}")
        elif finding.is_open:
            why = _why_it_stands(finding, rights.why_unlisted(command.comment.author))
            lines.append(f"{name} stands, because {why}.")
    return lines
