"""Builds a Typer command from an entry of the catalogue."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from autoresearch.cli.catalogue import BARE, CATALOGUE, Flag
from autoresearch.cli.flags import (
    AsProduct,
    Chain,
    Evals,
    EvalsInterval,
    NoSandbox,
    OutputDir,
    ProductFormat,
    evals_flags,
    valued,
)

_SHARED = {
    "base": (Annotated[str | None, valued("Work on your change against this branch.", "REF")], None),
    "chain": (Chain, None),
    "evals": (Evals, False),
    "evals_interval": (EvalsInterval, None),
    "no_sandbox": (NoSandbox, False),
    "fresh": (Annotated[bool, typer.Option("--fresh", help="Do not reuse an earlier run's answers.")], False),
    "format": (AsProduct, ProductFormat.TEXT),
    "output_dir": (OutputDir, None),
}


def _parameter(key: str, flag: Flag) -> tuple[Any, object]:
    if not flag.value:
        return Annotated[bool, typer.Option(f"--{key}", help=flag.help)], False
    # A flag that is given twice adds a line, as in `--scope a --scope b`.
    return Annotated[list[str] | None, valued(flag.help, flag.value)], None


def errand_command(name: str) -> Callable[..., None]:
    entry = CATALOGUE[name]

    def command(**given: Any) -> None:
        from autoresearch.cli.errands import run_here
        from autoresearch.cli.session import Session
        from autoresearch.flows.errands import grammar

        own = {key: given[key.replace("-", "_")] for key in entry.flags}
        flags = {key: "true" if value is True else "\n".join(value) for key, value in own.items() if value}
        session = Session(given["format"], given["output_dir"], unconfined=given["no_sandbox"])
        flags |= {"chain": given["chain"]} if given["chain"] else {}
        flags |= evals_flags(given["evals"], given["evals_interval"])
        words, reuse = given["text"] or [], not given["fresh"]
        if name == BARE:
            from autoresearch.cli.orchestrator import run_bare

            raise typer.Exit(run_bare(session, flags, words, reuse=reuse))
        raise typer.Exit(run_here(session, grammar(name).parse(flags, words), given["base"], reuse=reuse))

    text = Annotated[list[str] | None, typer.Argument(help=f"{entry.text}, and lines such as 'Key: value'.")]
    own = {key.replace("-", "_"): _parameter(key, flag) for key, flag in entry.flags.items()}
    parameters: dict[str, tuple[Any, object]] = {"text": (text, None), **own, **_SHARED}
    if name == BARE:
        del parameters["base"]
    command.__doc__ = entry.help
    command.__annotations__ = {key: kind for key, (kind, _) in parameters.items()}
    command.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter(key, Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for key, (kind, default) in parameters.items()
        ]
    )
    return command
