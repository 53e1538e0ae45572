"""Flags and arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
    SARIF = "sarif"


class ProductFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


class Job(StrEnum):
    REVIEW = "review"
    REGRESSION = "regression"
    SHIP = "ship"


def valued(help: str, metavar: str) -> object:
    return typer.Option(help=help, metavar=metavar, show_default=False)


Words = Annotated[list[str] | None, typer.Argument(help="Free text, and lines such as 'Scope: src/**'.")]
Scope = Annotated[list[str] | None, valued("Look at these whole files, not at a change.", "GLOB")]
Base = Annotated[str | None, valued("The branch that the change is for. Default: the main branch.", "REF")]
Head = Annotated[str | None, valued("The commit to review. Default: the work tree.", "REF")]
Depth = Annotated[str | None, valued("shallow, standard or deep.", "LEVEL")]
FailOn = Annotated[
    str | None, valued("Block at critical, high, medium or low, and above; or never.", "SEVERITY")
]
AsFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")]
AsProduct = Annotated[ProductFormat, typer.Option("--format", case_sensitive=False, help="What to print.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Skip whatever needs a model.")]
Full = Annotated[bool, typer.Option("--full", help="Look again at files that were already reviewed.")]
Sarif = Annotated[list[Path] | None, valued("Another tool's results, to rank and post with ours.", "FILE")]
Sandboxed = Annotated[bool, typer.Option("--sandbox", help="Run the project's code only under bubblewrap.")]
OutputDir = Annotated[Path | None, valued("Where to put the run's folder. Default: autoresearch/.", "DIR")]
Chain = Annotated[str | None, valued("Commands to run next, with commas. --NAME is short for one.", "LIST")]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run the model's code, or another branch's, without bubblewrap.")
]
Evals = Annotated[bool, typer.Option("--evals", help="Report on the run's progress, and sum it up.")]
EvalsInterval = Annotated[
    str | None, valued("Like --evals, every N iterations. Default: a third of the limit.", "N")
]


def evals_flags(evals: bool, interval: str | None) -> dict[str, str]:
    return ({"evals": "true"} if evals else {}) | ({} if interval is None else {"evals-interval": interval})
