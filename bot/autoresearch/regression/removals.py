"""What a change does to the tests' own files: it deletes tests, or edits what they expect."""

import re
from functools import cached_property

from autoresearch.domain.stability import ChangedTest, TestChange
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.progress import say
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.search import lines_with
from autoresearch.repo.tree import Document, Tree
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.suite import Suite, SuiteRun, changed_test

_COMMENT = re.compile(r"^[ \t]*+(?:#(?!\[)|//(?!go:build)).*", re.MULTILINE)
_DISABLES = re.compile(
    r"skip|\bmark\.|\bx(?:it|describe|test)\(|go:build|#\[(?:cfg|ignore)|/\*", re.IGNORECASE
)


def _uncommented(document: Document | None) -> str:
    return _COMMENT.sub("", document.text) if document else ""


def _occurrences(name: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text)) if name in text else 0


class Removals:
    """Tells a test that was deleted from one that is still there and was not run."""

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
            self._texts[path] = (_uncommented(old), _uncommented(new))
        return self._texts[path]

    def _lost_a_mention(self, path: str, name: str) -> bool:
        old, new = self._both(path)
        return _occurrences(name, new) < _occurrences(name, old)

    def explain(self, test: CaseResult, run: SuiteRun, families: set[str]) -> bool:
        """Whether the change explains the test having no result in `run`, which ran these `families`."""
        whole = not (run.broken or run.errors)
        if test.file and test.file not in self._head.blobs:
            return True
        if any(error.file == test.file for error in run.errors if error.file):
            return False
        if (test.family in families and not run.broken) or run.outcome(test.file) is CaseOutcome.SKIP:
            return True
        if not test.names:
            return False
        old, new = self._both(test.file)
        if any(self._lost_a_mention(test.file, name) for name in test.names):
            return True
        if test.names[-1] in old:
            return whole and len(_DISABLES.findall(new)) > len(_DISABLES.findall(old))
        # It is inherited, or its file is unknown, or its name is computed from something that changed.
        elsewhere = (path for path in self.edited if is_test_file(path) or not test.file)
        if any(self._lost_a_mention(path, test.names[-1]) for path in elsewhere):
            return True
        has_a_cause = old != new or any(
            path not in self._head.blobs or is_test_file(path) for path in self.edited
        )
        return (
            whole
            and has_a_cause
            and not lines_with(
                self._base, test.names[-1].split("\n")[0].replace("\0", ""), whole_word=False, limit=1
            )
        )


def changed_behaviour(
    commit: str, candidate: Suite, removals: Removals, passing: list[CaseResult]
) -> list[ChangedTest]:
    """Those of the tests `passing` on the base whose old version fails twice. It only ever warns."""
    workspace, head, edited = candidate.checkout.workspace, candidate.checkout.files, removals.old_test_files
    if not (edited and passing):
        return []
    say("Running the base's version of the edited tests on the change")
    mixed = head.at(tree_with(head.git, head.oid, edited))
    suite = candidate.on(Checkout(workspace, "the old tests", commit, mixed))
    in_edited = [case for case in passing if case.file in edited]
    # An edited fixture or helper can bear on any test.
    only_those = {case.file for case in in_edited} == edited.keys()
    failing = in_edited if only_those else passing
    for attempt in range(2):
        try:
            run = suite.run(failing if only_those or attempt else ())
        except StoppedError:
            return []
        if not (failing := [case for case in failing if not run.passed(case.id)]):
            return []
    evidence = "the base's version of it fails on the change"
    return [
        changed_test(run.why_not(case), TestChange.CHANGED_BEHAVIOUR, evidence=evidence) for case in failing
    ]
