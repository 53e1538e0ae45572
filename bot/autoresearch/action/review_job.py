"""The job that holds the model's key, and posts the review."""

from autoresearch.action.event import read_event
from autoresearch.action.jobs import connect, handover, repository, show, workspace
from autoresearch.action.runner import Runner
from autoresearch.core.family import MODEL_GATES
from autoresearch.flows.fetching import fetch_subject
from autoresearch.flows.pull_request import SupersededError, review_pull
from autoresearch.flows.queue import review_queued
from autoresearch.flows.run_folder import write_run_folder
from autoresearch.flows.runtime import Options, Runtime, chosen_gates
from autoresearch.github.pulls import read_pull


def run_review(runner: Runner, runtime: Runtime) -> int:
    api, token = connect(runtime)
    event = read_event(runtime.env, api)
    options = Options(
        gates=chosen_gates(runtime.env.get("AUTORESEARCH_GATES"), default=MODEL_GATES),
        sandbox=True,
        on_pull_request=True,
        for_ship=True,
        sarif=tuple(
            workspace(runtime) / name.strip()
            for name in runtime.env.get("AUTORESEARCH_SARIF", "").splitlines()
            if name.strip()
        ),
        sarif_root=workspace(runtime),
    )
    pull = event if event.queued else read_pull(api, event.address)
    if pull.head != event.head:
        raise SupersededError(pull.head)
    with repository(runtime, pull) as git:
        if pull.queued:
            published = review_queued(
                api, pull, fetch_subject(git, pull, token, runtime, options), runtime, options
            )
        else:
            published = review_pull(git, api, pull, runtime, options)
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
            "verdicts": handover(review, len(outcome.state.commands)),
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
