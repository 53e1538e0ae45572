"""A tree's test files, and which of them holds each test."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath

from autoresearch.ecosystems.javascript import JAVASCRIPT
from autoresearch.ecosystems.project import own_paths
from autoresearch.ecosystems.registry import OTHER_TEST, TEST_MODULE, ecosystem_of
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.definitions import ESCAPE, TestDefinition, TestFile, read_test_file, words_of
from autoresearch.repo.tree import Tree
from autoresearch.workspace.suite import WHOLE, SuiteRun

_TITLE = re.compile(
    r"""\b[xf]?(?:test|it|specify|describe|suite|context)(?:\.\w+)*+[( ]\s*+(["'`])(.+?)(?<!\\)\1"""
)

_DECLARATION = re.compile(
    r"^[ \t]*+(?:async )?def test|^func (?:Test|Example|Fuzz)(?!Main)|#\[(?:\w+::)?\w*test\b|@Test\b"
    r"""|(?<![\w.])(?:test|it|specify)(?:\.\w+)*+(?:\(| ["'])""",
    re.MULTILINE,
)

_BEFORE_A_BLANK = re.compile(r"((?:[^$% ]++ )++)[^$% ]*+[$%]")

_FIXTURES = re.compile(r"(?:^|/)(?:__)?fixtures(?:__)?/")


def _endings(test: CaseResult) -> Iterator[str]:
    """Longest first. Runners put groups before a test's own name, and some put arguments after it."""
    words = words_of(*test.names)
    yield from (" ".join(words[start:]) for start in range(len(words)))
    if test.names and (method := re.match(r"(\w+)[(\[]", test.names[-1])):
        yield method[1]


def _starts(*names: str) -> list[str]:
    """Shortest first."""
    words = words_of(*names)
    return [" ".join(words[:end]) for end in range(1, len(words))]


class TestSources:
    """A tree's test files. Each is read only if a question needs it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.read, self._search = cache(self._read), cache(self._by_name)

    def _read(self, path: str) -> TestFile:
        return read_test_file(path, self.tree.text(path))

    @cached_property
    def modules(self) -> list[str]:
        """The files that are named as tests."""
        return sorted(
            path
            for path in own_paths(self.tree.blobs)
            if TEST_MODULE.search(path) or OTHER_TEST.search(path) or posixpath.basename(path) == "tests.py"
            if not _FIXTURES.search(path)
        )

    @cached_property
    def with_inline_tests(self) -> list[str]:
        """The source files that end with their own tests."""
        paths = ((path, ecosystem_of(path)) for path in sorted(own_paths(self.tree.blobs)))
        return [
            p
            for p, language in paths
            if language and language.inline_tests and re.search(language.inline_tests, self.tree.text(p))
        ]

    def declared_in(self, path: str) -> int:
        """About how many tests the file has."""
        return len(_DECLARATION.findall(self.tree.text(path)))

    def files_behind(self, failure: CaseResult) -> list[str]:
        """The test files that a failure to load is about. Go builds those of a folder together."""
        if not failure.file.endswith(".go"):
            return self.files_of(failure)
        # Its error names the package by its import path, and may lie in a package that this one imports.
        package = f"/{failure.id.partition('::')[0]}"
        folders = {
            folder for path in self.modules if package.endswith(f"/{(folder := posixpath.dirname(path))}")
        }
        folder = max(folders, key=len, default=posixpath.dirname(failure.file))
        return [path for path in self.modules if path.endswith(".go") and posixpath.dirname(path) == folder]

    @cached_property
    def _by_title(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.modules:
            titles = {
                " ".join(words_of(ESCAPE.sub(r"\1", t))) for _, t in _TITLE.findall(self.tree.text(path))
            }
            # Of a computed title only the words before the first blank are known.
            starts = {f"{found[1].strip()}…" for title in titles if (found := _BEFORE_A_BLANK.match(title))}
            for key in (*titles, *starts, f"{PurePosixPath(path).stem}::"):
                index[key].append(path)
        return index

    def files_of(self, test: CaseResult) -> list[str]:
        """Where the runner does not say, those that spell out most of its name."""
        if test.file or not test.names:
            return [test.file] if test.file else []
        return self._search(test)

    def _by_name(self, test: CaseResult) -> list[str]:
        # JUnit's class name ends with that of the file.
        if files := self._by_title.get(re.split(r"[./\\]", test.id.partition("::")[0])[-1] + "::"):
            return files
        covered: dict[str, int] = {}
        for ending in _endings(test):
            for path in self._by_title.get(ending, ()):
                covered.setdefault(path, len(ending))
        for start in () if covered else _starts(test.names[-1]):
            for path in self._by_title.get(f"{start}…", ()):
                covered[path] = len(start)
        for start in _starts(*test.names) if len(covered) > 1 else ():
            for path in covered.keys() & self._by_title.get(start, ()):
                covered[path] += len(start)
        most = max(covered.values(), default=0)
        return sorted(path for path, length in covered.items() if length == most)

    def can_place(self, runs: Sequence[SuiteRun]) -> bool:
        """Whether we know the file of each of their tests."""
        return all(self.files_of(case) for run in runs for case in run.cases.values() if case.id != WHOLE)

    def silent_in(self, runs: Sequence[SuiteRun]) -> list[str]:
        """The test files from which no run has a test. One that is skipped as a whole gives none."""
        cases = (case for run in runs for case in run.cases.values())
        told = (case for case in cases if case.id != case.file or case.outcome is not CaseOutcome.SKIP)
        heard = {path for case in told for path in self.files_of(case)}
        heard.update(path for run in runs for error in run.errors for path in self.files_behind(error))
        all_placed = self.can_place(runs)

        def has_tests(path: str) -> bool:
            """A helper has none. JavaScript has too many ways to declare one, so there a name counts too."""
            language, is_named = ecosystem_of(path), re.search(r"test|spec", posixpath.basename(path))
            return bool(
                not (language and language.declares_plainly)
                or self.declared_in(path)
                or (language is JAVASCRIPT and is_named and all_placed)
            )

        return [path for path in self.modules if path not in heard and has_tests(path)]

    def name_in(self, path: str, test: CaseResult) -> str:
        """The name under which that file defines it. Empty if its name is computed, or it is inherited."""
        return next((ending for ending in _endings(test) if ending in self.read(path).by_name), "")

    def definitions_of(self, test: CaseResult) -> list[TestDefinition]:
        named = ((path, self.name_in(path, test)) for path in self.files_of(test))
        return [each for path, name in named if name for each in self.read(path).by_name[name]]
