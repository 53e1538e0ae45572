"""A program that stands between us and one command, times it, and leaves nothing of it running.

It is a process of its own for three reasons. It outlives us, so it cleans up after `kill -9`. It adopts the
command's orphans without adopting anyone else's. And it is small: a child's peak memory starts at its
parent's.

Standard input brings the job, and closing it ends the job. This starts once per command, so it imports
little.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would take a third of the start-up
import _socket
import _thread
import ctypes
import marshal
import os
import resource
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
CANNOT_START = 127


def _kill(pid: int) -> bool:
    try:
        os.kill(pid, _signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _kill_when_input_closes(pid: int) -> None:
    os.read(0, 1)
    _kill(pid)


def _is_child(pid: str) -> bool:
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123 (pathlib is slow to import)
            return int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid()
    except (OSError, IndexError):
        return False


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _kill_orphans() -> None:
    """A generation at a time: the children of each process that dies become ours."""
    while _has_children():
        pids = filter(str.isdigit, os.listdir("/proc"))  # noqa: PTH208
        killed = [int(pid) for pid in pids if _is_child(pid) and _kill(int(pid))]
        if not killed:
            return
        for pid in killed:
            os.waitpid(pid, 0)


def _run(arguments: list[str], env: dict[str, str], cwd: str, handshake: bool) -> tuple[int, float]:
    ours, theirs = _socket.socketpair()
    files = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), 3)] if handshake else []
    started = time.perf_counter()
    try:
        os.chdir(cwd)
        pid = os.posix_spawn(
            arguments[0],
            arguments,
            env,
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0), *files],
            setpgroup=0,
            # Python ignores the first two, and a child would inherit that.
            setsigdef=(_signal.SIGPIPE, _signal.SIGXFSZ, _signal.SIGINT),
        )
    except (OSError, ValueError) as error:
        print(f"The command could not start: {error}", file=sys.stderr)
        return CANNOT_START, 0.0
    _thread.start_new_thread(_kill_when_input_closes, (pid,))
    theirs.close()
    if handshake and ours.recv(1):
        started = time.perf_counter()
        ours.shutdown(_socket.SHUT_WR)
    while (ended := os.wait())[0] != pid:
        pass
    seconds = time.perf_counter() - started
    _kill(-pid)
    status = os.waitstatus_to_exitcode(ended[1])
    return (status if status >= 0 else 128 - status), seconds


def main() -> None:
    report = int(sys.argv[1])
    os.set_inheritable(report, False)
    linux = sys.platform == "linux"
    if linux:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    status, seconds = _run(*marshal.load(sys.stdin.buffer))
    if linux:
        _kill_orphans()
    peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1024 if linux else 1)
    os.write(report, marshal.dumps((status, seconds, peak_bytes)))
    # The caller is waiting, and the interpreter's own shutdown takes milliseconds.
    os._exit(0)


if __name__ == "__main__":
    main()
