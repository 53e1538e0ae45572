"""Works out a package's suites, from its scripts and from the workflow that runs them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from autoresearch.ecosystems.command_line import invocation, names_folder, quote
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.ecosystems.javascript.builds import own_builds, workspace_builds
from autoresearch.ecosystems.javascript.managers import MANAGERS, PackageManager, manager_of
from autoresearch.ecosystems.javascript.packages import (
    TEST_MODULES,
    is_member,
    members,
    package_json,
    settings_of,
    test_files,
)
from autoresearch.ecosystems.javascript.reporting import REPORTING, plain_command, reporting_command
from autoresearch.ecosystems.javascript.selection import RUNNERS
from autoresearch.ecosystems.javascript.steps import (
    LONGEST_PACKAGE_SCRIPT,
    ScriptReader,
    ScriptStep,
    StepKind,
    TangledScriptError,
)
from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.repo.paths import is_within

_TEST_SCRIPT = re.compile(r"tests?|unit|(?:tests?[:_-](?:unit|run|ci|node|spec|once)|unit[:_-]tests?)")
_RUNS_MEMBERS = re.compile(r"--workspaces?\b| -ws\b|\bpnpm -r\b|\b(?:workspaces|lerna|turbo|nx|recursive)\b")
_TIDIES_UP = re.compile(r"(?:rm|rimraf|del|del-cli|shx) |(?!.*test).*(?:coverage|clean| down| stop)")
_IN_A_BROWSER = re.compile(r"@playwright/test|\bcy\.\w|\bpage\.(?:goto|getBy|locator)")
_RUNNER_PROJECTS = re.compile(r"""\b(?:projects|workspace)["']?: *\[([^\[\]{]*+)""")
_NEED_A_BROWSER = ("karma", "wtr", "web-test-runner")
_NOT_FOR_US = re.compile(r"VERSION|UPDATE|SHARD|COVERAGE|CACHE", re.IGNORECASE)


def _steps(project: Project, manager: PackageManager, script: str) -> list[ScriptStep]:
    return ScriptReader(project, manager).steps(script)


def _kinds(project: Project, manager: PackageManager, script: str) -> set[StepKind]:
    try:
        return {step.kind for step in _steps(project, manager, script)}
    except TangledScriptError:
        return {StepKind.OTHER}


def _job(project: Project, manager: PackageManager) -> TestJob | None:
    def runs_tests(call: ScriptCall) -> bool:
        if call.words[0] not in (*MANAGERS, "npx", "bunx", "node"):
            return False
        kinds = _kinds(project, manager, shlex.join(call.words))
        return StepKind.TEST in kinds or ("test" in call.words and StepKind.BROWSER not in kinds)

    return project.test_job(runs_tests)


def _has_test_script(project: Project) -> bool:
    return any(map(_TEST_SCRIPT.fullmatch, package_json(project).scripts))


def _own_tests(project: Project, manager: PackageManager) -> list[str]:
    """Without those of the packages below that run theirs themselves."""
    below = [f for f in project.folders_with(["package.json"]) if _has_test_script(project.at(f))]
    if StepKind.MEMBERS in _kinds(project, manager, f"{manager.name} run test"):
        below += members(project)
    return [path for path in test_files(project) if not any(is_within(path, folder) for folder in below)]


def _candidates(project: Project, manager: PackageManager, job: TestJob | None) -> Iterator[str]:
    """Commands that may run its tests, where its `test` script does not."""
    manifest = package_json(project)
    if job and "$" not in (usual := shlex.join(job.test.words)):
        yield usual
    yield from (f"{manager.name} run {name}" for name in manifest.scripts if _TEST_SCRIPT.fullmatch(name))
    texts = {path: project.read(path) for path in _own_tests(project, manager)}
    if any(map(is_end_to_end, texts.values())):
        texts = {
            p: text for p, text in texts.items() if re.search(TEST_MODULES, p) and not is_end_to_end(text)
        }
    if not texts:
        return
    own = "\n".join(texts.values())
    needs = manifest.needs | package_json(manager.root).needs
    yield from (runner for runner in ("vitest", "jest") if runner in needs)
    if "mocha" in manifest.needs and project.at("test").paths:
        yield "mocha --recursive"
    yield from (
        f"{program} {how}"
        for program, how in (("node", "--test"), ("bun", "test"))
        if f"{program}:test" in own
    )


def _script(project: Project, manager: PackageManager, job: TestJob | None) -> str:
    """The command that runs the package's own tests, as a person would type it."""
    if "test" in package_json(project).scripts:
        kinds = _kinds(project, manager, usual := f"{manager.name} run test")
        if StepKind.TEST in kinds or kinds - {StepKind.CHECK} == {StepKind.OTHER}:
            return usual
    candidates = _candidates(project, manager, job)
    return next((each for each in candidates if StepKind.TEST in _kinds(project, manager, each)), "")


