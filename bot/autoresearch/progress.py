"""Progress lines. The entry point chooses where they go; until it does, they go nowhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_show: ContextVar[Callable[[str], None] | None] = ContextVar("show", default=None)


def say(line: str) -> None:
    if show := _show.get():
        show(line)


@contextmanager
def progress_to(show: Callable[[str], None] | None, *, also: bool = False) -> Iterator[None]:
    """None mutes the lines. With `also`, they still go where they went before."""
    targets = [target for target in (_show.get() if also else None, show) if target]

    def show_all(line: str) -> None:
        for target in targets:
            target(line)

    token = _show.set(show_all)
    try:
        yield
    finally:
        _show.reset(token)
