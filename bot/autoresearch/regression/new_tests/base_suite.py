"""The base's test command, on the base's checkout with other test files laid over it."""

from collections.abc import Sequence

from autoresearch.ecosystems.results import CaseResult
from autoresearch.regression.comparison import SuiteDiff
from autoresearch.repo.tree import Tree
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.scripts import timeout_for
from autoresearch.workspace.suite import Suite

_LFS_POINTER = b"version https://git-lfs"


def _needs_fetching(base: Tree, tree: Tree) -> bool:
    """Submodules and LFS files come only with a new checkout."""
    paths = tree.differences(base)
    if ".gitmodules" in tree.blobs and any(p not in tree.blobs and p not in base.blobs for p in paths):
        return True
    has_attributes = any(path.endswith(".gitattributes") for path in tree.blobs)
    return has_attributes and any(
        tree.git.blob(tree.blobs[path], 1024).data.startswith(_LFS_POINTER)
        for path in paths & tree.blobs.keys()
    )


class BaseSuite(Suite):
    """What `setup` has installed and built is the base's, so nothing of the change's code can be reached."""

    def __init__(self, diff: SuiteDiff, tree: Tree, *, afresh: bool) -> None:
        """With `afresh` it has a checkout of its own, for a `setup` that builds or copies the tests."""
        base, template = diff.base_suite.checkout, diff.base_suite.template
        if afresh or _needs_fetching(base.files, tree):
            base = Checkout(base.workspace, "the base with the new tests", base.commit, tree, base.plan)
        first = [] if base.files is tree else base.steps_to_lay_over(tree)
        super().__init__(base, template, diff.base, timeout_for(diff.run.seconds), first)
        self._on_change = Suite(diff.candidate.checkout, template)

    def narrowed(self, cases: Sequence[CaseResult]) -> str | None:
        """The new files are not here until the run starts."""
        return self._on_change.narrowed(cases)
