"""Gathers what a project says about running its tests: in its workflows, to tox, or to hatch."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autoresearch.ecosystems.nested import strings, table
from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.python.calls import RunnerCall, program_of, runner_call, strip_launchers
from autoresearch.ecosystems.python.layout import TestLayout, is_under
from autoresearch.ecosystems.python.tox import tox_environment
from autoresearch.ecosystems.scripts import ScriptCall, calls_in
from autoresearch.repo.paths import is_within

_TASK_RUNNERS = ("tox", "nox", "hatch", "poe", "just", "task", "invoke")
_NOT_TESTS = re.compile(r"lint|docs?\b|typ(?:e|ing)|mypy|style|format|fmt|build|publish|release|pre-commit")
_HATCH_ENVIRONMENTS = ("hatch-test", "test", "tests", "default")


@dataclass(frozen=True)
class TestInstructions:
    before: list[ScriptCall] = field(default_factory=list)
    """The calls that prepare for the tests."""
    tests: list[RunnerCall] = field(default_factory=list)
    """The first is the one to follow. The others, as in other jobs, show what it leaves to them."""
    job: TestJob | None = None
    python: str = ""


def _is_own(folder: str, layout: TestLayout) -> bool:
    """Whether a call in that folder is about this project, and not about one inside it."""
    project = layout.manifest.project
    inner = () if folder == project.folder else map(project.from_root, layout.nested)
    return is_within(folder, project.folder) and not is_under(folder, inner)


def _script(text: str, start: ScriptCall, project: Project) -> list[ScriptCall]:
    """The markers with which PDM and hatch pass arguments on give way to their defaults."""
    return list(calls_in(re.sub(r"\{args:?([^{}]*+)\}", r"\1", text), start, project.top.read))


def _tests_of(call: ScriptCall, layout: TestLayout) -> Iterator[RunnerCall]:
    calls, manifest, project = [call], layout.manifest, layout.manifest.project
    if call.words[:2] == ("pdm", "run") and (script := manifest.tool("pdm", "scripts").get(program_of(call))):
        written = table(script).get("cmd") or table(script).get("shell") or script
        text = written if isinstance(written, str) else shlex.join(strings(written))
        calls = _script(f"{text} {shlex.join(strip_launchers(call.words)[1:])}", call, project)
    found = filter(None, (runner_call(each, project.top) for each in calls))
    return (test for test in found if _is_own(test.call.folder, layout))


def _hatch(layout: TestLayout) -> TestInstructions:
    manifest, project = layout.manifest, layout.manifest.project
    environments = manifest.tool("hatch", "envs") | table(manifest.hatch_toml, "envs")
    for name in filter(environments.__contains__, _HATCH_ENVIRONMENTS):
        own = table(environments, name)
        settings = own if name == "hatch-test" else table(environments, "default") | own
        words = [*strings(settings.get("dependencies")), *strings(settings.get("extra-dependencies"))]
        words += [f".[{extra}]" for extra in strings(settings.get("features"))]
        words += [f"--group={group}" for group in strings(settings.get("dependency-groups"))]
        env = {key: value for key, value in table(settings, "env-vars").items() if isinstance(value, str)}
        scripts = table(settings, "scripts")
        text = "\n".join(strings(scripts.get("test") or scripts.get("run") or "pytest"))
        calls = _script(text, ScriptCall((), project.folder, env), project)
        if name != "default" or "test" in scripts or "pytest" in " ".join(words):
            # What hatch itself gives that environment, and tests can come to rely on.
            words += ["pytest-mock", "pytest-rerunfailures"] * (name == "hatch-test")
            tests = [test for call in calls for test in _tests_of(call, layout)] if scripts or env else []
            return TestInstructions([ScriptCall(("pip", "install", *words), project.folder, {})], tests)
    return TestInstructions()


def _python_of(job: TestJob) -> str:
    versions = (step.inputs.get("python-version", "") for step in job.job.steps)
    return next(filter(re.compile(r"3\.\d{1,2}\b").match, versions), "")


def _hands_over(call: ScriptCall) -> bool:
    is_task = program_of(call) in _TASK_RUNNERS and "--version" not in call.words
    return is_task and not _NOT_TESTS.search(" ".join(strip_launchers(call.words)))


def read_instructions(layout: TestLayout) -> TestInstructions:
    manifest, project = layout.manifest, layout.manifest.project
    jobs = [
        (job, test)
        for job in project.jobs_below(lambda call: any(_tests_of(call, layout)))
        for test in _tests_of(job.test, layout)
    ]
    direct, handing = jobs[0][0] if jobs else None, project.test_job(_hands_over)
    tox = tox_environment(manifest)
    # Beside a job that runs tox, one that calls the runner itself is usually for something special.
    if direct and not (tox and handing and program_of(handing.test) == "tox"):
        return TestInstructions(
            [*direct.before, direct.test], [t for _, t in jobs], direct, _python_of(direct)
        )
    if tox:
        tests = [test for call in tox.calls for test in _tests_of(call, layout)]
        return TestInstructions(tox.calls, [*tests, *(test for _, test in jobs)], handing, tox.python)
    hatch = _hatch(layout)
    before = hatch.before or ([*handing.before, handing.test] if handing else [])
    return replace(hatch, before=before, job=handing, python=_python_of(handing) if handing else "")
