"""Tells a test that was deleted from one that is still there and was not run."""

import re
from functools import cached_property

from autoresearch.commands.regression.suite import SuiteRun
from autoresearch.execution.runners import CaseResult, is_test_file
from autoresearch.repo.tree import Tree


def _occurrences(name: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text)) if name in text else 0


class Removals:
    def __init__(self, base: Tree, head: Tree) -> None:
        self._base = base
        self._head = head
        self._texts: dict[str, tuple[str, str]] = {}

    @cached_property
    def edited(self) -> list[str]:
        """Files of the base that the change edits, moves or deletes."""
        return [path for path, blob in self._base.blobs.items() if self._head.blobs.get(path) != blob]

    @property
    def old_test_files(self) -> dict[str, str]:
        """The blobs that the edited test files had on the base."""
        return {path: self._base.blobs[path] for path in self.edited if is_test_file(path)}

    def _both(self, path: str) -> tuple[str, str]:
        if path not in self._texts:
            old, new = (tree.document(path) for tree in (self._base, self._head))
            self._texts[path] = (old.text if old else "", new.text if new else "")
        return self._texts[path]

    def _lost_a_mention(self, path: str, name: str) -> bool:
        old, new = self._both(path)
        return _occurrences(name, new) < _occurrences(name, old)

    def explain(self, test: CaseResult, run: SuiteRun, families: set[str]) -> bool:
        """Whether the change explains the test having no result in `run`, which ran these `families`."""
        if test.family in families and not run.broken:
            return True
        if test.file in self.edited:
            # A name that is not in the source was computed, and an edit may have changed it.
            computed = not (test.names and test.names[-1] in self._both(test.file)[0])
            deleted = test.file not in self._head.blobs
            if deleted or any(self._lost_a_mention(test.file, name) for name in test.names):
                return True
            if computed and not (run.broken or run.errors):
                return True
        elsewhere = (path for path in self.edited if is_test_file(path) or not test.file)
        return bool(test.names) and any(self._lost_a_mention(path, test.names[-1]) for path in elsewhere)
