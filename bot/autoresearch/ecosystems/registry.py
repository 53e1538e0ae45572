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
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python import PYTHON
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.ruby import RUBY
from autoresearch.ecosystems.rust import RUST
from autoresearch.ecosystems.scripts import ASSIGNMENT
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.repo.paths import is_within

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


def only_file(
    template: str, path: str, source: str, *, builds: bool = True, types: bool = True
) -> str | None:
    """The template, made to run only that file. Without `builds`, it has no steps before its runner.

    Types are checked only with `types`, and only for a test that asserts something about them.
    """
    language, (folder, script) = ecosystem_of(path), split_folder(template)
    if not (language and is_within(path, folder)):
        return None
    file, call = PurePosixPath(_relative(path, folder)), invocation(script, language.runners)
    if call and call.runner.select_file:
        head = [word for word in call.head if builds or not word.endswith("&&")]
        if call.runner.skip_types and not (types and re.search(call.runner.type_assertions, source)):
            start = next(
                n for n, word in enumerate(head) if not (word.endswith("&&") or ASSIGNMENT.match(word))
            )
            head.insert(start, call.runner.skip_types)
        return in_folder(folder, " ".join([*head, *call.runner.select_file(call.arguments, file, source)]))
    return None if runner_of(template) else in_folder(folder, language.run_alone(file, source)) or None


def setup_builds(setup: str) -> list[str]:
    """Its steps that build the project's own code."""
    steps = (
        step.strip()
        for line in setup.split("\n")
        for step in ([line] if line[:1] == "(" else line.split("&&"))
    )
    return [step for step in steps if any(re.fullmatch(each.setup_build, step) for each in ECOSYSTEMS)]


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
