import pytest

from autoresearch.repo.changes import read_files
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git
from autoresearch.repo.symbols.index import SymbolIndex
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import empty_tree, snapshot
from autoresearch.review.scanners.scanning import scan


@pytest.fixture
def scanned(repo):
    """Commits the files, if any, and scans the work tree against main."""

    def run(files=None, scope=(), interrupt=None):
        if files:
            repo.commit(files)
        with Git(repo.folder) as git:
            base = Tree(git, empty_tree(git) if scope else repo.git("merge-base", "main", "HEAD"))
            head, rules = snapshot(git), Tree(git, "main")
            settings = read_settings(rules, "on main")
            changed = read_files(base, head, rules, settings.paths, scope)
            change = Change(base.oid, repo.head, changed, scope=scope)
            return scan(ReviewTarget(change, base, head, rules, settings, SymbolIndex(None)), interrupt)

    return run
