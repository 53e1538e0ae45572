"""The help command. `help COMMAND` never gets here: the entry point turns it into `COMMAND --help`."""

from typing import Annotated

import typer

from autoresearch.errors import UsageError


def show_help(
    topic: Annotated[str, typer.Argument(help="A command, or the topic that a message names.")] = "",
) -> None:
    """Show a command's options, or how to resolve the problem that a message reports."""
    from rich.console import Console

    from autoresearch.cli.briefs import show_brief
    from autoresearch.reports.troubleshooting import topics

    if not (found := topics().get(topic.lower())):
        raise UsageError(
            f"There is no command or help topic `{topic}`.", f"The topics are {', '.join(topics())}."
        )
    show_brief(f"**{found.title}**\n\n{found.advice}", Console(highlight=False))
