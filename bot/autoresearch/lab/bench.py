"""A checkout that is set up once, and can then hold any tree."""

import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from autoresearch.core.errors import UnavailableError
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.redaction import redact
from autoresearch.execution.commands import Completed
from autoresearch.execution.runners import CaseResult
from autoresearch.lab.checkouts import Checkout
from autoresearch.lab.suite import Suite, SuiteRun
from autoresearch.repo.tree import Tree

_GIT = "git -c core.fsmonitor=false -c core.sparseCheckout=false"
_KEEP_SETUP = (
    f"mkdir -p .git/info && {_GIT} -c core.quotePath=false ls-files --others --directory --exclude-standard "
    r"| sed 's/[][*?\\]/\\&/g; s,^,/,' > .git/made && cat .git/made >> .git/info/exclude"
)


def _failure(what: str, done: Completed) -> UnavailableError:
    said = clipped(one_line(redact(done.last_words)), 400)
    return UnavailableError(
        f"{what} {done.how}: {said}", "See that `regression.setup` works in a fresh clone."
    )


class Bench:
    """Each run starts from its tree's own files. What git ignores, such as build output, stays."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._held: Tree | None = None

    def hold(self, tree: Tree) -> None:
        """git runs as the project's commands do, since they could have planted links or settings."""
        steps = []
        if self._held is None:
            if failure := self.checkout.set_up():
                raise _failure("`setup`", failure)
            steps.append(_KEEP_SETUP)
        changed = (self._held or self.checkout.files).blobs.items() ^ tree.blobs.items()
        # Python trusts its bytecode while a file keeps its size and the second of its last change.
        sources = (PurePosixPath(path) for path, _ in changed if path.endswith(".py"))
        caches = sorted({f"./{source.parent}/__pycache__" for source in sources})
        steps += [
            f"{_GIT} read-tree -u --reset --no-recurse-submodules {tree.runnable}",
            f"{_GIT} clean -ffdq",
            shlex.join(["rm", "-rf", *caches]),
        ]
        if not (done := self.checkout.run_within(" && ".join(steps), None)).ok:
            raise _failure("Switching the checkout", done)
        self._held = tree

    def run(self, tree: Tree, script: str, seconds: float | None = None) -> Completed:
        self.hold(tree)
        return self.checkout.run_within(script, seconds)

    def test(
        self, tree: Tree, template: str, cases: Sequence[CaseResult] = (), seconds: float | None = None
    ) -> SuiteRun:
        self.hold(tree)
        return Suite(self.checkout, template, seconds=seconds).run(cases)
