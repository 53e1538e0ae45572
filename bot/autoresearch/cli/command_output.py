"""The product of a command that is not a gate, as JSON and for a terminal."""

from rich.console import Console
from rich.text import Text

from autoresearch.commands.result import CommandResult
from autoresearch.domain.usage import Usage
from autoresearch.reports.json_report import VERSION, serialised
from autoresearch.text.plaintext import loggable

_WIDEST = 100


def result_json(product: CommandResult, usage: Usage) -> str:
    """It has a review's main fields, so that one script can read the output of every command."""
    return serialised(
        {
            "version": VERSION,
            "verdict": product.result,
            "gates": {product.handoff.tool: {"result": product.result, "reason": product.reason}},
            "findings": [],
            "files": [],
            "handoff": product.handoff.model_dump(mode="json"),
            "usage": usage.but(cost_usd=round(usage.cost_usd, 6)).model_dump(),
        }
    )


def show_result(product: CommandResult, console: Console) -> None:
    # It brings in Pygments, which no review needs.
    from rich.markdown import Markdown

    options = console.options.update_width(min(console.width, _WIDEST))
    for segments in console.render_lines(Markdown(product.brief, code_theme="ansi_dark"), options, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        # Wrapping can bring `::` to the start of a line, so each line is made safe afterwards.
        safe = loggable(line.plain)
        console.print(line if safe == line.plain else Text(safe), soft_wrap=True)
