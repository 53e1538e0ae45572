"""Reads what is still open on a pull request, for someone other than its reviewer."""

from pathlib import Path

from autoresearch.domain.findings import ranked
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, read_conversation
from autoresearch.github.pulls import PullAddress, read_pull
from autoresearch.github.stored_state import read_review_state, summary_state
from autoresearch.pull_request.fetching import cached_clone, fetch_target
from autoresearch.reports.json_report import VERSION, finding_data
from autoresearch.text.masking import mask_data

_ACTIONS = "github-actions"


def _reviewed(api: Api, address: PullAddress, app: str | None) -> Conversation:
    """Anyone can post a comment that looks like a review, so only these authors count."""
    for bot in (app.lower().removesuffix("[bot]") if app else _ACTIONS, ""):
        if summary_state(conversation := read_conversation(api, address, bot)):
            return conversation
    raise UsageError(
        f"The pull request has no readable review by {app or 'the Action'}, or by you.",
        "Wait for its review. If an App reviews it, start the server with `--app SLUG`.",
    )


def open_findings(api: Api, address: PullAddress, app: str | None, cache: Path) -> dict[str, object]:
    pull = read_pull(api, address)
    state = read_review_state(_reviewed(api, pull.address, app))
    with cached_clone(cache, pull.clone_url) as git:
        threshold = fetch_target(git, pull, api.token, cache).settings.fail_on.severity
    findings = (f for f in state.findings if f.is_open and f.fingerprint not in state.accepted)
    decision = state.decision if state.decision and state.decision.head == pull.head else None
    return {
        "version": VERSION,
        "head": pull.head,
        "reviewed_head": state.verdicts and state.verdicts.head,
        "verdict": decision and decision.verdict,
        "findings": mask_data([finding_data(f, f.blocks(threshold)) for f in ranked(findings, threshold)]),
    }
