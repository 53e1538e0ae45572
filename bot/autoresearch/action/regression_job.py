"""The job that runs the tests. It has no secrets, posts nothing, and its own status is the check."""

from autoresearch.action.event import read_event
from autoresearch.action.jobs import connect, handover, repository, show
from autoresearch.action.runner import Runner
from autoresearch.flows.pull_request import preview_pull
from autoresearch.flows.run_folder import write_run_folder
from autoresearch.flows.runtime import Options, Runtime


def run_regression(runner: Runner, runtime: Runtime) -> int:
    api, token = connect(runtime)
    pull = read_event(runtime.env, api)
    # If the workflow gave this job a key after all, the tests could read it from our process.
    options = Options(
        gates=("regression",), sandbox=bool(runtime.access.secret), on_pull_request=True, for_ship=True
    )
    with repository(runtime, pull) as git:
        outcome = preview_pull(git, pull, token, runtime, options)
    review = outcome.review
    show(runner, pull, review, annotate=True)
    folder = write_run_folder(runtime.cache / "reports", "regression", f"pr {pull.address.number}", outcome)
    runner.set_outputs(
        {
            "verdict": review.stability.verdict if review.stability else "",
            "result": review.gates["regression"].result,
            "verdicts": handover(review),
            "base": review.base,
            "head": review.head,
            "verdict-file": folder / "review.json",
            "report": folder,
        }
    )
    return review.exit_status
