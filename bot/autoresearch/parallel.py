"""Runs work on threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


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
