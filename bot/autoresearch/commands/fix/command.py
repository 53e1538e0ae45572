"""Decides what counts as an error, and reports what became of them."""

from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.fix.mender import Mender
from autoresearch.core.errors import UnavailableError
from autoresearch.core.findings import Confidence
from autoresearch.core.handoff import Handoff, Hypothesis, Summary
from autoresearch.core.plaintext import clipped, count, one_line
from autoresearch.core.product import Product
from autoresearch.core.proofs import Conclusion
from autoresearch.core.redaction import redact
from autoresearch.core.stability import Shift
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.ratchet.attempts import Direction
from autoresearch.lab.ratchet.guards import command_guard
from autoresearch.lab.ratchet.loop import Ratchet
from autoresearch.lab.ratchet.report import Account, product_of

_LISTED = 10


def _undisproven(handoff: Handoff) -> list[Hypothesis]:
    return [h for h in handoff.hypotheses if not (h.proof and h.proof.conclusion is Conclusion.DISPROVEN)]


def _mend(arguments: FixArguments, handoff: Handoff | None, mender: Mender, ratchet: Ratchet) -> None:
    surveyor, start = mender.surveyor, ratchet.start.tree
    regressions = [t.id for t in handoff.regressions if t.shift is Shift.REGRESSION] if handoff else []
    if arguments.script("check"):
        if surveyor.diagnostics(start).faults and not surveyor.tests(start).comparable:
            mender.notes.append("No passing tests could show that the changes break nothing.")
        mender.mend_errors(surveyor.diagnostics)
    elif not surveyor.commands:
        raise UnavailableError(
            "No tests were found, so nothing could judge a fix.", "Set `regression.test`, or give `--check`."
        )
    elif regressions:
        mender.mend_errors(lambda tree: surveyor.tests(tree).narrowed(regressions))
    elif handoff and handoff.hypotheses:
        if skipped := len(handoff.hypotheses) - len(_undisproven(handoff)):
            mender.notes.append(f"Skipped as disproven: {count(skipped, 'finding')}.")
        mender.mend_hypotheses(_undisproven(handoff))
    elif (target := arguments.text("target")) and not surveyor.tests(start).faults:
        location = arguments.text("scope")
        mender.mend_hypotheses(
            [Hypothesis(rank=1, id="target", hypothesis=target, confidence=Confidence.LOW, location=location)]
        )
    else:
        if target:
            mender.notes.append(
                "Tests were failing, so they were the errors, and the target only chose their order."
            )
        mender.mend_errors(surveyor.tests)


def _headline(ratchet: Ratchet, mender: Mender) -> str:
    if not ratchet.log:
        return "Nothing was tried."
    before, kept = int(ratchet.baseline), len(ratchet.kept)
    if not before:
        return "There are no errors to fix."
    untested = f", {len(mender.untested)} of them untested" if mender.untested else ""
    tried = count(len(ratchet.log) - 1, "attempt")
    return f"Errors: {before} before, {len(mender.remaining)} after. Kept {kept} of {tried}{untested}."


def _listed(heading: str, names: list[str]) -> list[str]:
    more = [f"And {len(names) - _LISTED} more."] if names[_LISTED:] else []
    return [*(f"{heading}: {clipped(one_line(redact(name)), 200)}" for name in names[:_LISTED]), *more]


def run(arguments: FixArguments, assignment: Assignment) -> Product:
    ratchet = Ratchet(assignment, Direction.LOWER, arguments.limit)
    if guard := arguments.script("guard"):
        ratchet.guard = command_guard(assignment.laboratory(), guard)
    mender = Mender(arguments, assignment, ratchet)
    with ratchet.running():
        _ = assignment.laboratory().executor  # a missing sandbox comes before any other complaint
        assignment.progress("Looking for errors")
        _mend(arguments, assignment.handoff, mender, ratchet)
    summary: Summary = {"untested": len(mender.untested)}
    if ratchet.log:
        summary |= {
            "errors_before": int(ratchet.baseline),
            "errors_after": len(mender.remaining),
        }
    account = Account(
        command="fix",
        task=arguments.text("target") or "errors",
        scope=arguments.scope,
        succeeded=not mender.remaining,
        headline=_headline(ratchet, mender),
        metric="Errors",
        summary=summary,
        notes=[
            *_listed("Untested (the tests still pass, but none shows that it is mended)", mender.untested),
            *_listed("Not fixed", mender.remaining),
            *mender.notes,
        ],
    )
    return product_of(ratchet, account)
