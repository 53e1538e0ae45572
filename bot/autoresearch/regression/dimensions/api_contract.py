"""Whether the candidate still offers everything that the base's interface did."""

from collections.abc import Callable
from functools import partial

from autoresearch.domain.stability import Dimension
from autoresearch.regression.dimensions import openapi
from autoresearch.regression.dimensions.attempts import (
    BrokenError,
    UnmeasuredError,
    dimension,
    on_base,
    on_candidate,
)
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.settings.regression import ApiContract
from autoresearch.text.plaintext import count

NAME = "api-contract"

Check = Callable[[SideRunner, SideRunner], tuple[str, list[str]]]
"""Gives what was compared, and the breaks."""


@dimension(NAME)
def measure(settings: ApiContract, base: SideRunner, candidate: SideRunner) -> Dimension:
    checks: list[Check] = [partial(_python, folder) for folder in settings.python]
    if settings.openapi:
        checks.append(partial(openapi.compare, settings.openapi))
    if settings.command:
        checks.append(partial(_printed, settings.command))
    if not checks:
        raise UnmeasuredError(
            "There is no interface to compare. Set `python`, `openapi` or `command` under "
            "`regression.api_contract`."
        )
    compared, breaks, problems = [], [], []
    # One check that cannot be made must not hide what another finds.
    for check in checks:
        try:
            what, found = check(base, candidate)
        except UnmeasuredError as error:
            problems.append(str(error))
        except BrokenError as error:
            breaks.append(str(error))
        else:
            compared.append(what)
            breaks += found
    if problems and not breaks:
        raise UnmeasuredError("\n".join(dict.fromkeys(problems)))
    breaks = list(dict.fromkeys(breaks))
    summary = count(len(breaks), "break") if breaks else "No breaks"
    summary += f"; compared {', '.join(compared)}." if compared else "."
    return Dimension(name=NAME, summary="\n".join([summary, *problems]), breaks=tuple(breaks))


def _python(folder: str, base: SideRunner, candidate: SideRunner) -> tuple[str, list[str]]:
    try:
        from autoresearch.regression.dimensions.python_api import compare
    except ImportError as error:
        raise UnmeasuredError("Comparing Python APIs needs griffe. Install autoresearch-bot[api].") from error
    return compare(folder, base, candidate)


def _printed(command: str, base: SideRunner, candidate: SideRunner) -> tuple[str, list[str]]:
    before = _items(on_base(partial(base.run, command)).stdout)
    if not before:
        raise UnmeasuredError(
            "The command printed nothing on the base. Make `regression.api_contract.command` print one "
            "item per line."
        )
    after = _items(on_candidate(partial(candidate.run, command)).stdout)
    breaks = [f"The interface no longer has: {item}" for item in before if item not in after]
    return count(len(before), "printed item"), breaks


def _items(output: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, map(str.strip, output.split("\n"))))
