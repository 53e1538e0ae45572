"""What the action.yml files run."""

import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from autoresearch.action.comment_job import run_comment
from autoresearch.action.regression_job import run_regression
from autoresearch.action.review_job import run_review
from autoresearch.action.runner import Runner
from autoresearch.action.sandboxing import prepare_sandbox
from autoresearch.action.ship_job import run_ship
from autoresearch.core.errors import ExplainedError, UsageError
from autoresearch.core.markdown import inline
from autoresearch.core.remarks import COMMENT_EVENTS
from autoresearch.core.results import EXIT_INCOMPLETE, EXIT_USAGE, Result
from autoresearch.core.stability import Stability
from autoresearch.flows.runtime import Runtime
from autoresearch.model.access import Access

# Each job, with the outputs that stand if it gets no further.
_JOBS: dict[str, tuple[Callable[[Runner, Runtime], int], dict[str, str]]] = {
    "ship": (run_ship, {"verdict": Result.INCOMPLETE}),
    "review": (run_review, {"verdict": Result.INCOMPLETE}),
    "comment": (run_comment, {"record": "false"}),
    "regression": (run_regression, {"verdict": Stability.BASELINE_UNAVAILABLE, "result": Result.INCOMPLETE}),
}


def run_action(job: str, env: Mapping[str, str]) -> int:
    runner = Runner(env)
    comment = job == "review" and env.get("GITHUB_EVENT_NAME") in COMMENT_EVENTS
    run, unfinished = _JOBS["comment" if comment else job]
    # Never a folder that outlives the job: a pull request's own code could have written to it.
    scratch = Path(tempfile.mkdtemp(prefix="autoresearch-", dir=env.get("RUNNER_TEMP") or None))
    runner.set_outputs(unfinished)
    try:
        return run(
            runner,
            Runtime(
                Access.from_environment(env),
                scratch,
                runner.log,
                lasting=False,
                env=env,
                prepare_sandbox=cache(lambda: prepare_sandbox(env)),
            ),
        )
    except ExplainedError as error:
        runner.annotate("error", str(error), title="Autoresearch: INCOMPLETE")
        runner.summarise(f"## Autoresearch: INCOMPLETE\n\n{inline(str(error))}\n")
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_INCOMPLETE
