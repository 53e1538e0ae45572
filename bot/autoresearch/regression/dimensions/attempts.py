"""What it means when a dimension's command fails, on one side or the other."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from autoresearch.domain.stability import Dimension
from autoresearch.sandbox.commands import Completed

P = ParamSpec("P")


class UnmeasuredError(Exception):
    """There is nothing to compare. The text gives the cause and the next step."""


class BrokenError(Exception):
    """What works on the base does not on the change. The text is the break."""


def dimension(name: str) -> Callable[[Callable[P, Dimension]], Callable[P, Dimension]]:
    """Turns either error into the dimension's result."""

    def decorate(measure: Callable[P, Dimension]) -> Callable[P, Dimension]:
        @wraps(measure)
        def measured(*args: P.args, **kwargs: P.kwargs) -> Dimension:
            try:
                return measure(*args, **kwargs)
            except UnmeasuredError as error:
                return Dimension(name=name, summary=str(error), ran=False, unavailable=True)
            except BrokenError as error:
                summary = "The command works on the base, and failed twice on the change."
                return Dimension(name=name, summary=summary, breaks=(str(error),))

        return measured

    return decorate


def on_base(run: Callable[[], Completed], what: str = "The command") -> Completed:
    done = run()
    if not done.ok:
        remedy = "Make it work on the base branch, or correct it in the settings."
        raise UnmeasuredError(f"{what} {done.how} on the base. {remedy}\n{done.last_words}".strip())
    return done


def on_candidate(run: Callable[[], Completed], what: str = "The command") -> Completed:
    """A failure counts only if it happens twice running."""
    done = run()
    if not done.ok:
        done = run()
    if not done.ok:
        raise BrokenError(f"{what} {done.how} on the change.\n{done.last_words}".strip())
    return done
