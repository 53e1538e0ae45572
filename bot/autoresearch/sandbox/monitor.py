"""Counts the processes below one, and the memory that they hold."""

from contextlib import suppress

import psutil

from autoresearch.sandbox.commands import Ending, Limits

MB = 2**20


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _own_share(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return _resident(process)
    return int(getattr(memory, "pss", memory.rss))


class ResourceMonitor:
    def __init__(self, pid: int, limits: Limits) -> None:
        self._root = psutil.Process(pid)
        self._limits = limits
        self._seen: set[psutil.Process] = set()
        self.peak_bytes = 0

    def sample(self) -> Ending | None:
        """The limit that has been passed, if any."""
        self._seen = {process for process in self._seen if process.is_running()}
        with suppress(psutil.NoSuchProcess):
            self._seen.update(self._root.children(recursive=True))
        if len(self._seen) > self._limits.processes:
            return Ending.TOO_MANY_PROCESSES
        allowed = self._limits.memory_mb * MB
        held = sum(map(_resident, self._seen))
        if held > allowed:
            # Forked workers share pages, which that sum repeats. The exact figure is too slow to take always.
            held = sum(map(_own_share, self._seen))
        self.peak_bytes = max(self.peak_bytes, held)
        return Ending.OUT_OF_MEMORY if held > allowed else None

    def kill_survivors(self) -> None:
        """There are some only if the reaper was killed, or on macOS, where it cannot adopt orphans."""
        for process in self._seen:
            with suppress(psutil.Error):
                process.kill()
