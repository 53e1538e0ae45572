"""The job that audits a whole branch, on a schedule or by hand.

Anyone can read a public repository's logs, job pages and artifacts. So there the findings, their number
and the audit's own messages go only to code scanning.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rich.console import Console

from autoresearch.action.audit_answers import CarriedAnswers
from autoresearch.action.audit_state import CarriedState
from autoresearch.action.event import read_payload
from autoresearch.action.jobs import clients, connect, sarif_files
from autoresearch.action.runner import SUMMARY_BYTES, Runner
from autoresearch.commands.audit.alerts import dismissals, gaps_of, standing_alerts
from autoresearch.commands.audit.run import run_audit as audit_scope
from autoresearch.commands.run_folder import write_run_folder
from autoresearch.commands.security.arguments import SecurityArguments
from autoresearch.domain.alerts import Alert
from autoresearch.domain.results import EXIT_INCOMPLETE, Result
from autoresearch.errors import ExplainedError, UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.github.code_scanning import NoCodeScanningError, read_alerts, upload_analysis
from autoresearch.github.errors import GitHubError
from autoresearch.github.visibility import is_public
from autoresearch.progress import progress_to
from autoresearch.pull_request.fetching import cached_clone, fetch_with_history
from autoresearch.repo.remote import Remote
from autoresearch.repo.targets import scoped_target
from autoresearch.reports import terminal, wording
from autoresearch.reports.code_scanning import as_analysis
from autoresearch.reports.markdown import summary
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.values import digest

_NAME = "autoresearch-audit"
_MODEL_OFF = "The model was turned off with `model: false`."


@dataclass(frozen=True)
class _Branch:
    """What is audited, as GitHub knows it."""

    root: str
    url: str
    clone_url: str
    ref: str
    commit: str
    public: bool

    @property
    def name(self) -> str:
        return self.ref.split("/", 2)[2]


def _branch(runner: Runner, api: Api) -> _Branch:
    """A schedule's event says little, and what it says of visibility may be out of date."""
    root = f"/repos/{read_payload(runner.env)[0]}"
    about = api.get(root)
    public = is_public(about)
    ref = runner.env["GITHUB_REF"]
    if public and ref != f"refs/heads/{about['default_branch']}":
        raise UsageError(
            "In a public repository only the default branch is audited, since code scanning shows a "
            "branch's alerts to everyone on its pull request.",
            "Run the workflow on the default branch, or audit this one on your own machine.",
        )
    return _Branch(root, about["html_url"], about["clone_url"], ref, runner.env["GITHUB_SHA"], public)


def _options(runner: Runner) -> ReviewOptions:
    if (model := runner.env.get("AUTORESEARCH_MODEL", "").strip().lower() or "true") not in ("true", "false"):
        raise UsageError(
            f"The input `model` is `{model}`.", "Set it to true, or to false to run only the scanners."
        )
    return ReviewOptions(
        gates=("security",),
        command="security",
        model_off=_MODEL_OFF if model == "false" else "",
        sarif=sarif_files(runner),
        sarif_root=runner.workspace,
    )


@contextmanager
def _hide_findings() -> Iterator[None]:
    """Progress lines can name a finding's file, and the text of a bug can quote a finding."""
    try:
        with progress_to(None):
            yield
    except (ExplainedError, OSError):
        raise
    except Exception as error:  # noqa: BLE001  (its text must not reach the error boundary)
        raise UnavailableError(
            f"Autoresearch hit a bug ({type(error).__name__}). Its text is left out of this public log.",
            "Run `autoresearch security --scope .` on your own machine, and please report what it says.",
        ) from None


def _upload(
    runner: Runner, api: Api, branch: _Branch, category: str, run: ReviewRun, alerts: list[Alert]
) -> GitHubError | None:
    workflow = runner.env.get("GITHUB_WORKFLOW_REF", "").partition("@")[0].split("/", 2)[-1]
    sarif = as_analysis(
        run.review, category, standing_alerts(run, alerts), gaps_of(run), workflow or ".github/workflows"
    )
    try:
        upload_analysis(api, branch.root, branch.ref, branch.commit, sarif)
    except GitHubError as error:
        # GitHub's own words can quote the analysis.
        if branch.public and not isinstance(error, NoCodeScanningError):
            return GitHubError(f"Code scanning did not take the analysis ({error.status}).", error.remedy, 0)
        return error
    return None


