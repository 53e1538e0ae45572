import os
from dataclasses import replace

import pytest

from autoresearch.commands.debug.arguments import DebugArguments
from autoresearch.core.changes import Change
from autoresearch.flows.errands import run_errand, work_tree_subject
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.flows.subjects import read_subject
from autoresearch.model.access import Access
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from tests.support.debuggers import ScriptedDebuggers


@pytest.fixture
def script(model):
    model.script = ScriptedDebuggers()
    return model.script


@pytest.fixture
def debug(repo, script, tmp_path):
    """On the change from `main`, if there is one."""
    usual = Runtime(Access.from_environment(os.environ), tmp_path / "cache", lambda _: None, env=os.environ)

    def run(*lines, handoff=None, **changes):
        runtime, base = replace(usual, **changes), repo.git("rev-parse", "main")
        with Git(repo.folder) as git:
            if base == repo.head:
                subject = work_tree_subject(git, runtime)
            else:
                about, trees = Change(base, repo.head, ()), (Tree(git, repo.head), Tree(git, base))
                subject = read_subject(about, *trees, "", runtime, Options())
            return run_errand(DebugArguments.parse({}, lines), subject, runtime, handoff=handoff).product

    return run
