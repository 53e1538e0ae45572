"""What plan leaves behind."""

from collections.abc import Sequence
from datetime import datetime

from autoresearch.commands.plan.setups import Draft, Outcome, command_line, settings_of
from autoresearch.core.errors import UnavailableError
from autoresearch.core.fitting import cut_to, fits
from autoresearch.core.handoff import Handoff, Summary
from autoresearch.core.plaintext import clipped, count, one_line, table
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.core.results import Result
from autoresearch.core.templates import Templates
from autoresearch.lab.ratchet.attempts import tidy
from autoresearch.model.errors import setting

_TEMPLATES = Templates("autoresearch.commands.plan", "templates")


def _line(text: str) -> str:
    return clipped(one_line(redact(text)), 600)


def _ending(drafts: Sequence[Draft], error: UnavailableError | None) -> tuple[Result, str]:
    if error:
        return Result.INCOMPLETE, f"There is no plan. {error}"
    last = drafts[-1]
    measured = "" if last.baseline is None else f"Verify printed {tidy(last.baseline)}"
    match last.outcome:
        case Outcome.WORKS:
            return (
                Result.PASS,
                f"The plan works: {measured}{', and Guard passed' if last.setup.guard else ''}.",
            )
        case Outcome.NOT_RUN:
            return Result.INCOMPLETE, (
                f"{measured and f'{measured}. '}{last.why} "
                "A comment can have only the project's own commands run. "
                f"Run the line below yourself, or add what it needs to {setting('commands')}."
            )
        case Outcome.UNMEASURABLE:
            return Result.FAIL, f"The goal does not suit the loop. {last.why}"
        case _:
            return Result.FAIL, f"None of {count(len(drafts), 'proposal')} worked. Say more with `--context`."


def _results(drafts: Sequence[Draft]) -> str:
    rows = (
        (n, "" if d.baseline is None else tidy(d.baseline), d.outcome, _line(d.setup.metric), _line(d.why))
        for n, d in enumerate(drafts, 1)
    )
    return table([("iteration", "metric", "status", "description", "reason"), *rows])


def product_of(goal: str, commit: str, drafts: Sequence[Draft], error: UnavailableError | None) -> Product:
    result, reason = _ending(drafts, error)
    final = next((d for d in drafts if d.outcome in (Outcome.WORKS, Outcome.NOT_RUN)), None)
    page = _TEMPLATES.render(
        "reply.md.j2",
        reason=_line(reason),
        line=final and command_line(goal, final.setup),
        reasoning=final and _line(final.setup.reasoning),
        guarded=final and final.setup.guard,
        failures=[_line(d.why) for d in drafts if d.outcome in (Outcome.FAILED, Outcome.REFUSED)],
    )
    summary: Summary = {"goal": one_line(redact(goal))}
    # Commands that were not seen to work are not handed on, or the next command would run them.
    if final and result is Result.PASS:
        summary |= {**settings_of(goal, final.setup), "baseline": tidy(final.baseline or 0)}
    return Product(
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
            generated_at=datetime.now().astimezone(),
            commit_hash=commit,
            scope=tuple(map(_line, final.setup.scope)) if final else (),
            summary=summary,
            task=redact(goal),
        ),
    )
