"""The job that holds the model's key, and posts the review."""

from autoresearch.action.event import read_event
from autoresearch.action.jobs import repository, show
from autoresearch.action.runner import Runner
from autoresearch.core.errors import UsageError
from autoresearch.flows.pull_request import SupersededError, review_pull
from autoresearch.flows.run_folder import write_run_folder
from autoresearch.flows.runtime import Options, Runtime, chosen_gates
from autoresearch.github.api import Api, Endpoint
from autoresearch.github.pulls import read_pull


def run_review(runner: Runner, runtime: Runtime) -> int:
    event, endpoint = read_event(runtime.env), Endpoint.from_environment(runtime.env)
    if not endpoint.token:
        raise UsageError("There is no GitHub token.", "Leave the `github-token` input at its default.")
    gates = chosen_gates(runtime.env.get("AUTORESEARCH_GATES"), default=("predict",))
    api = Api(endpoint)
    pull = read_pull(api, event.address)
    if pull.head != event.head:
        raise SupersededError(pull.head)
    with repository(runtime, pull) as git:
        options = Options(gates=gates, sandbox=True, on_pull_request=True)
        published = review_pull(git, api, pull, endpoint.token, runtime, options)
    outcome = published.outcome
    # A fork's token is read-only by design, so there is nothing to mend.
    if (forbidden := published.forbidden) and not pull.from_fork:
        warning = f"Could not write {' or '.join(forbidden)}. {next(iter(forbidden.values()))}"
        runner.annotate("warning", warning, title="Autoresearch")
        outcome = outcome.noting(warning)
    review = outcome.review
    show(runner, pull, review, annotate=not published.has_check)
    runner.set_outputs(
        {
            "verdict": review.verdict,
            "head": review.head,
            "findings": len(review.findings),
            "blockers": sum(map(review.blocks, review.findings)),
            "cost-usd": f"{review.usage.cost_usd:.4f}",
            "report": write_run_folder(
                runtime.cache / "reports", "review", f"pr {pull.address.number}", outcome
            ),
        }
    )
    return review.exit_status
