"""What the action.yml files run."""

from collections.abc import Callable, Mapping
from importlib import import_module

from autoresearch.action.runner import Runner
from autoresearch.domain.results import Result
from autoresearch.domain.stability import Stability
from autoresearch.progress import progress_to

# Each job, with the outputs that stand if it gets no further.
_JOBS: dict[str, dict[str, str]] = {
    "ship": {"verdict": Result.INCOMPLETE},
    "review": {"verdict": Result.INCOMPLETE},
    "audit": {"verdict": Result.INCOMPLETE},
    "baseline": {"baseline-file": ""},
    "enforce": {},
    "comment": {"record": "false"},
    "regression": {"verdict": Stability.BASELINE_UNAVAILABLE, "result": Result.INCOMPLETE},
}


def run_action(job: str, env: Mapping[str, str]) -> int:
    runner = Runner(env)
    if job == "review":
        from autoresearch.github.trusted_runs import SCHEDULED_EVENTS
        from autoresearch.pull_request.comments.events import COMMENT_EVENTS

        event = env.get("GITHUB_EVENT_NAME")
        job = "comment" if event in COMMENT_EVENTS else "audit" if event in SCHEDULED_EVENTS else job
        job = "enforce" if env.get("AUTORESEARCH_STAGE", "").strip().lower() == "enforce" else job
    runner.set_outputs(_JOBS[job])
    try:
        # Importing every job would add to the time of each.
        run: Callable[[Runner], int] = getattr(import_module(f"{__package__}.{job}_job"), f"run_{job}")
        with progress_to(runner.log):
            return run(runner)
    except Exception as error:  # noqa: BLE001  (the mode decides whether a bug fails the job)
        from autoresearch.action.breakdown import end_broken_job

        return end_broken_job(runner, job, error)
