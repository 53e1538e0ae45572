"""Builds a Typer command from its entry in the catalogue."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from autoresearch.cli.flags import (
    AsCommandFormat,
    AsFormat,
    Base,
    ChainTo,
    CommandFormat,
    Format,
    Full,
    Head,
    Mount,
    NoModel,
    NoSandbox,
    OutputDir,
    PlanFolder,
    Sarif,
    option,
)
from autoresearch.commands.catalogue import BARE, CATALOGUE, Flag
from autoresearch.domain.commands import MODEL_GATES


def _switch(name: str, help: str) -> tuple[Any, object]:
    return Annotated[bool, typer.Option(f"--{name}", help=help)], False


# The flags that only the command line has, or that every command has.
_SHARED: dict[str, tuple[Any, object]] = {
    "chain": (ChainTo, None),
    "evals": _switch("evals", "Report on the run's progress, and sum it up."),
    "evals_interval": (
        Annotated[
            str | None, option("Like --evals, every N iterations. Default: a third of the limit.", "N")
        ],
        None,
    ),
    "no_sandbox": (NoSandbox, False),
    "output_dir": (OutputDir, None),
}
_GATE = {"base": (Base, None), "head": (Head, None), "format": (AsFormat, Format.TEXT)}
_GOAL = {
    "fresh": _switch("fresh", "Do not reuse an earlier run's answers."),
    "format": (AsCommandFormat, CommandFormat.TEXT),
}
_STANDALONE = {
    "base": (Annotated[str | None, option("Work on your change against this branch.", "REF")], None),
    **_GOAL,
}
_MOUNT = {"mount": (Mount, None)}
_OWN: dict[str, Mapping[str, tuple[Any, object]]] = {
    "predict": {
        "incremental": _switch(
            "incremental", "Review only what changed since the last run. --scope always does."
        ),
        "full": (Full, False),
        **_GATE,
    },
    "security": {"no_model": (NoModel, False), "full": (Full, False), "sarif": (Sarif, None), **_GATE},
    "loop": {"plan_folder": (PlanFolder, None), **_MOUNT, **_STANDALONE},
    **{name: {**_MOUNT, **_STANDALONE} for name in ("plan", "fix", "debug")},
    BARE: {**_MOUNT, **_GOAL},
}


def _parameter(command: str, key: str, flag: Flag) -> tuple[Any, object]:
    if not flag.value:
        return _switch(key, flag.help)
    # A flag that is given twice adds a line, as in `--scope a --scope b`. A gate's others take the last.
    repeats = key == "scope" or command not in MODEL_GATES
    return Annotated[list[str] | None if repeats else str | None, option(flag.help, flag.value)], None


def _run(name: str, given: dict[str, Any]) -> int:
    from autoresearch.cli.session import Session
    from autoresearch.commands.arguments import grammar

    values = {
        key: given[key.replace("-", "_")]
        for key in (*CATALOGUE[name].flags, "chain", "evals", "evals-interval")
    }
    flags = {
        key: "true" if value is True else value if isinstance(value, str) else "\n".join(value)
        for key, value in values.items()
        if value or value == ""
    }
    session = Session(
        given["format"], given["output_dir"], unconfined=given["no_sandbox"], mounts=given.get("mount") or ()
    )
    session.catches_sigterm = name not in MODEL_GATES
    words = given["text"] or []
    if name == BARE:
        from autoresearch.cli.orchestrator import run_bare

        return run_bare(session, flags, words, reuse=not given["fresh"])
    arguments = grammar(name).parse(flags, words)
    if folder := given.get("plan_folder"):
        from autoresearch.cli.saved_plan import with_plan

        arguments = with_plan(arguments, folder)
    if name not in MODEL_GATES:
        from autoresearch.cli.standalone import run_here

        return run_here(session, arguments, given["base"], reuse=not given["fresh"])
    from autoresearch.cli.review import review_locally, review_options

    options = review_options(
        name, name, **{key: given[key] for key in ("no_model", "full", "sarif") if key in given}
    )
    options = replace(options, incremental=options.incremental and given.get("incremental", True))
    return review_locally(session, arguments, given["base"], given["head"], options)


def typer_command(name: str) -> Callable[..., None]:
    entry = CATALOGUE[name]

    def command(**given: Any) -> None:
        raise typer.Exit(_run(name, given))

    text = Annotated[list[str] | None, typer.Argument(help=f"{entry.text}, and lines such as 'Key: value'.")]
    own = {key.replace("-", "_"): _parameter(name, key, flag) for key, flag in entry.flags.items()}
    parameters = {"text": (text, None), **own, **_OWN.get(name, _STANDALONE), **_SHARED}
    command.__doc__ = entry.help
    command.__annotations__ = {key: kind for key, (kind, _) in parameters.items()}
    command.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter(key, Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for key, (kind, default) in parameters.items()
        ]
    )
    return command
