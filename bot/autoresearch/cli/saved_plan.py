"""`loop --from`: takes the settings from a plan's run folder."""

from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from autoresearch.commands.arguments import Arguments
from autoresearch.commands.chains.conversions import convert
from autoresearch.errors import UsageError
from autoresearch.state.handoff import Handoff
from autoresearch.text.decoding import decode_text

_REMEDY = "Give the folder that `autoresearch plan` named after `Reports:`."


def _read(file: Path) -> Handoff:
    try:
        return Handoff.model_validate_json(decode_text(file.read_bytes()))
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.", _REMEDY) from error
    except ValidationError as error:
        raise UsageError(f"{file} is not a handoff: {error.errors()[0]['msg']}.", _REMEDY) from error


def with_plan(arguments: Arguments, place: Path) -> Arguments:
    """`place` is the folder or a file in it. What the user gave overrides the plan."""
    folder = place.parent if place.is_file() else place
    handoff = _read(folder / "handoff.json")
    if handoff.tool != "plan":
        raise UsageError(f"{folder} is from {handoff.tool}, and holds no plan.", _REMEDY)
    if not (planned := convert(handoff, "loop", None)):
        raise UsageError(
            f"The plan in {folder} did not pass its trial run.", "Run `autoresearch plan` again."
        )
    return replace(arguments, values=arguments.parse({**planned.values, **arguments.values}).values)
