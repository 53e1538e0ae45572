"""Flags and arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autoresearch.commands.catalogue import DEPTH, FAIL_ON


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
    SARIF = "sarif"


class CommandFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


class PageFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"


class ActionJob(StrEnum):
    REVIEW = "review"
    REGRESSION = "regression"
    SHIP = "ship"
    BASELINE = "baseline"


def option(help: str, metavar: str) -> object:
    return typer.Option(help=help, metavar=metavar, show_default=False)


Base = Annotated[
    str | None, option("The branch that the change is for. Default: origin/HEAD, else main or master.", "REF")
]
Head = Annotated[str | None, option("The commit to review. Default: the work tree.", "REF")]
AsFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")]
AsCommandFormat = Annotated[
    CommandFormat, typer.Option("--format", case_sensitive=False, help="What to print.")
]
AsPageFormat = Annotated[PageFormat, typer.Option("--format", case_sensitive=False, help="What to print.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Skip whatever needs a model.")]
Full = Annotated[bool, typer.Option("--full", help="Look again at files that were already reviewed.")]
Sarif = Annotated[list[Path] | None, option("Another tool's results, to rank and post with ours.", "FILE")]
Sandboxed = Annotated[bool, typer.Option("--sandbox", help="Run the project's code only under bubblewrap.")]
OutputDir = Annotated[Path | None, option("Where to put the run's folder. Default: autoresearch/.", "DIR")]
PlanFolder = Annotated[
    Path | None,
    typer.Option("--from", help="Take the settings from this plan's run folder.", metavar="FOLDER"),
]
Mount = Annotated[
    list[Path] | None, option("Expose this file or folder read-only, such as ignored data.", "PATH")
]
ChainTo = Annotated[str | None, option("Commands to run next, with commas. --NAME is short for one.", "LIST")]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run the model's code, or another branch's, without bubblewrap.")
]
Depth = Annotated[str | None, option(DEPTH.help, DEPTH.value)]
FailOn = Annotated[str | None, option(FAIL_ON.help, FAIL_ON.value)]
