"""Reads a project's own workflow files, which say how its tests are set up and run."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import yaml
from pydantic import Field, ValidationError

from autoresearch.ecosystems.conditions import rules_out
from autoresearch.ecosystems.nested import table, value_at
from autoresearch.repo.manifests import WORKFLOW_FILE
from autoresearch.values import Value

_ON_A_CHANGE = {"pull_request", "push", "merge_group", "workflow_call"}
_REFERENCE = re.compile(r"\$\{\{ *+((?:matrix|env)\.[\w.-]++)(?: *+\|\| *+'([^']*+)')? *+\}\}")
_OTHER_SYSTEM = re.compile(r"windows|macos", re.IGNORECASE)
_ONLY_ELSEWHERE = re.compile(r"(?:== *+|(?<!!)(?:startsWith|contains)\([\w.-]++, *+)'(?:windows|macos)", re.I)
_MOST_BYTES = 200_000
# Aliases let a small file stand for a huge one.
_MOST_VALUES = 20_000


class WorkflowStep(Value):
    uses: str = ""
    inputs: dict[str, str] = Field({}, alias="with")
    run: str = ""
    folder: str = Field("", alias="working-directory")
    env: dict[str, str] = Field({})
    condition: str = Field("", alias="if")
    is_for_other_legs: bool = False


class WorkflowJob(Value):
    """One leg of its matrix, on Linux. Expressions that only a run can work out are left in."""

    path: str
    steps: list[WorkflowStep]
    env: dict[str, str] = Field({})
    services: dict[str, Any] = Field({})
    container: Any = None


def _choice(values: list[Any]) -> Any:
    """The newest plain version, or else the first value that suits Linux."""
    versions = [v for v in values if isinstance(v, str) and re.fullmatch(r"\d{1,4}(?:\.(?:\d{1,4}|x))*", v)]
    if versions:
        return max(versions, key=lambda version: [int(part) for part in re.findall(r"\d+", version)])
    return next((value for value in values if not _OTHER_SYSTEM.search(str(value))), values[0])


def _leg(job: Any) -> dict[str, Any]:
    lists = {k: v for k, v in table(job, "strategy", "matrix").items() if isinstance(v, list) and v}
    included = _choice(lists.pop("include", [{}]))
    leg = {name: _choice(values) for name, values in lists.items()}
    fits = isinstance(included, dict) and all(leg.get(name, v) == v for name, v in included.items())
    return leg | included if fits else leg


def _filled(data: Any, known: dict[str, Any]) -> Any:
    def value(reference: re.Match[str]) -> str:
        found = value_at(known, *reference[1].split(".")) or reference[2]
        return found if isinstance(found, str) else reference[0]

    if isinstance(data, dict):
        return {key: _filled(each, known) for key, each in data.items()}
    return [_filled(each, known) for each in data] if isinstance(data, list) else _REFERENCE.sub(value, data)


def _load(text: str) -> Any:
    """This loader leaves every word a string, where the others take the key `on` for True."""
    try:
        pending = [workflow := yaml.load(text, yaml.BaseLoader) if len(text) < _MOST_BYTES else None]
    except (yaml.YAMLError, RecursionError):
        return None
    for _ in range(_MOST_VALUES):
        if not pending:
            return workflow
        found = pending.pop()
        pending += found.values() if isinstance(found, dict) else found if isinstance(found, list) else ()
    return None


def _jobs(path: str, workflow: Any) -> Iterator[WorkflowJob]:
    if _ON_A_CHANGE.isdisjoint(re.findall(r"\w+", str(value_at(workflow, "on")))):
        return
    jobs = table(workflow, "jobs")
    # Of the jobs for several databases, this one needs no server, and no driver that set-up may lack.
    for written in (jobs[name] for name in sorted(jobs, key=lambda name: "sqlite" not in name.lower())):
        known = {"matrix": _leg(written)}
        env = _filled(table(workflow, "env") | table(written, "env"), known)
        job = _filled(written, known | {"env": env})
        if not isinstance(job, dict) or _OTHER_SYSTEM.search(str(job.get("runs-on"))):
            continue
        try:
            found = WorkflowJob.model_validate(job | {"path": path, "env": env})
        except ValidationError:
            continue
        usual = table(workflow, "defaults", "run") | table(job, "defaults", "run")
        folder = str(usual.get("working-directory", "."))
        steps = (step for step in found.steps if not _ONLY_ELSEWHERE.search(step.condition))
        yield found.but(
            steps=[
                step.but(
                    folder=step.folder or folder, is_for_other_legs=rules_out(step.condition, known["matrix"])
                )
                for step in steps
            ]
        )


def _precedence(path: str) -> tuple[bool, bool, str]:
    """`test.yml` runs the usual tests, where `test-old-versions.yml` runs them in some special way."""
    return not re.search(r"/(?:tests?|ci)\.", path), not re.search(r"test|\bci\b", path), path


def read_jobs(paths: Iterable[str], read: Callable[[str], str]) -> list[WorkflowJob]:
    """Those that run on a change. Workflows that are named for tests or CI come first."""
    files = sorted(filter(WORKFLOW_FILE.fullmatch, paths), key=_precedence)
    return [job for path in files for job in _jobs(path, _load(read(path)))]
