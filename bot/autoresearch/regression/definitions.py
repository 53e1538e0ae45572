"""Finds where a tree's tests are written down."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Node

from autoresearch.ecosystems.javascript import JAVASCRIPT
from autoresearch.ecosystems.registry import OTHER_TEST, TEST_MODULE, ecosystem_of, own_paths
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.repo.symbols.languages import grammar_of, parse
from autoresearch.repo.symbols.nodes import ancestors, walk
from autoresearch.repo.tree import Tree
from autoresearch.workspace.suite import WHOLE, SuiteRun

_FUNCTIONS = {"function_definition", "function_declaration", "function_item", "method_declaration", "method"}
_GROUPS = {"class_definition", "class_declaration", "class", "mod_item"}
_TEST_CALL = re.compile(rb"(?:\w+\.)?[xf]?(?:(test|it|specify)|describe|suite|context)\b")
_TITLE = re.compile(
    r"""\b[xf]?(?:test|it|specify|describe|suite|context)(?:\.\w+)*+[( ]\s*+(["'`])(.+?)(?<!\\)\1"""
)
_DECLARATION = re.compile(
    r"^[ \t]*+(?:async )?def test|^func (?:Test|Example|Fuzz)(?!Main)|#\[(?:\w+::)?\w*test\b|@Test\b"
    r"""|(?<![\w.])(?:test|it|specify)(?:\.\w+)*+(?:\(| ["'])""",
    re.MULTILINE,
)
_SEPARATOR = re.compile(r"\s*::\s*|\s+[>\u203a]\s+|\s+")
_BEFORE_A_BLANK = re.compile(r"((?:[^$% ]++ )++)[^$% ]*+[$%]")
_LAYOUT = re.compile(r"""[\s"',;]""")
_FIXTURES = re.compile(r"(?:^|/)(?:__)?fixtures(?:__)?/")
_ESCAPE = re.compile(r"\\(\W)")
# Names are cut to their last words, so that a very long one costs no more than an ordinary one.
_MOST_WORDS = 60


class TestDefinition(NamedTuple):
    name: str
    text: str
    """With its decorators, on one line."""
    body: tuple[str, ...]
    """Its statements, in a form that stays the same when it is renamed, moved or reformatted."""


@dataclass
class TestFile:
    by_name: dict[str, list[TestDefinition]] = field(default_factory=lambda: defaultdict(list))
    """Each is listed under its own name, and under that name with those of the groups around it."""
    definitions: list[TestDefinition] = field(default_factory=list)
    rest: str = ""
    """The text that is in none of them."""
    malformed: bool = False


def _words(*names: str) -> list[str]:
    return _SEPARATOR.split(" ".join(names).strip())[-_MOST_WORDS:]


def _endings(test: CaseResult) -> Iterator[str]:
    """Longest first. Runners put groups before a test's own name, and some put arguments after it."""
    words = _words(*test.names)
    yield from (" ".join(words[start:]) for start in range(len(words)))
    if test.names and (method := re.match(r"(\w+)[(\[]", test.names[-1])):
        yield method[1]


def _starts(*names: str) -> list[str]:
    """Shortest first."""
    words = _words(*names)
    return [" ".join(words[:end]) for end in range(1, len(words))]


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _titled(node: Node) -> tuple[str, bool] | None:
    """For a call such as `it("adds", ...)`: its title, if that is spelt out, and whether it is no group."""
    if node.type != "call_expression" or not (arguments := node.child_by_field_name("arguments")):
        return None
    called, given = node.child_by_field_name("function"), arguments.named_children
    kind = _TEST_CALL.match(called.text or b"") if called else None
    if not (kind and given and given[0].type in ("string", "template_string")):
        return None
    return _ESCAPE.sub(r"\1", _text(given[0])[1:-1]), bool(kind[1])


def _groups(node: Node) -> list[str]:
    names = []
    for outer in ancestors(node):
        if outer.type in _GROUPS:
            names.append(_text(outer.child_by_field_name("name")))
        elif titled := _titled(outer):
            names.append(titled[0])
    return names[::-1]


def _start(node: Node) -> int:
    """Where it starts, with its decorators or attributes."""
    if node.parent and node.parent.type == "decorated_definition":
        return node.parent.start_byte
    while node.prev_named_sibling and node.prev_named_sibling.type == "attribute_item":
        node = node.prev_named_sibling
    return node.start_byte


def _statements(body: Node | None) -> tuple[str, ...]:
    is_block = body is not None and re.search("block|body|compound", body.type)
    nodes = body.named_children if body and is_block else [body]
    # Go's grammar has a list within the block.
    nodes = [
        part
        for node in nodes
        if node
        for part in (node.named_children if node.type == "statement_list" else [node])
    ]
    return tuple(_LAYOUT.sub("", _text(node)) for node in nodes if "comment" not in node.type)


def read_test_file(path: str, text: str) -> TestFile:
    """A language that we cannot parse has no definitions."""
    if not (grammar := grammar_of(path)):
        return TestFile(rest=text)
    data = text.encode(errors="replace")
    root, found, rest, reached = parse(grammar, data), TestFile(), [], 0
    for node in walk(root):
        if node.type in _FUNCTIONS:
            name, body = _text(node.child_by_field_name("name")), node.child_by_field_name("body")
        elif (titled := _titled(node)) and titled[1]:
            given = node.children[-1].named_children
            name, body = (
                titled[0],
                next(filter(None, (a.child_by_field_name("body") for a in given)), given[-1]),
            )
        else:
            continue
        start = _start(node)
        definition = TestDefinition(
            name, " ".join(data[start : node.end_byte].decode().split()), _statements(body)
        )
        found.definitions.append(definition)
        for key in {" ".join(_words(name)), " ".join(_words(*_groups(node), name))}:
            found.by_name[key].append(definition)
        rest.append(data[reached:start])
        reached = max(reached, node.end_byte)
    found.rest, found.malformed = b"".join([*rest, data[reached:]]).decode(), root.has_error
    return found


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
                " ".join(_words(_ESCAPE.sub(r"\1", t))) for _, t in _TITLE.findall(self.tree.text(path))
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
                not language or self.declared_in(path) or (language is JAVASCRIPT and is_named and all_placed)
            )

        return [path for path in self.modules if path not in heard and has_tests(path)]

    def name_in(self, path: str, test: CaseResult) -> str:
        """The name under which that file defines it. Empty if its name is computed, or it is inherited."""
        return next((ending for ending in _endings(test) if ending in self.read(path).by_name), "")

    def definitions_of(self, test: CaseResult) -> list[TestDefinition]:
        named = ((path, self.name_in(path, test)) for path in self.files_of(test))
        return [each for path, name in named if name for each in self.read(path).by_name[name]]
