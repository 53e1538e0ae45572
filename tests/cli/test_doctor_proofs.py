"""What the doctor says of proofs."""

import os

import pytest

from autoresearch.cli.doctor_proofs import check_proofs
from autoresearch.repo.user_repository import UserRepository
from autoresearch.repo.worktree import snapshot
from autoresearch.sandbox.bubblewrap import Sandbox
from tests.support.calculator import CALCULATOR, SETTINGS
from tests.support.editors import needs_sandbox


@pytest.fixture
def check(repo):
    def run(settings, path=None):
        repo.write({**CALCULATOR, ".github/autoresearch.yml": f"prove: true\n{settings}"})
        env = {**os.environ, "PATH": path or os.environ["PATH"]}
        with UserRepository.containing(repo.folder) as git:
            health, found, _ = check_proofs(snapshot(git), env, lambda: Sandbox(env))
        return f"{health} {found}"

    return run


@needs_sandbox
def test_an_ordinary_project_can_be_put_to_a_test(check):
    assert check(SETTINGS).startswith("ok A proof could run here, for Python")


@needs_sandbox
def test_a_command_that_runs_everything_is_slow(check):
    assert check("regression: {test: make check}").startswith("warn A proof would be slow")


def test_it_needs_the_sandbox(check, tmp_path):
    assert "it needs the sandbox" in check(SETTINGS, str(tmp_path))


@needs_sandbox
def test_a_toolchain_that_starts_only_outside_the_sandbox_is_named(check, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "licence").touch()
    for name in ("python", "python3"):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\ncat {tmp_path}/licence\n")
        (tmp_path / "bin" / name).chmod(0o755)
    said = check(SETTINGS, f"{tmp_path}/bin:{os.environ['PATH']}")
    assert said.startswith("warn Findings cannot be tested here (`prove`, `debug`): in the sandbox, `python3")
