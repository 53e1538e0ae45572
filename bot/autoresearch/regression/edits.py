"""What a change does to the tests' own files. This is the evidence that a test was removed on purpose."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import PurePosixPath

from autoresearch.ecosystems.registry import TEST_MODULE, ecosystem_of, is_test_file
from autoresearch.ecosystems.results import CaseResult
from autoresearch.regression.definitions import TestSources
from autoresearch.repo.changes import renames
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import Tree

_COMMENT = re.compile(r"^[ \t]*+(?:#(?!\[)|//(?!go:build)).*", re.MULTILINE)
_DISABLES = re.compile(
    r"skip|\bmark\.|\bx(?:it|describe|test)\(|go:build|#!?\[(?:cfg|ignore)|@Disabled|@Ignore|__test__",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r">>> |//[/!] ?```")


def _mentions(name: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text)) if name in text else 0


class TestEdits:
    def __init__(self, base: Tree, head: Tree) -> None:
        self.base, self.head = TestSources(base), TestSources(head)
        self.edited = {path for path, blob in base.blobs.items() if head.blobs.get(path) != blob}
        """Files of the base that the change edits, moves or deletes."""
        self.added = head.blobs.keys() - base.blobs.keys()
        self._both, self.is_gone = cache(self._read_both), cache(self._is_gone)

    @cached_property
    def _renames(self) -> dict[str, str]:
        return renames(self.base.tree, self.head.tree) if self.added and self.edited else {}

    def moved(self, path: str) -> str:
        """Where the file is on the change."""
        return path if path in self.head.tree.blobs else self._renames.get(path, path)

    def _read_both(self, path: str) -> tuple[str, str]:
        return _COMMENT.sub("", self.base.tree.text(path)), _COMMENT.sub(
            "", self.head.tree.text(self.moved(path))
        )

    def edited_files_of(self, test: CaseResult) -> list[str]:
        return [path for path in self.base.files_of(test) if path in self.edited] if self.edited else []

    def lost_a_mention(self, name: str, paths: Iterable[str]) -> bool:
        return any(_mentions(name, new) < _mentions(name, old) for old, new in map(self._both, paths))

    def _lost_from(self, path: str, test: CaseResult) -> bool:
        if self.moved(path) not in self.head.tree.blobs:
            return True
        (old, new), name = self._both(path), self.base.name_in(path, test)
        if any(
            group in old and not _mentions(group, new) for group in test.names[:-1] if _mentions(group, old)
        ):
            return True
        if not name:
            fewer_examples = len(_EXAMPLE.findall(self.head.tree.text(self.moved(path)))) < len(
                _EXAMPLE.findall(self.base.tree.text(path))
            )
            return fewer_examples or any(self.lost_a_mention(own, [path]) for own in test.names[-1:])
        before, after = self.base.read(path), self.head.read(self.moved(path))
        # A syntax error hides definitions from us, as it does from the runner.
        hidden = after.malformed and not self.lost_a_mention(name.rpartition(" ")[2], [path])
        return len(after.by_name.get(name, ())) < len(before.by_name[name]) and not hidden

    def _is_gone(self, test: CaseResult) -> bool:
        """Whether its definition is no longer where it was."""
        if any(self._lost_from(path, test) for path in self.edited_files_of(test)):
            return True
        if not (test.names and self.edited) or self.base.definitions_of(test):
            return False
        # It is inherited from another file, or we do not know its file.
        known = bool(self.base.files_of(test))
        return self.lost_a_mention(test.names[-1], (p for p in self.edited if is_test_file(p) or not known))

    def has_left(self, test: CaseResult) -> bool:
        """Whether a test with another id may be this one."""
        files = self.base.files_of(test)
        return not files or any(self.moved(path) != path for path in files) or self.is_gone(test)

    @cached_property
    def _bodies_lost(self) -> Counter[tuple[str, ...]]:
        def bodies(sources: TestSources, paths: Collection[str]) -> Counter[tuple[str, ...]]:
            return Counter(
                each.body for path in paths if is_source(path) for each in sources.read(path).definitions
            )

        return bodies(self.base, self.edited) - bodies(self.head, self.edited | self.added)

    def is_deleted(self, test: CaseResult) -> bool:
        """Not if its body lives on, under a name or in a file that the runner passes over."""
        definitions = self.base.definitions_of(test) if self.is_gone(test) else None
        return definitions is not None and (
            not definitions or any(d.body in self._bodies_lost for d in definitions)
        )

    def is_rewritten(self, test: CaseResult) -> bool:
        """Whether its own definition differs."""
        names = ((path, self.base.name_in(path, test)) for path in self.edited_files_of(test))
        return any(
            self.base.read(path).by_name[name] != self.head.read(self.moved(path)).by_name.get(name)
            for path, name in names
            if name
        )

    def is_turned_off(self, test: CaseResult) -> bool:
        """By an edit to its definition, or to its class or file as a whole. A fixture is neither."""

        def switches(sources: TestSources, path: str, whole: bool) -> int:
            return len(_DISABLES.findall(sources.tree.text(path) if whole else sources.read(path).rest))

        for path in self.edited_files_of(test):
            whole = not self.base.name_in(path, test)
            if self.moved(path) != path or switches(self.head, path, whole) > switches(
                self.base, path, whole
            ):
                return True
        return self.is_rewritten(test) or self.is_gone(test)

    def deletes_file_named_in(self, text: str) -> bool:
        deleted = (PurePosixPath(path) for path in self.edited if path not in self.head.tree.blobs)
        return any(_mentions(str(path), text) or _mentions(path.stem, text) for path in deleted)

    @cached_property
    def support(self) -> list[str]:
        """The edited or added files that tests use, and that hold none: helpers, fixtures and data."""
        return [
            path for path in self.edited | self.added if is_test_file(path) and not TEST_MODULE.search(path)
        ]

    def old_versions(self, tests: Iterable[CaseResult]) -> dict[str, str]:
        """For each edited file that has tests or serves them, the blob that gives them back."""
        base, holders = (
            self.base.tree,
            {t.file for t in tests if t.file in self.edited and self.base.definitions_of(t)},
        )
        blobs = {}
        for path in self.edited:
            language = ecosystem_of(path)
            start = (
                re.search(language.inline_tests, base.text(path)) if language and path in holders else None
            )
            if is_test_file(path) or (path in holders and not start):
                blobs[path] = base.blobs[path]
            elif (
                start
                and (new := self.head.tree.text(path))
                and not new.endswith(old := start.string[start.start() :])
            ):
                blobs[path] = base.git.store_blob((start.re.split(new, 1)[0] + old).encode())
        return blobs

    def with_old_tests(self, blobs: dict[str, str]) -> Tree:
        """The change's code, with the base's tests."""
        head = self.head.tree
        before, after = (
            {posixpath.dirname(path) for path in tree.blobs if ecosystem_of(path) and not is_test_file(path)}
            for tree in (self.base.tree, head)
        )
        # Tests that lie beside their code follow it when its folder is moved.
        gone = before - after
        blobs = {self.moved(p) if posixpath.dirname(p) in gone else p: blob for p, blob in blobs.items()}
        return head.at(tree_with(head.git, head.oid, blobs, list(filter(is_test_file, self.added))))