def _show_in_public(runner: Runner, branch: _Branch, run: ReviewRun, *, uploaded: bool) -> None:
    review = run.review
    text = f"The audit of {branch.commit[:7]} ended with {review.verdict}."
    if run.options.model_off:
        text += " Only the scanners looked."
    if left := [each.subject.lower() for each in review.extent if not each.checked]:
        text += f" Not fully checked: {' and '.join(left)}."
    if uploaded:
        text += (
            f" The details are in code scanning, for maintainers only: {branch.url}/security/code-scanning"
        )
    if review.exit_status:
        runner.annotate("error", text, title=f"Autoresearch: {review.verdict}")
    else:
        runner.log(text)
    runner.summarise(f"## Autoresearch audit: {review.verdict}\n\n{text}\n")


def _show_in_private(runner: Runner, branch: _Branch, run: ReviewRun) -> None:
    review = run.review
    terminal.show(review, Console(width=120, color_system="standard"))
    if review.exit_status:
        runner.annotate("error", wording.headline(review), title=f"Autoresearch: {review.verdict}")
    runner.summarise(summary(review, limit=SUMMARY_BYTES, repository_url=branch.url))
    runner.set_outputs(
        {
            "findings": len(review.findings),
            "blockers": sum(map(review.blocks, review.findings)),
            "cost-usd": f"{review.usage.cost_usd:.4f}",
            "report": write_run_folder(runner.scratch / "reports", "security", "audit", run),
        }
    )


def _audit(runner: Runner, api: Api, branch: _Branch) -> int:
    arguments = SecurityArguments.parse({"scope": runner.env.get("AUTORESEARCH_SCOPE", "").strip() or "."})
    scope, options = arguments.scope, _options(runner)
    category = _NAME if scope == ("**",) else f"{_NAME}-{digest(sorted(scope), length=8)}"
    state = CarriedState.of(runner, f"{category}-state-{digest(branch.ref, length=8)}", public=branch.public)
    trouble: GitHubError | None = None
    try:
        alerts = read_alerts(api, branch.root, branch.ref, category)
    except NoCodeScanningError as error:
        # The findings would have nowhere to go, so nothing is spent on them.
        if branch.public:
            raise
        alerts, trouble = [], error
    state.restore(api, branch.root, branch.name)
    runner.log(f"Auditing {branch.name} at {branch.commit[:7]}, with its history.")
    with cached_clone(runner.scratch, branch.clone_url) as git:
        whole = fetch_with_history(git, Remote(branch.clone_url, api.token), branch.commit)
        target = arguments.apply(scoped_target(whole, scope))
        options = replace(options, dismissed=dismissals(alerts))
        (models, executors), answers = clients(runner), CarriedAnswers(state.folder)
        run = audit_scope(target, options, replace(models, answers=answers), executors, state.folder)
        answers.save()
        state.keep()
        trouble = trouble or _upload(runner, api, branch, category, run, alerts)
        if branch.public:
            _show_in_public(runner, branch, run, uploaded=not trouble)
        else:
            _show_in_private(runner, branch, run)
    verdict, status = run.review.verdict, run.review.exit_status
    if isinstance(trouble, NoCodeScanningError) and not branch.public:
        runner.annotate("warning", f"The findings are only on this page. {trouble}", title="Autoresearch")
    elif trouble:
        runner.annotate("error", f"The findings were not uploaded. {trouble}", title="Autoresearch")
        verdict, status = (verdict, status) if status else (Result.INCOMPLETE, EXIT_INCOMPLETE)
    runner.set_outputs({"verdict": verdict, "head": branch.commit})
    return status


def run_audit(runner: Runner) -> int:
    api = connect(runner)
    branch = _branch(runner, api)
    if not branch.public:
        return _audit(runner, api, branch)
    with _hide_findings():
        return _audit(runner, api, branch)
