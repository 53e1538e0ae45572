"""Tests the hypotheses that it is given, or forms its own, one at a time."""

from collections.abc import Iterator, Sequence
from functools import partial

from autoresearch.commands.debug import report
from autoresearch.commands.debug.arguments import DebugArguments
from autoresearch.commands.debug.hypotheses import formed, handed, listed
from autoresearch.commands.debug.investigator import Investigator
from autoresearch.commands.debug.patches import diff_between
from autoresearch.commands.debug.record import Record
from autoresearch.core.errors import UnavailableError, UsageError
from autoresearch.core.handoff import Hypothesis
from autoresearch.core.plaintext import count, printable
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.core.stability import Shift
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.edits import apply_edits


def _told(arguments: DebugArguments, assignment: Assignment) -> dict[str, str]:
    tests = assignment.handoff.regressions if assignment.handoff else ()
    broken = (f"{test.id}: {test.message}" for test in tests if test.shift is Shift.REGRESSION)
    return {
        "The symptom": arguments.symptom,
        "Tests that the change broke": "\n".join(broken),
        "Context": arguments.context,
        "The discussion": assignment.thread,
    }


def _ideas(investigator: Investigator, tested: Sequence[Hypothesis], limit: int) -> Iterator[Hypothesis]:
    """`tested` grows as they are tested."""
    while len(tested) < limit and (idea := investigator.next_idea(tested)):
        hypothesis = formed(idea, len(tested) + 1)
        if any(hypothesis.hypothesis == earlier.hypothesis for earlier in tested):
            return
        yield hypothesis


def _investigate(
    given: Sequence[Hypothesis], arguments: DebugArguments, assignment: Assignment
) -> tuple[list[Hypothesis], str]:
    """Every hypothesis, and why it stopped early, if it did."""
    limit, say = arguments.limit, assignment.progress
    tested: list[Hypothesis] = []
    waiting = list(given)
    try:
        told = _told(arguments, assignment)
        investigator = Investigator(assignment.laboratory(), assignment.model, told, arguments.scope)
        for hypothesis in given[:limit] or _ideas(investigator, tested, limit):
            waiting = waiting or [hypothesis]
            say(f"Testing {hypothesis.id}: {hypothesis.hypothesis}")
            proof = investigator.test(hypothesis)
            tested.append(waiting.pop(0).but(proof=proof))
            say(f"{hypothesis.id} {proof.conclusion.upper()}. {proof.explanation}")
            assignment.checkpoint(report.results(tested), limit)
    except UnavailableError as error:
        return tested + waiting, redact(str(error))
    stopped = f"The limit of {count(limit, 'iteration')} was reached. Raise `--iterations`."
    return tested + waiting, stopped if waiting else ""


def run(arguments: DebugArguments, assignment: Assignment) -> Product:
    subject, earlier = assignment.laboratory().subject, assignment.handoff
    from_chain = handed(earlier, subject.head) if earlier else []
    given = from_chain or listed(arguments.hypotheses)
    has_lead = given or arguments.symptom or arguments.scope or subject.change.files
    if not (has_lead or earlier):
        raise UsageError(
            "There is nothing to debug.",
            'Give a symptom, as in `autoresearch debug "An empty cart crashes the checkout"`.',
        )
    hypotheses, unfinished = _investigate(given, arguments, assignment) if has_lead else ([], "")
    record = Record(
        symptom=redact(printable(arguments.symptom)),
        hypotheses=tuple(hypotheses),
        source=earlier.tool if earlier and from_chain else "",
        unfinished=unfinished,
        has_lead=bool(has_lead),
    )
    diffs = {
        h.rank: diff_between(subject.head, apply_edits(subject.head, h.proof.fix))
        for h in hypotheses
        if h.proof and h.proof.fix
    }
    return Product(
        topic=record.symptom or "hypotheses",
        result=record.result,
        reason=record.reason,
        reply=partial(report.reply, record, diffs),
        brief=report.brief(record, diffs),
        files=report.report_files(record, diffs),
        handoff=report.handoff(record, earlier, subject.change.head, arguments.scope),
        undecided=record.undecided,
    )
