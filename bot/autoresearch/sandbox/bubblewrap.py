"""Runs commands in bubblewrap, where they see their room, the system's programs and little else."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from autoresearch.errors import UnavailableError
from autoresearch.folders import SCRATCH_PREFIX
from autoresearch.sandbox import environment, mounts, network
from autoresearch.sandbox.commands import Command, Completed, Ending, Limits
from autoresearch.sandbox.home import create_home, toolchain_contents
from autoresearch.sandbox.installations import real_path
from autoresearch.sandbox.mirrors.search import find_mirrors
from autoresearch.sandbox.monitor import MB
from autoresearch.sandbox.supervision import HANDSHAKE, shell, supervise
from autoresearch.sandbox.toolchains import Toolchains

HOME = ".home"
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--new-session", "--die-with-parent", "--hostname", "localhost"),
)
# Programs such as tar, believing that they are root, would try what needs capabilities.
_NOT_ROOT = ("--uid", "65534", "--gid", "65534")
_INSTALL = "Install bubblewrap 0.8 or later, which needs Linux (`apt-get install bubblewrap`)."
_PERMIT = (
    "It needs bubblewrap 0.8 or later, and user namespaces, which Ubuntu 24.04 and default Docker forbid. "
    "On Ubuntu, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; give Docker "
    "`--security-opt` with each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined."
)
CONNECT = (
    "Install slirp4netns (`apt-get install slirp4netns`). It needs /dev/net/tun, which Docker gives with "
    "`--device /dev/net/tun`."
)


class SandboxUnavailableError(UnavailableError):
    """The sandbox cannot start here, so nothing was run."""


def _outside(room: Path, paths: Iterable[Path]) -> list[Path]:
    """Links in the room are the command's own work, so they must never decide what is mounted."""
    room = real_path(room)
    lookup = cache(real_path)
    return [path for path in paths if room not in map(lookup, (path, *path.parents))]


class Sandbox:
    def __init__(self, env: Mapping[str, str], interrupt: threading.Event | None = None) -> None:
        home = self._home = real_path(Path(env.get("HOME") or Path.home()))
        self._env = environment.safe_variables(env, home)
        bwrap = shutil.which("bwrap", path=self._env["PATH"])
        if bwrap is None:
            raise SandboxUnavailableError("The sandbox cannot start: `bwrap` is not on PATH.", _INSTALL)
        self._bwrap, self._slirp = bwrap, shutil.which("slirp4netns", path=self._env["PATH"])
        self._mirrors, self._at_home = find_mirrors(env, home), toolchain_contents(env, home)
        self._system, libraries = mounts.system(), env.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        self._toolchains = Toolchains(home, self._system, [Path(f) for f in libraries if f.startswith("/")])
        self._lasting_view = cache(mounts.view)
        self._interrupt = interrupt
        self._test_itself()

    def run(self, command: Command) -> Completed:
        """With no way out, a command that wants the network is still tried: it may need none."""
        if not command.network:
            return self._run(command, self._interrupt)
        done = self._run_online(command, None if self.network_fault else self._slirp, self._interrupt)
        if self.network_fault and done.ending is Ending.EXITED and not done.ok:
            raise SandboxUnavailableError(f"`setup` {done.how}. {self.network_fault}", CONNECT)
        if done.ending is Ending.EXITED and not done.ok:
            return replace(
                done, cause=self._mirrors.cause_of(f"{done.stdout[-20_000:]}\n{done.stderr[-20_000:]}")
            )
        return done

    @cached_property
    def network_fault(self) -> str:
        """Why `setup` has no way out, if it has none."""
        cause = "`slirp4netns` is not on PATH"
        if self._slirp:
            with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
                command = Command("true", Path(folder), Path(folder), Limits(seconds=30), network=True)
                trial = self._run_online(command, self._slirp, None)
            cause = "" if trial.ok else trial.last_words.rstrip(".") or f"its test {trial.how}"
        return cause and f"The sandbox has no network: {cause}."

    def _test_itself(self) -> None:
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
            room = Path(folder, "room")
            room.mkdir()
            Path(folder, "outside").touch()
            script = ": >inside; test ! -e ../outside; test ! -w /usr/bin; test $PPID = 1"
            trial = self._run(Command(script, room, room, Limits(seconds=30)), None)
        if not trial.ok:
            cause = trial.last_words.rstrip(".") or f"its test of itself {trial.how}"
            raise SandboxUnavailableError(f"The sandbox cannot start: {cause}.", _PERMIT)

    def _run_online(
        self, command: Command, slirp: str | None, interrupt: threading.Event | None
    ) -> Completed:
        with tempfile.NamedTemporaryFile() as resolver:
            resolver.write(network.resolver_settings())
            resolver.flush()
            # The network that bubblewrap shares is the one that the uplink has made.
            online = ("--share-net", "--ro-bind", resolver.name, str(network.RESOLVER))
            return self._run(command, interrupt, network.uplink(slirp, self._mirrors.servers), online)

    def _run(
        self,
        command: Command,
        interrupt: threading.Event | None,
        uplink: Sequence[str] = (),
        online: Sequence[str] = (),
    ) -> Completed:
        room = command.room.absolute()
        file_system = self._file_system(command, room)
        if not os.path.lexists(room / HOME):
            linked = (
                (str(path.relative_to(self._home)), path) for path in list(self._toolchains.through_home)
            )
            files = {**self._at_home.files, **self._mirrors.files}
            create_home(room / HOME, files, [*self._at_home.links.items(), *linked])
        env = {**self._env, **environment.home_at(room / HOME)}
        arguments = [*uplink, self._bwrap, *_ISOLATION, *online, *(_NOT_ROOT if os.geteuid() == 0 else ())]
        if command.network:
            env |= self._mirrors.env
        # As arguments, since LD_PRELOAD in bubblewrap's own environment would run code outside the sandbox.
        for name, value in environment.for_command(env, command).items():
            arguments += ["--setenv", name, value]
        arguments += [*file_system, "--chdir", str(command.cwd.absolute()), "--"]
        arguments += [*shell(HANDSHAKE, os.defpath), "sh", *shell(command.script, os.defpath)]
        return supervise(arguments, {}, Path("/"), command.limits, interrupt, handshake=True)

    def _file_system(self, command: Command, room: Path) -> list[str]:
        homes = [Path(self._env[name]) for name in environment.TOOLCHAIN_HOMES if self._env.get(name)]
        folders = filter(Path.is_absolute, [*command.path, *environment.search_path(self._env), *homes])
        tools = [path for folder in _outside(room, folders) for path in self._toolchains.needs(folder)]
        tools += self._at_home.links.values()
        asked = _outside(room, map(Path.absolute, command.readable))
        if command.network:
            asked += [*mounts.NAME_RESOLUTION, *_outside(room, self._mirrors.readable(self._home))]
        views = [*map(self._lasting_view, dict.fromkeys([*self._system, *tools])), *map(mounts.view, asked)]
        # These files are held in memory, but by no process that the monitor would count.
        scratch = ("--size", str(command.limits.memory_mb * MB // 4), "--tmpfs")
        return [
            *("--proc", "/proc", "--dev", "/dev", *scratch, "/dev/shm", *scratch, "/tmp"),
            *mounts.showing(views, room),
            # Root may change the kernel's settings through /proc without any capability.
            *("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"),
        ]
