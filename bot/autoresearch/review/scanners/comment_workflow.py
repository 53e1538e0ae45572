"""Recognises a workflow that answers comments, and has no step that could run a pull request's code."""

import re

import yaml

_EVENTS = {"issue_comment", "pull_request_review_comment"}
_JOB_KEYS = {
    "name",
    "needs",
    "if",
    "runs-on",
    "timeout-minutes",
    "permissions",
    "outputs",
    "concurrency",
    "steps",
}
_STEP_KEYS = {"id", "name", "uses", "with"}
_STAGES = ("answer", "record")
_REMOTE_ACTION = re.compile(r"\w[\w.-]*/[\w.-]+@[\w./+-]+")
_SECRET = re.compile(r"\$\{\{ *secrets\.\w+ *\}\}")


def _is_our_step(step: dict[str, object]) -> bool:
    """The Action is known by its inputs, as each team takes it from a repository of its own choice."""
    inputs = step.get("with")
    return bool(
        step.keys() <= _STEP_KEYS
        and _REMOTE_ACTION.fullmatch(str(step.get("uses")))
        and isinstance(inputs, dict)
        and inputs.keys() == {"anthropic-api-key", "stage"}
        and inputs["stage"] in _STAGES
        and _SECRET.fullmatch(str(inputs["anthropic-api-key"]))
    )


def only_answers_commands(text: str) -> bool:
    """Whether comments alone start it, and each step is our Action, with no script and no checkout."""
    try:
        workflow = yaml.load(text, yaml.BaseLoader)
        jobs = workflow["jobs"].values()
        return (
            workflow.keys() <= {"name", "on", "permissions", "jobs"}
            and set(workflow["on"]) <= _EVENTS
            and all(job.keys() <= _JOB_KEYS and all(map(_is_our_step, job["steps"])) for job in jobs)
        )
    except (yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError):
        return False
