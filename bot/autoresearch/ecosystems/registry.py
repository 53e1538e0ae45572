"""The languages that we support, and the questions that other code asks of them."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from autoresearch.ecosystems.cmake import CMAKE
from autoresearch.ecosystems.command_line import RunnerCommand, in_folder, invocation, split_folder
from autoresearch.ecosystems.go import GO
from autoresearch.ecosystems.interface import TEST_FOLDER, Ecosystem
from autoresearch.ecosystems.javascript import JAVASCRIPT
from autoresearch.ecosystems.jvm import JVM
from autoresearch.ecosystems.project import Project, is_within
from autoresearch.ecosystems.python import PYTHON
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.ruby import RUBY
from autoresearch.ecosystems.rust import RUST
from autoresearch.ecosystems.tested_tree import TestedTree

ECOSYSTEMS = (PYTHON, JAVASCRIPT, GO, RUST, RUBY, CMAKE, JVM)
RUNNERS = [runner for language in ECOSYSTEMS for runner in language.runners]
TEST_MODULE = re.compile("|".join(language.test_modules for language in ECOSYSTEMS))
_TEST_SUPPORT = re.compile("|".join(language.test_support for language in ECOSYSTEMS))
# How tests are named in languages whose tests we cannot run yet.
OTHER_TEST = re.compile(
    r"""(?:[a-z0-9](?:Tests?|TestCase|Spec|IT)\.(?:cs|fs|vb|php|swift|mm?)
      |(?:[._-](?:unit)?(?:tests?|spec)|(?:^|/)test_[^/]*)\.(?:exs|dart|lua|php|sh|R)
      |\.bats|(?:^|/)x?t/.*\.t)$""",
    re.VERBOSE,
)
# Linux allows 128 kB for one argument, which is how a shell is given its script.
_LONGEST_COMMAND = 100_000


def ecosystem_of(path: str) -> Ecosystem | None:
    return next((language for language in ECOSYSTEMS if path.endswith(language.suffixes)), None)


def is_test_file(path: str) -> bool:
    """Whether it is a test, or a fixture, snapshot or helper for tests. There is no other definition."""
    return any(pattern.search(path) for pattern in (TEST_FOLDER, TEST_MODULE, _TEST_SUPPORT, OTHER_TEST))


def _relative(path: str, folder: str) -> str:
    """Empty for a file that is not in the folder."""
    return path.removeprefix(f"{folder}/") if is_within(path, folder) else ""


def only(template: str, cases: Sequence[CaseResult], tree: Path) -> str | None:
    """The template, narrowed to these tests or a few more. None if that cannot be done."""
    folder, script = split_folder(template)
    call = invocation(script, RUNNERS)
    cases = [case.but(file=_relative(case.file, folder)) for case in cases]
    if not (
        call and cases and (arguments := call.runner.select(call.arguments, cases, TestedTree(tree, folder)))
    ):
        return None
    command = in_folder(folder, " ".join([*call.head, *arguments]))
    return command if len(command.encode()) <= _LONGEST_COMMAND and "\0" not in command else None


def only_file(templates: Sequence[str], path: str, source: str) -> str | None:
    """The nearest template that starts a runner for a new file's language, made to run only that file."""
    language = ecosystem_of(path)
    for folder, script in sorted(map(split_folder, templates), key=lambda each: -len(each[0].strip("."))):
        call = invocation(script, language.runners) if language and is_within(path, folder) else None
        if call and call.runner.select_file:
            file = PurePosixPath(_relative(path, folder))
            return in_folder(
                folder, " ".join([*call.head, *call.runner.select_file(call.arguments, file, source)])
            )
    return None


def runner_of(template: str) -> RunnerCommand | None:
    return invocation(split_folder(template)[1], RUNNERS)


def install_programs(script: str, project: Project) -> list[str]:
    """Steps that provide the package managers which the script calls."""
    return [
        install(project)
        for language in ECOSYSTEMS
        for name, install in language.programs.items()
        if re.search(rf"(?<![^\s;&|(]){name}(?![^\s;&|)])", script)
    ]
