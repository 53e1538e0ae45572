"""What a model may not change, since that would move the measure and not the thing measured."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.manifests import is_lock_file, is_manifest
from autoresearch.repo.paths import join_path
from autoresearch.repo.symbols.syntax import syntax_faults
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.shell_syntax import ShellCall, TooDeepError, parse
from autoresearch.text import globs
from autoresearch.workspace.edits import is_rule

_CONFIGURATION = re.compile(
    r"""(?:^|/)(?:pyproject\.toml|setup\.(?:cfg|py)|(?:tox|\.?pytest)\.(?:ini|toml)|(?:conftest|noxfile)\.py
      |(?:site|user)customize\.py|[^/]*\.pth|\.coveragerc|\.?mypy\.ini|\.?(?:ruff|ty|pyrefly|clippy)\.toml
      |\.flake8|\.?pylintrc|pyrightconfig\.json|\.pre-commit-config\.yaml|\.editorconfig|\.[\w-]*ignore
      |package\.json|[tj]sconfig[^/]*\.json|biome\.jsonc?
      |\.(?:eslint|mocha|babel|prettier|nyc|npm|shellcheck)rc[^/]*
      |(?:jest|vitest|vite|eslint|babel|playwright|karma)\.(?:conf|config|setup|workspace)\.[^/]+
      |Cargo\.toml|\.cargo/config[^/]*|go\.(?:mod|work)|\.golangci\.\w+|\.rspec|\.rubocop[^/]*
      |phpunit\.xml[^/]*|pom\.xml|build\.gradle[^/]*|(?:GNU)?[Mm]akefile|[Jj]ustfile|Rakefile)$""",
    re.VERBOSE,
)
_BENCHMARK = re.compile(r"(?:^|/)bench(?:es|marks?)?/")
# What these are given is the thing measured, as in `wc -c app.js`. They do not run it.
_READS = re.compile(
    "wc|[ef]?grep|rg|du|stat|gzip|cloc|ruff|mypy|pyright|flake8|pyflakes|pycodestyle|pylint|py_compile|radon"
    "|eslint|tsc|shellcheck|rubocop|vet"
)
_TAKES_RULES = re.compile(r"-f|--(?:file|config|config-file|rcfile)")
_PATH = re.compile(r"[\w./@+-]+")
_SUPPRESSION = re.compile(
    r"""(?:\#|//|/\*)[ \t]*(?:noqa|nosec|nolint|(?:type|ty|pyrefly):[ \t]*ignore|pyright:|mypy:|ruff:|flake8:
        |pylint:[ \t]*(?:disable|skip)|(?:fmt|isort):[ \t]*(?:off|skip)|pragma:[ \t]*no|eslint
        |@ts-(?:ignore|expect-error|nocheck)|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|c8)[ ]ignore
        |lint:(?:file-)?ignore|rubocop:(?:disable|todo)|shellcheck[ ]disable).*
      |\#!?\[(?:allow|expect)\(.*|@SuppressWarnings.*|@(?:typing\.)?no_type_check
      |\#pragma[ ]warning[ ]disable.*""",
    re.VERBOSE | re.IGNORECASE,
)
_ASSERTION = re.compile(r"\b(?:assert|expect|should|require\.|t\.(?:Error|Fatal))")
# A declaration such as `mod tests;` ends at once, and is often followed by the code itself.
_RUST_TESTS = re.compile(r"#\[cfg\(test\)\][^;{]*+(?:;|.*)", re.DOTALL)
_DOCTEST = re.compile(r"^[ \t]*>>> .*(?:\n[ \t]*(?!\"\"\"|''')\S.*)*", re.MULTILINE)
_EXAMPLE = re.compile(r"\n[ \t]*>>> ")


def _flattened(calls: Iterable[ShellCall]) -> Iterator[list[str]]:
    for call in calls:
        yield call.words
        yield from _flattened(call.inner)


def _used(words: list[str]) -> Iterator[str]:
    reader = next((n for n, word in enumerate(words[:3]) if _READS.fullmatch(word)), len(words))
    yield from (path for word in words[:reader] for path in (word, *_PATH.findall(word)))
    for option, value in pairwise(part for word in words for part in _PATH.findall(word)):
        if option == "-m":
            yield from (value.replace(".", "/") + ending for ending in (".py", "/__main__.py"))
        elif _TAKES_RULES.fullmatch(option):
            yield value


def files_named(*scripts: str) -> frozenset[str]:
    """The paths that these commands may run or take rules from, whether or not they exist."""
    named: set[str] = set()
    for script in scripts:
        try:
            calls = list(_flattened(parse(script, 0)))
        except TooDeepError:
            calls = [[script]]
        folders = ["", *(words[-1] for words in calls if words[:1] == ["cd"])]
        used = [path for words in calls for path in _used(words)]
        named.update(join_path(folder, path) for folder in folders for path in used)
    return frozenset(named)


def inline_tests(path: str, text: str) -> list[str]:
    """Tests that live beside the code: Rust's test module, and doctests."""
    if path.endswith(".rs"):
        return _RUST_TESTS.findall(text)
    return _DOCTEST.findall(text) if path.endswith(".py") else []


def objection_to_inline_edits(path: str, before: str, after: str) -> str:
    """Examples may be added after a doctest's last, where they cannot bear on the others."""
    lost, added = (
        Counter(inline_tests(path, old)) - Counter(inline_tests(path, new))
        for old, new in ((before, after), (after, before))
    )
    openings = Counter(
        block[: found.start()] for block in added.elements() for found in _EXAMPLE.finditer(block)
    )
    is_lost = lost - openings
    return f"It changes the tests within {path}." if is_lost else ""


@dataclass(frozen=True)
class EditPolicy:
    scope: tuple[str, ...] = ()
    """Empty for everything."""
    judges: frozenset[str] = frozenset()
    """Files that take part in judging a change, beyond those known by their names."""
    faulty: frozenset[str] = frozenset()
    """Files that a checker complains of. Those may be edited even if they are tests."""
    suppressions: bool = False
    """Whether comments that silence a checker may be added."""

    def objection(self, path: str) -> str:
        if self.scope and not globs.matches(self.scope, path):
            return "it is outside the scope"
        if _CONFIGURATION.search(path) and not (path in self.faulty and path.endswith(".py")):
            return "it configures the tests or the checks"
        if is_manifest(path) or is_lock_file(path):
            return "it chooses the dependencies"
        if path in self.faulty:
            return ""
        if is_test_file(path):
            return "it is a test, or serves one"
        return (
            "it is part of what judges the change" if path in self.judges or _BENCHMARK.search(path) else ""
        )

    def editable(self, tree: Tree) -> list[str]:
        return [path for path in tree.blobs if not (is_rule(path) or self.objection(path))]

    def objection_to_text(self, path: str, before: str, after: str) -> str:
        if why := objection_to_inline_edits(path, before, after):
            return why
        if is_test_file(path) and len(_ASSERTION.findall(after)) < len(_ASSERTION.findall(before)):
            return f"It takes an assertion out of {path}."
        if any(
            new > old
            for new, old in zip(syntax_faults(path, after), syntax_faults(path, before), strict=True)
        ):
            return f"It leaves a syntax error in {path}."
        added = Counter(_SUPPRESSION.findall(after)) - Counter(_SUPPRESSION.findall(before))
        if added and not self.suppressions:
            return f"It adds a suppression to {path}, which hides a fault and does not fix it."
        return ""
