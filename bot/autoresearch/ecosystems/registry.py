"""The languages that we support, and the questions that other code asks of them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from autoresearch.ecosystems.command_line import invocation
from autoresearch.ecosystems.go import GO
from autoresearch.ecosystems.interface import TEST_FOLDER, Detected, Ecosystem, Project
from autoresearch.ecosystems.javascript import JAVASCRIPT
from autoresearch.ecosystems.python import PYTHON
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.rust import RUST
from autoresearch.ecosystems.tested_tree import TestedTree

ECOSYSTEMS = (PYTHON, JAVASCRIPT, GO, RUST)
RUNNERS = [runner for language in ECOSYSTEMS for runner in language.runners]
TEST_MODULE = re.compile("|".join(language.test_modules for language in ECOSYSTEMS))
_TEST_SUPPORT = re.compile("|".join(language.test_support for language in ECOSYSTEMS))
# How tests are named in languages whose tests we cannot run yet.
OTHER_TEST = re.compile(
    r"""(?:[a-z0-9](?:Tests?|TestCase|Spec|IT)\.(?:cs|fs|vb|java|kt|scala|groovy|php|swift|mm?|cc|cpp|cxx)
      |(?:[._-](?:unit)?(?:tests?|spec)|(?:^|/)test_[^/]*)\.(?:c|cc|cpp|cxx|rb|exs|dart|lua|php|sh|R)
      |\.bats|(?:^|/)x?t/.*\.t)$""",
    re.VERBOSE,
)
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAKE_TEST = re.compile(r"^(?:[\w./-]++ ++)*?test(?: ++[\w./-]++)*+ *+:(?!=)", re.MULTILINE)
# Linux allows 128 kB for one argument, which is how a shell is given its script.
_LONGEST_COMMAND = 100_000


def ecosystem_of(path: str) -> Ecosystem | None:
    return next((language for language in ECOSYSTEMS if path.endswith(language.suffixes)), None)


def is_test_file(path: str) -> bool:
    """Whether it is a test, or a fixture, snapshot or helper for tests. There is no other definition."""
    return any(pattern.search(path) for pattern in (TEST_FOLDER, TEST_MODULE, _TEST_SUPPORT, OTHER_TEST))


def own_paths(paths: Collection[str]) -> set[str]:
    return {path for path in paths if not re.search(r"(?:^|/)(?:node_modules|vendor|testdata)/", path)}


def detect(paths: Collection[str], read: Callable[[str], str], env: Mapping[str, str]) -> list[Detected]:
    """One entry for each language that has tests at the root of a tree. Failing that, `make test`."""
    project = Project(own_paths(paths), read, env)
    found = [
        replace(each, language=language.name) for language in ECOSYSTEMS if (each := language.detect(project))
    ]
    if not found and any(_MAKE_TEST.search(read(name)) for name in MAKEFILES if name in paths):
        return [Detected("make", "", "make test")]
    return found


def only(template: str, cases: Sequence[CaseResult], tree: Path) -> str | None:
    """The template, narrowed to these tests or a few more. None if that cannot be done."""
    call = invocation(template, RUNNERS)
    if not (call and cases and (arguments := call.runner.select(call.arguments, cases, TestedTree(tree)))):
        return None
    command = " ".join([*call.head, *arguments])
    return command if len(command.encode()) <= _LONGEST_COMMAND and "\0" not in command else None


def only_file(template: str, path: str, source: str) -> str | None:
    """The template, made to run one new file. None unless it starts a runner for that file's language."""
    language = ecosystem_of(path)
    if not (language and (call := invocation(template, language.runners))):
        return None
    return " ".join([*call.head, *call.runner.select_file(call.arguments, PurePosixPath(path), source)])
