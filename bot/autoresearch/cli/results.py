"""Prints what a command, or a chain of them, has come to."""

import json
import sys

from rich.console import Console

from autoresearch.cli.command_output import result_json, show_result
from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.steps import Step
from autoresearch.reports import terminal
from autoresearch.reports.json_report import as_json, serialised
from autoresearch.reports.markdown import summary
from autoresearch.reports.sarif import as_sarif
from autoresearch.review.run import ReviewRun
from autoresearch.text.plaintext import loggable


def _json(step: Step) -> str:
    done = step.done
    return as_json(done.review) if isinstance(done, ReviewRun) else result_json(done.product, done.usage)


def _as_json(chain: Chain) -> str:
    """The first command's document, so that a chain changes nothing for a script that reads it."""
    first, *later = chain.steps
    if not (later or chain.notes):
        return _json(first)
    document = json.loads(_json(first))
    notes = [*document.get("notes", []), *chain.notes]
    links = [{"command": step.command, **json.loads(_json(step))} for step in later]
    return serialised(document | {"verdict": chain.result, "notes": notes, "chain": links})


def print_chain(chain: Chain, format: str) -> None:
    first = chain.steps[0].done
    if format == "json":
        sys.stdout.write(_as_json(chain))
    elif format == "sarif" and isinstance(first, ReviewRun):
        sys.stdout.write(as_sarif(first.review))
    elif format == "markdown":
        parts = (s.done for s in chain.steps)
        texts = (
            summary(p.review) if isinstance(p, ReviewRun) else p.product.reply(sys.maxsize) for p in parts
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
                show_result(step.done.product, console)
    sys.stdout.flush()
