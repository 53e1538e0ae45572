import pytest

from autoresearch.commands.debug.arguments import DebugArguments
from autoresearch.commands.review.local import work_tree_target
from autoresearch.commands.runner import run_command
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git
from autoresearch.repo.targets import read_target, symbol_index
from autoresearch.repo.tree import Tree
from tests.support.clients import clients
from tests.support.debuggers import ScriptedDebuggers


@pytest.fixture
def script(model):
    model.script = ScriptedDebuggers()
    return model.script


@pytest.fixture
def debug(repo, script, tmp_path):
    """On the change from `main`, if there is one."""

    def run(*lines, handoff=None, **changes):
        base = repo.git("rev-parse", "main")
        with Git(repo.folder) as git:
            if base == repo.head:
                target = work_tree_target(git, None)
            else:
                about, trees = Change(base, repo.head, ()), (Tree(git, repo.head), Tree(git, base))
                target = read_target(about, *trees, symbol_index(None))
            return run_command(
                DebugArguments.parse({}, lines), target, *clients(tmp_path, **changes), handoff=handoff
            ).output

    return run
