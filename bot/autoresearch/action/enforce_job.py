"""The job that has open pull requests decided again when a push ends shadow or advisory mode."""

from autoresearch.action.event import read_payload
from autoresearch.action.jobs import connect
from autoresearch.action.runner import Runner
from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_PASS
from autoresearch.errors import UsageError
from autoresearch.github.errors import GitHubError
from autoresearch.github.reruns import rerun_ship
from autoresearch.pull_request.enforcement import passed_on_trial


def run_enforce(runner: Runner) -> int:
    repository, push = read_payload(runner.env)
    if runner.env.get("GITHUB_EVENT_NAME") != "push":
        raise UsageError("The stage `enforce` is for a push.", "Trigger its workflow with `push`.")
    api, status = connect(runner), EXIT_PASS
    pulls = passed_on_trial(api, repository, push["ref"], push["before"], push["after"])
    if not pulls:
        runner.log("No open pull request comes out of shadow or advisory mode with this push.")
    for pull in pulls:
        try:
            rerun_ship(api, pull)
        except GitHubError as error:
            status = EXIT_INCOMPLETE
            why = f"Pull request {pull.address.number} keeps the check that it had. {error}"
            runner.annotate("error", why, title="Autoresearch")
        else:
            runner.log(f"Pull request {pull.address.number} is being decided again.")
    return status
