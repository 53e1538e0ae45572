"""What the results of the commands that explore have in common."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from autoresearch.commands.context import CommandContext
from autoresearch.commands.result import CommandResult
from autoresearch.commands.saturation.arguments import SaturationArguments
from autoresearch.commands.saturation.loop import Exploration
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff, Hypothesis, Summary
from autoresearch.text.fitting import cut_to, dwindling, first_that_fits
from autoresearch.text.plaintext import clip, count, printable
from autoresearch.text.redaction import redact

_MOST_ROWS = 200
_OUTCOME_CHARACTERS = 6_000

Reply = Callable[[bool, int], str]
"""Takes whether to add what is folded away, and the most rows of any list."""


def ending(exploration: Exploration[Any]) -> str:
    rounds = count(len(exploration.rounds), "round")
    if exploration.error:
        return redact(f"Incomplete after {rounds}. {exploration.error}")
    if exploration.saturated:
        return f"Saturated after {rounds}."
    return f"Stopped at the limit of {rounds} without saturating, so more iterations may find more."


def _fit(reply: Reply, headline: str, limit: int) -> str:
    """Whole rows are left out, since half a code span is live text."""
    pages = (reply(True, rows) for rows in dwindling(_MOST_ROWS) if rows)
    return first_that_fits(pages, limit) or cut_to(headline, limit)


def build_result(
    arguments: SaturationArguments,
    context: CommandContext,
    exploration: Exploration[Any],
    *,
    headline: str,
    reply: Reply,
    files: Mapping[str, str],
    counts: Summary,
    outcome: str,
    hypotheses: tuple[Hypothesis, ...] = (),
) -> CommandResult:
    """`headline` is a sentence of our own, with no one else's text in it."""
    task = redact(printable(arguments.task))
    handoff = Handoff(
        tool=arguments.command,
        status="incomplete" if exploration.error else "complete",
        commit_hash=context.commit,
        scope=arguments.scope,
        summary={
            "saturated": exploration.saturated,
            "iterations": len(exploration.rounds),
            "dropped_citations": exploration.dropped,
            **counts,
        },
        hypotheses=hypotheses,
        task=task,
        outcome=clip(printable(outcome), _OUTCOME_CHARACTERS),
        domain=redact(printable(arguments.text("domain"))),
    )
    shortest = f"{headline} Incomplete." if exploration.error else headline
    return CommandResult(
        topic=task,
        result=Result.INCOMPLETE if exploration.error else Result.PASS,
        reason=f"{headline} {ending(exploration)}",
        reply=partial(_fit, reply, shortest.strip()),
        brief=reply(False, _MOST_ROWS),
        files={**files, f"{arguments.command}-results.tsv": exploration.table},
        handoff=handoff,
    )
