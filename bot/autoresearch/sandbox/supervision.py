"""Runs one program under the reaper, gathers its output, and ends it when it passes a limit."""

import marshal
import os
import selectors
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from autoresearch.sandbox.commands import Completed, Ending, Limits
from autoresearch.sandbox.monitor import MB, ResourceMonitor

REAPER = Path(__file__).with_name("reaper.py")
SAMPLE_SECONDS = 0.1
"""A sample reads the whole process table, so a faster one would disturb what we are timing."""
CLEAN_UP_SECONDS = 10
KILLED = 137
HANDSHAKE = 'echo >&3; read -r _ <&3 || exec "$@" 3>&-'
"""A script that tells the reaper to start its clock, waits for it to hang up, then runs its arguments."""


def shell(script: str, path: str) -> list[str]:
    bash = shutil.which("bash", path=path)
    return [*([bash, "-o", "pipefail"] if bash else ["/bin/sh"]), "-e", "-c", "--", script]


class _Output:
    """What came through some pipes, up to a limit on their total."""

    def __init__(self, pipes: Sequence[int], limit: int) -> None:
        self._received = {pipe: bytearray() for pipe in pipes}
        self._space = limit
        for pipe in pipes:
            os.set_blocking(pipe, False)

    @property
    def overflowed(self) -> bool:
        return self._space < 0

    def read(self, pipe: int) -> bool:
        """False at the pipe's end."""
        chunk = os.read(pipe, 1 << 16)
        self._received[pipe] += chunk[: max(self._space, 0)]
        self._space -= len(chunk)
        return bool(chunk)

    def finish(self, pipe: int) -> str:
        # A process that we may not kill can hold the pipe open for ever.
        with suppress(BlockingIOError):
            while self.read(pipe) and not self.overflowed:
                pass
        return self._received[pipe].decode(errors="replace")


def _watch(
    selector: selectors.BaseSelector,
    output: _Output,
    monitor: ResourceMonitor,
    seconds: float,
    interrupt: threading.Event | None,
) -> Ending:
    deadline = time.monotonic() + seconds
    next_sample = time.monotonic() + SAMPLE_SECONDS
    while not output.overflowed:
        for ready, _ in selector.select(min(deadline, next_sample) - time.monotonic()):
            if ready.data is Ending.EXITED:
                return Ending.EXITED
            if not output.read(ready.fd):
                selector.unregister(ready.fd)
        if interrupt and interrupt.is_set():
            return Ending.INTERRUPTED
        if time.monotonic() >= deadline:
            return Ending.TIMED_OUT
        if time.monotonic() >= next_sample:
            if passed := monitor.sample():
                return passed
            next_sample = time.monotonic() + SAMPLE_SECONDS
    return Ending.TOO_MUCH_OUTPUT


def _start_reaper() -> tuple[subprocess.Popen[bytes], int]:
    """The reaper, and the pipe on which it will report."""
    ours, theirs = os.pipe()
    try:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", REAPER, str(theirs)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs],
            # A signal for our process group must not take it too.
            start_new_session=True,
        ), ours
    finally:
        os.close(theirs)


def supervise(
    arguments: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    limits: Limits,
    interrupt: threading.Event | None,
    *,
    handshake: bool = False,
) -> Completed:
    if interrupt and interrupt.is_set():
        return Completed(Ending.INTERRUPTED, KILLED, "", "", 0, 0)
    started, started_at = time.monotonic(), time.time()
    reaper, report_pipe = _start_reaper()
    with reaper, os.fdopen(report_pipe, "rb") as reports, selectors.DefaultSelector() as selector:
        assert reaper.stdin and reaper.stdout and reaper.stderr
        pipes = reaper.stdout.fileno(), reaper.stderr.fileno()
        output, monitor = _Output(pipes, limits.output_bytes), ResourceMonitor(reaper.pid, limits)
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        selector.register(reports, selectors.EVENT_READ, Ending.EXITED)
        try:
            marshal.dump((list(arguments), dict(env), str(cwd), handshake), reaper.stdin)
            reaper.stdin.flush()
            ending = _watch(selector, output, monitor, limits.seconds, interrupt)
        finally:
            reaper.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                reaper.wait(CLEAN_UP_SECONDS)
            reaper.kill()
            monitor.kill_survivors()
        stdout, stderr = map(output.finish, pipes)
        report = reports.read()
    status, seconds, spike = marshal.loads(report) if report else (KILLED, time.monotonic() - started, 0)
    if ending is Ending.EXITED:
        # A limit holds even for a command that was over before we looked.
        late = {
            Ending.INTERRUPTED: not report,
            Ending.TOO_MUCH_OUTPUT: output.overflowed,
            Ending.OUT_OF_MEMORY: spike > limits.memory_mb * MB,
        }
        ending = next(filter(late.get, late), ending)
    return Completed(ending, status, stdout, stderr, seconds, max(spike, monitor.peak_bytes) / MB, started_at)
