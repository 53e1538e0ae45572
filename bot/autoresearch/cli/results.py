"""Prints what a command, or a chain of them, has come to."""

import json
import sys

from rich.console import Console

from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.result import CommandResult
from autoresearch.commands.runner import CommandRun
from autoresearch.commands.steps import Step
from autoresearch.domain.results import Result
from autoresearch.reports import terminal
from autoresearch.reports.json_report import VERSION, as_json, serialise
from autoresearch.reports.markdown import summary
from autoresearch.reports.sarif import as_sarif
from autoresearch.reports.troubleshooting import help_lines
from autoresearch.review.run import ReviewRun
from autoresearch.text.plaintext import loggable


def _result_json(run: CommandRun) -> str:
    """It has a review's main fields, so that one script can read the output of every command."""
    output, usage = run.output, run.usage
    return serialise(
        {
            "version": VERSION,
            "verdict": output.result,
            "gates": {output.handoff.tool: {"result": output.result, "reason": output.reason}},
            "findings": [],
            "files": [],
            "handoff": output.handoff.model_dump(mode="json"),
            "notes": run.notes,
            "usage": usage.but(cost_usd=round(usage.cost_usd, 6)).model_dump(),
        }
    )


def _show_result(output: CommandResult, console: Console) -> None:
    # It brings in Pygments, which no review needs.
    from autoresearch.cli.briefs import show_brief

    show_brief(output.brief, console)
    for line in help_lines(output.reason) if output.result is Result.INCOMPLETE else ():
        console.print(line, style="dim")


def _json(step: Step) -> str:
    done = step.done
    return as_json(done.review) if isinstance(done, ReviewRun) else _result_json(done)


def _as_json(chain: Chain) -> str:
    """The first command's document, so that a chain changes nothing for a script that reads it."""
    first, *later = chain.steps
    if not (later or chain.notes):
        return _json(first)
    document = json.loads(_json(first))
    notes = [*document.get("notes", []), *chain.notes]
    links = [{"command": step.command, **json.loads(_json(step))} for step in later]
    return serialise(document | {"verdict": chain.result, "notes": notes, "chain": links})


def print_chain(chain: Chain, format: str) -> None:
    first = chain.steps[0].done
    if format == "json":
        sys.stdout.write(_as_json(chain))
    elif format == "sarif" and isinstance(first, ReviewRun):
        sys.stdout.write(as_sarif(first.review))
    elif format == "markdown":
        parts = (s.done for s in chain.steps)
        texts = (
            summary(p.review) if isinstance(p, ReviewRun) else p.output.reply(sys.maxsize) for p in parts
        )
        sys.stdout.write(loggable("\n\n---\n\n".join(texts)))
    else:
        console = Console(highlight=False)
        for step in chain.steps:
            if len(chain.steps) > 1:
                console.rule(step.command)
            else:
                print(file=sys.stderr)
            if isinstance(step.done, ReviewRun):
                terminal.show(step.done.review, console)
            else:
                _show_result(step.done.output, console)
    sys.stdout.flush()
