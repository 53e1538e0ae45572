"""The entry point: lists the commands, chooses one, and is the one error boundary."""

import atexit
import gc
import os
import sys
from copy import copy
from difflib import get_close_matches
from typing import Annotated

import typer

from autoresearch import __version__
from autoresearch.cli.accept import accept
from autoresearch.cli.catalogue_flags import typer_command
from autoresearch.cli.dismiss import dismiss
from autoresearch.cli.gate_commands import hook, regression, review, ship
from autoresearch.cli.help_topics import show_help
from autoresearch.cli.setup_commands import action, demo, doctor, init, mcp, serve
from autoresearch.cli.track_commands import backtest, report
from autoresearch.commands.catalogue import BARE, CATALOGUE
from autoresearch.domain.commands import gather_chain

app = typer.Typer(
    help="A pull-request gate that shows its evidence, and is never green when it did not look.",
    epilog="Exit status: 0 pass, 1 fail, 2 bad usage or settings, 3 incomplete.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


for _gate in (review, regression, ship):
    app.command(_gate.__name__)(_gate)
for _name in CATALOGUE:
    app.command(_name)(typer_command(_name))
for _command in (accept, dismiss, backtest, report, init, doctor, demo, hook, mcp, action, serve):
    app.command(_command.__name__)(_command)
app.command("help")(show_help)


def _add_command(words: list[str]) -> list[str]:
    """With no command, the words are a goal; but one word that is nearly a command is a typo."""
    names = [info.name for info in app.registered_commands if info.name and info.name != "help"]
    first = words[0] if words else ""
    if first == "help":
        is_topic = words[1:] and words[1] not in names
        return words if is_topic else [*words[1:2], "--help"]
    # `export the orders` is a goal, and no slip for `report`.
    is_sentence = any(not word.startswith("-") for word in words[1:2])
    near = [
        name
        for name in names
        if not (is_sentence and name in ("backtest", "report", "dismiss", "hook", "mcp"))
    ]
    typo = first.isalpha() and get_close_matches(first.lower(), near, cutoff=0.75)
    return words if first in (*names, "-h", "--help", "--version") or typo else [BARE, *words]


def _gather_scope(words: list[str]) -> list[str]:
    """Keeps what the shell made of an unquoted `--scope src/*.py`. As free text, it would go unexamined."""
    gathered: list[str] = []
    for word in words:
        expanded = gathered[-2:-1] == ["--scope"] and os.path.lexists(gathered[-1]) and os.path.lexists(word)
        gathered += ["--scope", word] if expanded else [word]
    return gathered


def main() -> None:
    # Imports and outlines make many objects that last. By default Python would keep scanning them all.
    gc.set_threshold(100_000)
    # Nor need it scan them on the way out, which takes half a second once the model's SDK is loaded.
    atexit.register(gc.freeze)
    try:
        words = _add_command(sys.argv[1:])
        # For every other command, `--reason` is short for `--chain reason`.
        if words[:1] not in ([accept.__name__], [dismiss.__name__]):
            words = _gather_scope(gather_chain(words))
        # Typer would build every command's options first.
        named = [info for info in app.registered_commands if info.name in words[:1]]
        chosen = copy(app)
        chosen.registered_commands = named or app.registered_commands
        chosen(words, prog_name="autoresearch")
    except Exception as error:  # noqa: BLE001  (the one error boundary)
        from autoresearch.cli.failures import explain

        sys.exit(explain(error))
