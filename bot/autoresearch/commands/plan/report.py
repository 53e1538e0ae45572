"""What plan leaves behind."""

from collections.abc import Sequence

from autoresearch.commands.plan.setups import SetupDraft, SetupOutcome, command_line, settings_of
from autoresearch.commands.ratchet.attempts import round_metric
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.domain.results import Result
from autoresearch.errors import UnavailableError
from autoresearch.model.errors import setting
from autoresearch.state.handoff import Handoff, Summary
from autoresearch.text.fitting import cut_to, fits
from autoresearch.text.plaintext import count, one_line, table
from autoresearch.text.redaction import redact
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")


def _line(text: str) -> str:
    return redacted_line(text, 600)


def _ending(drafts: Sequence[SetupDraft], error: UnavailableError | None) -> tuple[Result, str]:
    if error:
        return Result.INCOMPLETE, f"There is no plan. {error}"
    last = drafts[-1]
    measured = "" if last.baseline is None else f"Verify printed {round_metric(last.baseline)}"
    match last.outcome:
        case SetupOutcome.WORKS:
            guarded = ", and Guard passed" if last.setup.guard else ""
            return Result.PASS, f"The plan works: {measured}{guarded}."
        case SetupOutcome.NOT_RUN:
            return Result.INCOMPLETE, (
                f"{measured and f'{measured}. '}{last.why} "
                "A comment can run only the project's own commands. "
                f"Run the line below yourself, or add what it needs to {setting('commands')}."
            )
        case SetupOutcome.UNMEASURABLE:
            return Result.FAIL, f"The goal does not suit the loop. {last.why}"
        case _:
            return Result.FAIL, f"None of {count(len(drafts), 'proposal')} worked. Say more with `--context`."


def _results(drafts: Sequence[SetupDraft]) -> str:
    rows = (
        (
            n,
            "" if d.baseline is None else round_metric(d.baseline),
            d.outcome,
            _line(d.setup.metric),
            _line(d.why),
        )
        for n, d in enumerate(drafts, 1)
    )
    return table([("iteration", "metric", "status", "description", "reason"), *rows])


def build_result(
    goal: str, commit: str, drafts: Sequence[SetupDraft], error: UnavailableError | None, flags: Sequence[str]
) -> CommandResult:
    """`flags` are those that loop needs besides the setup."""
    result, reason = _ending(drafts, error)
    final = next((d for d in drafts if d.outcome in (SetupOutcome.WORKS, SetupOutcome.NOT_RUN)), None)
    page = _TEMPLATES.render(
        "reply.md.j2",
        reason=_line(reason),
        line=final and command_line(goal, final.setup, flags),
        explanation=final and _line(final.setup.explanation),
        guarded=final and final.setup.guard,
        failures=[_line(d.why) for d in drafts if d.outcome in (SetupOutcome.FAILED, SetupOutcome.REFUSED)],
    )
    summary: Summary = {"goal": one_line(redact(goal))}
    # Commands that were not seen to work are not handed on, or the next command would run them.
    if final and result is Result.PASS:
        summary |= {**settings_of(goal, final.setup), "baseline": round_metric(final.baseline or 0)}
    return CommandResult(
        topic=redact(goal),
        result=result,
        reason=_line(reason),
        reply=lambda limit: (
            page if fits(page, limit) else cut_to("The plan does not fit in a comment.", limit)
        ),
        brief=page,
        files={"plan.md": page, "plan-results.tsv": _results(drafts)},
        handoff=Handoff(
            tool="plan",
            status="incomplete" if result is Result.INCOMPLETE else "complete",
            commit_hash=commit,
            scope=tuple(map(_line, final.setup.scope)) if final else (),
            summary=summary,
            task=redact(goal),
        ),
    )
