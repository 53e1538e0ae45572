"""Runs a function in a process of its own, which never outlives this one.

A job's work then cannot hold the GIL against an acknowledgement, its memory is all given back, and what
`text.masking` learns of one tenant's secrets is not applied to another's.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 3
_context = multiprocessing.get_context("forkserver")
# Starting a process polls all the others, and an exit status can be read only once.
_bookkeeping = threading.Lock()


class DiedError(Exception):
    """The process ended without an answer."""


def preload(module: str) -> None:
    """Starts the process from which the others are forked. It keeps the environment as it is now."""
    _context.set_forkserver_preload([module])
    forkserver.ensure_running()


def _end_with(pipe: Connection) -> None:
    wait([pipe])
    os.killpg(0, signal.SIGTERM)


def _main(function: Callable[[], object], pipe: Connection) -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    watcher = threading.Thread(target=_end_with, args=(pipe,), daemon=True)
    watcher.start()
    pipe.send(function())
    watcher.join()


def _stop(process: BaseProcess) -> int | None:
    assert process.pid
    # SIGTERM first: on SIGKILL, git would leave its lock files in the clone.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        if wait([process.sentinel], _GRACE_SECONDS):
            break
    with _bookkeeping:
        status = process.exitcode
        if status is not None:
            process.close()
    return status


def run_isolated(function: Callable[[], T], wanted: Callable[[], bool]) -> T | None:
    """Returns None if the process had to be stopped because it was no longer `wanted`."""
    ours, theirs = _context.Pipe()
    process = _context.Process(target=_main, args=(function, theirs), daemon=True)
    with ours:
        with theirs, _bookkeeping:
            process.start()
        try:
            while not ours.poll(_POLL_SECONDS):
                if not wanted():
                    return None
            with suppress(EOFError, ConnectionError):
                answer: T = ours.recv()
                return answer
        finally:
            ours.close()
            status = _stop(process)
    raise DiedError(f"signal {-status}" if status and status < 0 else f"status {status}")
