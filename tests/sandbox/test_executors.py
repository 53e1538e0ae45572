"""What both executors promise."""

import os
import shutil
import subprocess
import sys
import threading
import uuid
from pathlib import Path

import psutil
import pytest

from autoresearch.sandbox.bubblewrap import Sandbox
from autoresearch.sandbox.commands import Command, Ending, Limits
from autoresearch.sandbox.executors import Unconfined
from tests.support.waiting import eventually

ENV = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath])}
BWRAP = shutil.which("bwrap")
if BWRAP:
    ENV["PATH"] += os.pathsep + str(Path(BWRAP).parent)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can find every daemon.")


@pytest.fixture(
    scope="module",
    params=[
        Unconfined,
        pytest.param(Sandbox, marks=pytest.mark.skipif(not BWRAP, reason="bubblewrap is not installed.")),
    ],
)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def executor(kind):
    return kind(ENV)


@pytest.fixture
def run(executor, tmp_path):
    return lambda script, **more: executor.run(Command(script, tmp_path, tmp_path, **more))


class Daemon:
    """A process that leaves its parent, its session and its environment behind."""

    def __init__(self):
        self._duration = f"20.{uuid.uuid4().int}"
        self.script = (
            f"(env -i setsid sh -c ': >started; exec sleep {self._duration}' &)\n"
            "until [ -e started ]; do sleep 0.01; done\n"
        )

    def is_alive(self):
        commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
        return any(self._duration in word for words in commands for word in words)


def holding(megabytes, seconds):
    return f"python -S -c 'import time; held = b\"x\" * ({megabytes} << 20); time.sleep({seconds})'"


def test_reports_output_and_status(run):
    done = run(r"cat; printf 'out\377'; echo err >&2; exit 3")
    assert (done.ending, done.status, done.stdout, done.stderr) == (Ending.EXITED, 3, "out\ufffd", "err\n")


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("false\necho later", 1),
        ("false | cat", 1),
        ("kill -TERM $$", 143),
        ("yes | head -c 0", 141),
        (": >&3", 1),
        ("nul\0byte", 127),
    ],
)
def test_failures_are_not_lost(run, script, status):
    done = run(script)
    assert (done.ending, done.status, done.stdout) == (Ending.EXITED, status, "")


def test_a_missing_folder_fails_the_command(executor, tmp_path):
    done = executor.run(Command("true", tmp_path / "gone", tmp_path))
    assert not done.ok
    assert "gone" in done.stderr


def test_the_command_adds_variables_and_programs(run, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/ls").write_text('#!/bin/sh\necho "$GREETING"\n')
    (tmp_path / "bin/ls").chmod(0o755)
    assert run("ls", env={"GREETING": "hello"}, path=(tmp_path / "bin",)).stdout == "hello\n"


def test_measures_time_and_a_short_spike(run):
    assert run("sleep 0.05").seconds >= 0.05
    assert run(holding(40, 0)).peak_mb >= 40 > run("true").peak_mb


@pytest.mark.parametrize(
    ("script", "limits", "ending"),
    [
        ("true", Limits(), Ending.EXITED),
        ("trap '' TERM; exec >&- 2>&-; sleep 20", Limits(seconds=0.4), Ending.TIMED_OUT),
        ("yes >&2 & yes", Limits(seconds=10, output_bytes=1000), Ending.TOO_MUCH_OUTPUT),
        (
            "for i in {1..12}; do (sleep 20 &); done; sleep 20",
            Limits(10, processes=10),
            Ending.TOO_MANY_PROCESSES,
        ),
        (f"{holding(40, 20)} & {holding(40, 20)}", Limits(10, memory_mb=70), Ending.OUT_OF_MEMORY),
    ],
    ids=["exit", "time", "output", "processes", "memory"],
)
def test_every_ending_ends_the_whole_tree(run, script, limits, ending):
    daemon = Daemon()
    done = run(daemon.script + script, limits=limits)
    assert done.ending is ending
    assert len(done.stdout + done.stderr) <= limits.output_bytes
    assert not daemon.is_alive()


def test_a_limit_holds_for_a_command_that_exits_at_once(run):
    assert run("printf 12345", limits=Limits(output_bytes=5)).ok
    assert run("printf 123456", limits=Limits(output_bytes=5)).ending is Ending.TOO_MUCH_OUTPUT
    assert run(holding(40, 0), limits=Limits(memory_mb=30)).ending is Ending.OUT_OF_MEMORY


def test_memory_that_forked_workers_share_counts_once(run):
    workers = "import os, time; held = b'x' * (30 << 20); os.fork(); os.fork(); time.sleep(0.25)"
    assert run(f'python -S -c "{workers}"', limits=Limits(memory_mb=90)).ok


def test_an_interrupt_ends_the_tree_and_starts_nothing_more(kind, tmp_path):
    interrupt, daemon = threading.Event(), Daemon()
    executor = kind(ENV, interrupt)
    threading.Thread(
        target=lambda: (eventually((tmp_path / "started").exists), interrupt.set()), daemon=True
    ).start()
    assert executor.run(Command(daemon.script + "sleep 20", tmp_path, tmp_path)).ending is Ending.INTERRUPTED
    assert not daemon.is_alive()
    assert executor.run(Command(": >late", tmp_path, tmp_path)).ending is Ending.INTERRUPTED
    assert not (tmp_path / "late").exists()


def test_the_tree_dies_when_we_are_killed(kind, tmp_path):
    daemon = Daemon()
    program = (
        f"import os, pathlib; from {kind.__module__} import Command, {kind.__name__} as Kind\n"
        "Kind(os.environ).run(Command(os.environ['SCRIPT'], pathlib.Path.cwd(), pathlib.Path.cwd()))"
    )
    env = {**ENV, "SCRIPT": daemon.script + "sleep 20"}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, env=env) as gate:
        eventually((tmp_path / "started").exists)
        assert daemon.is_alive()
        gate.kill()
    eventually(lambda: not daemon.is_alive(), seconds=10)


def test_without_bash_sh_runs_the_script(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "defpath", str(tmp_path))
    done = Unconfined({"PATH": str(tmp_path)}).run(Command("echo $0; false; echo later", tmp_path, tmp_path))
    assert (done.status, done.stdout) == (1, "/bin/sh\n")


def test_unconfined_commands_get_all_but_our_secrets_and_shared_state(tmp_path):
    withheld = """ANTHROPIC_API_KEY GITHUB_TOKEN GH_TOKEN AUTORESEARCH_PRIVATE_KEY INPUT_KEY ACTIONS_RUNTIME_TOKEN
        ACTIONS_ID_TOKEN_REQUEST_URL GITHUB_OUTPUT GITHUB_ENV GITHUB_PATH GIT_DIR CARGO_TARGET_DIR"""
    env = {**ENV, **dict.fromkeys(withheld.split(), "withheld"), "DATABASE_URL": "kept", "GITHUB_SHA": "kept"}
    shown = Unconfined(env).run(Command("env", tmp_path, tmp_path)).stdout
    assert "=withheld" not in shown
    assert shown.count("=kept") == 2
