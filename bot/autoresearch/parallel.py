"""Runs work on threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from threading import Timer
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
_BUSY_SECONDS = 0.4


def in_parallel(function: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(copy_context().run, function, item) for item in items]
        # A signal may land on any thread, and its handler runs only once the main thread wakes.
        while wait(futures, timeout=0.1).not_done:
            pass
        return [future.result() for future in futures]


def side_by_side(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = in_parallel(lambda job: job(), jobs, len(jobs))
    return one, other


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """For optional work that can use the time in which the block waits for another program.

    It starts only once the block has lasted a while, since until then it would slow that program's start.
    """
    timer = Timer(_BUSY_SECONDS, work)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
