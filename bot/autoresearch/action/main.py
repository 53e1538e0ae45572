"""What the action.yml files run."""

from collections.abc import Callable, Mapping

from autoresearch.action.comment_job import run_comment
from autoresearch.action.regression_job import run_regression
from autoresearch.action.review_job import run_review
from autoresearch.action.runner import Runner
from autoresearch.action.ship_job import run_ship
from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_USAGE, Result
from autoresearch.domain.stability import Stability
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.progress import progress_to
from autoresearch.pull_request.comments.events import COMMENT_EVENTS
from autoresearch.reports.markdown import breakdown

# Each job, with the outputs that stand if it gets no further.
_JOBS: dict[str, tuple[Callable[[Runner], int], dict[str, str]]] = {
    "ship": (run_ship, {"verdict": Result.INCOMPLETE}),
    "review": (run_review, {"verdict": Result.INCOMPLETE}),
    "comment": (run_comment, {"record": "false"}),
    "regression": (run_regression, {"verdict": Stability.BASELINE_UNAVAILABLE, "result": Result.INCOMPLETE}),
}


def run_action(job: str, env: Mapping[str, str]) -> int:
    runner = Runner(env)
    comment = job == "review" and env.get("GITHUB_EVENT_NAME") in COMMENT_EVENTS
    run, unfinished = _JOBS["comment" if comment else job]
    runner.set_outputs(unfinished)
    try:
        with progress_to(runner.log):
            return run(runner)
    except ExplainedError as error:
        runner.annotate("error", str(error), title="Autoresearch: INCOMPLETE")
        runner.summarise(breakdown(str(error)))
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_INCOMPLETE
