"""Runs commands that must succeed on the change, in a checkout like the one that the tests get."""

from collections.abc import Iterator, Sequence

from autoresearch.core.errors import UnavailableError
from autoresearch.core.plaintext import clipped
from autoresearch.core.redaction import redact
from autoresearch.core.results import Check, Level
from autoresearch.lab.checkouts import Checkout


def command_name(script: str) -> str:
    return f"`{clipped(redact(script), 60)}`"


def run_commands(checkout: Checkout, scripts: Sequence[str]) -> Iterator[Check]:
    for script in scripts:
        try:
            done = checkout.run(script)
        except UnavailableError as error:
            yield Check(command_name(script), Level.NOT_RUN, str(error))
            continue
        last_line = clipped(redact(done.last_words.rpartition("\n")[2]), 200)
        yield Check(
            command_name(script),
            *((Level.OK, "") if done.ok else (Level.BLOCKER, f"It {done.how}. {last_line}")),
        )
