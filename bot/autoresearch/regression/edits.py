"""What a change does to the tests' own files. This is the evidence that a test was removed on purpose."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from operator import gt
from pathlib import PurePosixPath

from autoresearch.ecosystems.cmake_lists import LISTS, commands_in
from autoresearch.ecosystems.interface import TEST_FOLDER
from autoresearch.ecosystems.registry import TEST_MODULE, ecosystem_of, is_test_file
from autoresearch.ecosystems.results import CaseResult
from autoresearch.regression.sources import TestSources
from autoresearch.repo.changes import renames
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import Tree

_COMMENT = re.compile(r"^[ \t]*+(?:#(?!\[)|//(?!go:build)).*", re.MULTILINE)
_DISABLES = re.compile(
    r"skip|\bmark\.|\bx(?:it|describe|context|test)[( ]|go:build|#!?\[(?:cfg|ignore)|@Disabled|@Ignore"
    r"|__test__|```.{0,9}ignore",
    re.IGNORECASE,
)
_SKIPS = re.compile(r"\bskip|xfail|\bx(?:it|describe|test)\(|#\[ignore|@Disabled|@Ignore", re.IGNORECASE)
_EXAMPLE = re.compile(r">>> |```(?:rust)?,?(?:no_run|should_panic)?$", re.MULTILINE)
_DEFINED_AND_CALLED = 2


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

    def _lines(self, path: str) -> tuple[Counter[str], Counter[str]]:
        """Those that the change takes out of the file, and those that it puts in."""
        old, new = (Counter(filter(None, map(str.strip, text.split("\n")))) for text in self._both(path))
        return old - new, new - old

    def _read_both(self, path: str) -> tuple[str, str]:
        return _COMMENT.sub("", self.base.tree.text(path)), _COMMENT.sub(
            "", self.head.tree.text(self.moved(path))
        )

    def edited_files_of(self, test: CaseResult) -> list[str]:
        return [path for path in self.base.files_of(test) if path in self.edited] if self.edited else []

    @cached_property
    def _touches_tests(self) -> bool:
        return any(map(self.serves_tests, self.edited | self.added))

    def may_add(self, test: CaseResult) -> bool:
        """Whether a test of the change can be new: its file is touched or, if that is unknown, any."""
        files = self.head.files_of(test)
        return (
            any(path in self.edited or path in self.added for path in files) if files else self._touches_tests
        )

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
        before = Counter(
            d.body for path in self.edited if is_source(path) for d in self.base.read(path).definitions
        )
        # One that has become a helper, which other tests call, is no test any more.
        return before - Counter(
            each.body
            for path in filter(is_source, self.edited | self.added)
            for each in self.head.read(path).definitions
            if not each.name.isidentifier()
            or self.head.tree.text(path).count(f"{each.name}(") < _DEFINED_AND_CALLED
        )

    def is_deleted(self, test: CaseResult) -> bool:
        """Not if its body lives on, under a name or in a file that the runner passes over."""
        if not self.is_gone(test):
            return False
        names = [self.base.name_in(path, test) for path in self.base.files_of(test)]
        is_inherited = test.file.endswith(".py") and len(test.names) > 1 and names == [test.names[-1]]
        definitions = self.base.definitions_of(test)
        return is_inherited or not definitions or any(each.body in self._bodies_lost for each in definitions)

    def is_rewritten(self, test: CaseResult) -> bool:
        """Whether its own definition differs."""
        names = ((path, self.base.name_in(path, test)) for path in self.edited_files_of(test))
        return any(
            self.base.read(path).by_name[name] != self.head.read(self.moved(path)).by_name.get(name)
            for path, name in names
            if name
        )

    def gains_a_switch(self, test: CaseResult) -> bool:
        """Whether a skip or a mark is added to its definition, or to its class or file as a whole."""

        def switches(sources: TestSources, path: str, name: str) -> list[int]:
            file = sources.read(path)
            own = " ".join(each.text for each in file.by_name.get(name, ()))
            return [
                len(_DISABLES.findall(text)) for text in (own, file.rest if name else sources.tree.text(path))
            ]

        for path in self.edited_files_of(test):
            name = self.base.name_in(path, test)
            if any(map(gt, switches(self.head, self.moved(path), name), switches(self.base, path, name))):
                return True
        return self._is_disabled_in_cmake(test)

    def is_turned_off(self, test: CaseResult) -> bool:
        """By an edit to its definition, or to its class or file as a whole. A fixture is neither."""
        is_moved = any(self.moved(path) != path for path in self.edited_files_of(test))
        return is_moved or self.gains_a_switch(test) or self.is_rewritten(test) or self.is_gone(test)

    def _is_disabled_in_cmake(self, test: CaseResult) -> bool:
        """CTest's tests are defined in the build's lists."""

        def disabled(text: str) -> bool:
            properties = (words for name, words in commands_in(text) if name == "set_tests_properties")
            return any({test.id, "DISABLED"} <= {*words} for words in properties)

        texts = (self._both(path) for path in self.edited if posixpath.basename(path) == LISTS)
        return any(disabled(new) and not disabled(old) for old, new in texts)

    def deletes_file_named_in(self, text: str, stems: Collection[str] = ()) -> bool:
        """By its whole name in the text, or by its stem among `stems`. Moving a file does not delete it."""
        deleted = (
            PurePosixPath(path) for path in self.edited if self.moved(path) not in self.head.tree.blobs
        )
        return any(
            _mentions(str(path), text) or (path.suffix and _mentions(path.name, text)) or path.stem in stems
            for path in deleted
        )

    @cached_property
    def words_taken_out(self) -> set[str]:
        """Those on the lines that the change deletes or rewrites."""
        return {
            word for path in self.edited for line in self._lines(path)[0] for word in re.findall(r"\w+", line)
        }

    @cached_property
    def _shortened_data(self) -> list[str]:
        """Each as a test would name it. A module with no functions is data too."""
        names = []
        for path in self.edited:
            old, new = self._both(path)
            if 0 < len(new) < len(old) and not self.base.read(path).definitions:
                names.append(PurePosixPath(path).stem if is_source(path) else PurePosixPath(path).name)
        return names

    def shortens_data_of(self, test: CaseResult) -> bool:
        """Whether the change shortens a file of data that the test's own file names."""
        texts = [self.base.tree.text(path) for path in self.base.files_of(test)]
        return any(_mentions(name, text) for name in self._shortened_data for text in texts)

    @cached_property
    def _test_folders(self) -> set[PurePosixPath]:
        return {
            folder
            for path in (*self.base.modules, *self.head.modules)
            for folder in PurePosixPath(path).parents
        }

    def serves_tests(self, path: str) -> bool:
        """Code in a folder such as `spec/` is the product's own, unless there are tests in that folder."""
        folder = TEST_FOLDER.search(path)
        if folder and is_source(path) and not is_test_file(posixpath.basename(path)):
            return PurePosixPath(path[: folder.end()]) in self._test_folders
        return is_test_file(path)

    @cached_property
    def support(self) -> list[str]:
        """The edited or added files that tests use, and that hold none: helpers, fixtures and data."""
        return [
            path
            for path in self.edited | self.added
            if self.serves_tests(path) and not TEST_MODULE.search(path)
        ]

    @cached_property
    def adds_to_a_helper(self) -> bool:
        return any(self._lines(path)[1] for path in self.support if is_source(path))

    @cached_property
    def adds_a_skip(self) -> bool:
        texts = (self._both(path) for path in self.edited if self.serves_tests(path))
        return any(len(_SKIPS.findall(new)) > len(_SKIPS.findall(old)) for old, new in texts)

    def old_versions(self, tests: Iterable[CaseResult]) -> dict[str, str]:
        """For each edited file that has tests or serves them, the blob that gives them back."""
        base, blobs = self.base.tree, {}
        holders = {test.file: test for test in tests if test.file in self.edited}
        for path in self.edited:
            language, new = ecosystem_of(path), self.head.tree.text(path) if path in holders else ""
            is_inline = language and language.inline_tests
            if self.serves_tests(path) or (
                path in holders and self.base.definitions_of(holders[path]) and not is_inline
            ):
                blobs[path] = base.blobs[path]
            elif language and new and (mixed := language.with_old_tests(base.text(path), new)) != new:
                blobs[path] = base.git.store_blob(mixed.encode())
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
        return head.at(tree_with(head.git, head.oid, blobs, list(filter(self.serves_tests, self.added))))
