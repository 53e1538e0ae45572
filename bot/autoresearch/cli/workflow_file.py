"""The workflow that we recommend: filling it in, and finding what a repository's copy lacks."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from autoresearch.domain.workflow_jobs import SHIP_JOB

WORKFLOW_PATH = ".github/workflows/autoresearch.yml"
COMMENTS_PATH = ".github/workflows/autoresearch-comments.yml"
BASELINE_PATH = ".github/workflows/autoresearch-baseline.yml"
AUDIT_PATH = ".github/workflows/autoresearch-audit.yml"
TEMPLATES = {
    WORKFLOW_PATH: "workflow.yml",
    COMMENTS_PATH: "comments_workflow.yml",
    BASELINE_PATH: "baseline_workflow.yml",
    ".github/workflows/autoresearch-enforce.yml": "enforce_workflow.yml",
}
"""What plain `init` writes."""
_SOURCES = TEMPLATES | {AUDIT_PATH: "audit_workflow.yml"}
TRUST = (
    "The Action trusts whoever can edit workflows: a pull request can change the job that judges it.",
    "Put .github/ under CODEOWNERS with code owners' review required, or require the workflow in a ruleset.",
)
_PLACEHOLDERS = re.compile(r"(uses: *)OWNER/autoresearch(\S*)@COMMIT")
# By its tag, or by the commit that the templates have.
_NEW_UPLOAD = re.compile(r"actions/upload-artifact@(?:v(?:[4-9]|\d\d)|b7c566a772e6)")
_DEFAULT_TYPES = ["opened", "synchronize", "reopened"]
# Without the first the job runs the base itself, and without the second a review has no memory.
_OPTIONAL = (("regression", "actions"), ("review", "issues"))
_LEVELS = {"read": 1, "write": 2}


class _Step(BaseModel):
    uses: str = ""


class _Job(BaseModel):
    name: str = ""
    permissions: str | dict[str, str] | None = None
    concurrency: Any = None
    steps: list[_Step] = []


class _Workflow(BaseModel):
    on: str | list[str] | dict[str, Any]
    permissions: str | dict[str, str] = {}
    concurrency: Any = None
    jobs: dict[str, _Job]

    def trigger(self, event: str) -> dict[str, Any] | None:
        events = [self.on] if isinstance(self.on, str) else self.on
        if event not in events:
            return None
        options = events[event] if isinstance(events, dict) else None
        return options if isinstance(options, dict) else {}

    def level(self, job: _Job, scope: str) -> int:
        granted = self.permissions if job.permissions is None else job.permissions
        word = granted.removesuffix("-all") if isinstance(granted, str) else granted.get(scope, "")
        return _LEVELS.get(word, 0)


def template(path: str = WORKFLOW_PATH) -> str:
    return files("autoresearch.cli").joinpath(_SOURCES[path]).read_text(encoding="utf-8")


def render_workflow(repository: str, ref: str, path: str = WORKFLOW_PATH) -> str:
    return _PLACEHOLDERS.sub(rf"\g<1>{repository}\g<2>@{ref}", template(path))


def server_faults(text: str) -> list[str]:
    """What Enterprise Server would not take. Each is a clause."""
    try:
        workflow = _parse(text)
    except (yaml.YAMLError, ValidationError, RecursionError):
        return []
    jobs = workflow.jobs.values()
    groups = [workflow.concurrency, *(job.concurrency for job in jobs)]
    queues = any(isinstance(group, dict) and "queue" in group for group in groups)
    uploads = any(_NEW_UPLOAD.match(step.uses) for job in jobs for step in job.steps)
    return [
        *(["it rejects `queue` in a concurrency group, so no job would run"] if queues else []),
        *(["it cannot run upload-artifact from v4 on"] if uploads else []),
    ]


def _parse(text: str) -> _Workflow:
    # This loader leaves every word a string, where the others take the key `on` for True.
    return _Workflow.model_validate(yaml.load(text, yaml.BaseLoader))


def _trigger_faults(theirs: _Workflow, ours: _Workflow) -> Iterator[str]:
    for event in ours.on:
        if (options := theirs.trigger(event)) is None:
            yield f"it does not run on `{event}`"
        elif event == "pull_request":
            wanted = (ours.trigger(event) or {})["types"]
            if missing := [kind for kind in wanted if kind not in options.get("types", _DEFAULT_TYPES)]:
                yield f"`{event}` lacks the types {', '.join(missing)}"
            if options.keys() & {"paths", "paths-ignore"}:
                yield "a path filter leaves the required check pending on some pull requests"


def _job_faults(theirs: _Workflow, ours: _Workflow) -> Iterator[str]:
    for key, model in ours.jobs.items():
        if (job := theirs.jobs.get(key)) is None:
            yield f"it has no job `{key}`"
            continue
        for scope, word in model.permissions.items() if isinstance(model.permissions, dict) else ():
            if theirs.level(job, scope) < _LEVELS[word] and (key, scope) not in _OPTIONAL:
                yield f"the job `{key}` lacks `{scope}: {word}`"
        if model.name == SHIP_JOB != job.name:
            yield f"the job `{key}` is not named `{SHIP_JOB}`"


def faults(text: str) -> list[str]:
    """Each is a clause. Jobs are matched with the template's by their keys."""
    try:
        theirs = _parse(text)
    except (yaml.YAMLError, ValidationError, RecursionError):
        return ["it is not a valid workflow"]
    ours = _parse(template())
    uses = [step.uses for job in theirs.jobs.values() for step in job.steps]
    unfilled = any(action.startswith("OWNER/") or action.endswith("@COMMIT") for action in uses)
    return [
        *(["the placeholders `OWNER/autoresearch` and `@COMMIT` are not filled in"] if unfilled else []),
        *_trigger_faults(theirs, ours),
        *_job_faults(theirs, ours),
    ]