def _whole(project: Project, manager: PackageManager) -> tuple[str, str]:
    """For a `test` script that cannot be taken apart. Its last step can still be given arguments."""
    step = package_json(project).scripts["test"].rpartition("&&")[2]
    last = invocation(step, RUNNERS) if len(step) <= LONGEST_PACKAGE_SCRIPT else None
    command = f"{manager.name} {'run test' if manager.name == 'bun' else 'test'}"
    if last and last.runner.name in REPORTING:
        return last.runner.name, f"{command}{' --' * (manager.name == 'npm')} {REPORTING[last.runner.name]}"
    return manager.name, command


def _commands(
    project: Project, manager: PackageManager, script: str, job: TestJob | None
) -> Iterator[tuple[str, str]]:
    """Each run of tests is a suite, so that a failure in one does not keep the next from starting.

    Builds are part of its command, so that they follow the files when a fix or a proof edits those.
    """
    try:
        steps = _steps(project, manager, script)
    except TangledScriptError:
        steps = []
    last = max((at for at, step in enumerate(steps) if step.kind is StepKind.TEST), default=None)
    named = " ".join(word for step in steps if step.kind is StepKind.TEST for word in step.words)
    builds = [f"{manager.name} run {quote(name)}" for name in own_builds(project, named, job)]
    if last is None:
        runner, command = _whole(project, manager)
        yield runner, " && ".join([*builds, command])
        return
    if any(re.search(r"\b(?:build|compile|tsc)\b", each) for each in _preparation(steps[:last], manager)):
        builds = []
    tests = [at for at, step in enumerate(steps) if step.kind is StepKind.TEST]
    for at in [at for at in tests if steps[at].words[0] not in _NEED_A_BROWSER] or tests:
        runner, command = reporting_command(steps[at], project, manager)
        yield runner, " && ".join([*builds, *_preparation(steps[:at], manager), command])
    # Nothing says that these are not tests.
    later = [
        plain_command(step, manager)
        for step in steps[last:]
        if step.kind is StepKind.OTHER and not _TIDIES_UP.match(" ".join(step.words))
        if not any(name.startswith("post") for name in step.scripts)
    ]
    if later:
        yield manager.name, " && ".join([*builds, *_preparation(steps[:last], manager), *later])


def _preparation(steps: list[ScriptStep], manager: PackageManager) -> list[str]:
    return [
        plain_command(step, manager)
        for step in steps
        if step.kind is StepKind.OTHER or (step.kind is StepKind.MEMBERS and "build" in " ".join(step.words))
    ]


def _before_members(manager: PackageManager) -> list[str]:
    """What the root's script does before it hands over to the members, such as generating code."""
    try:
        steps = _steps(manager.root, manager, f"{manager.name} run test")
    except TangledScriptError:
        return []
    last = max((at for at, step in enumerate(steps) if step.kind is StepKind.MEMBERS), default=0)
    return [plain_command(step, manager) for step in steps[:last] if step.kind is StepKind.OTHER]


def _setup(project: Project, manager: PackageManager) -> str:
    if not (package_json(project).needs or members(manager.root)):
        return ""
    return "\n".join(dict.fromkeys([manager.install, *_before_members(manager), *workspace_builds(manager)]))


def detect(project: Project) -> SuiteCommands | None:
    if not test_files(project):
        return None
    manager = manager_of(project)
    job = _job(project, manager)
    if not (script := _script(project, manager, job)):
        return None
    job = job or _job(manager.root, manager)
    env = job.test.plain_env if job else {}
    variables = "".join(
        f"{name}={quote(text)} " for name, text in env.items() if not _NOT_FOR_US.search(name)
    )
    common = SuiteCommands("", _setup(project, manager), "", setup_folder=manager.root.folder, job=job)
    commands = dict.fromkeys(_commands(project, manager, variables + script, job))
    first, *others = (replace(common, runner=runner, test=test) for runner, test in commands)
    return replace(first, others=tuple(others))


def _is_runners_project(project: Project, folder: str) -> bool:
    """Whether vitest's or jest's settings list the folder among the projects that one run covers."""
    lists = _RUNNER_PROJECTS.findall(settings_of(project, "vitest|vite") + settings_of(project, "jest"))
    lists += [project.read(path) for path in project.paths if path.startswith("vitest.workspace.")]
    entries = (
        entry
        for text in lists
        for entry in re.findall(r"""["'](?:<rootDir>/|\./)?([\w*./@!-]++)["']""", text)
    )
    return is_member(folder, [re.sub(r"/[^/]*\.config\.[^/]*$", "", entry) for entry in entries])


def reaches(project: Project, folder: str) -> bool:
    """A package with a test script is a suite of its own, unless the outer script runs whole and calls it."""
    manager = manager_of(project)
    kinds = _kinds(project, manager, f"{manager.name} run test")
    if not _has_test_script(project.at(folder)) or (
        StepKind.TEST in kinds and _is_runners_project(project, folder)
    ):
        return True
    script = package_json(project).scripts.get("test", "")
    return not {StepKind.TEST, StepKind.MEMBERS} & kinds and (
        names_folder(script, folder) or bool(_RUNS_MEMBERS.search(script))
    )


def is_end_to_end(source: str) -> bool:
    return bool(_IN_A_BROWSER.search(source))
