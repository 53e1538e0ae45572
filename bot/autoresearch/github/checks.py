"""Writes a gate's check run. It is created complete, so none is ever left in progress."""

from autoresearch.core.plaintext import clipped
from autoresearch.core.results import GateResult, Result, Review
from autoresearch.core.settings import OnIncomplete
from autoresearch.core.values import digest
from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull
from autoresearch.github.stored_state import BODY_BYTES
from autoresearch.reports.annotations import annotations
from autoresearch.reports.markdown import summary

# One request takes 50, and a further one that is repeated would append its annotations twice.
_MOST_ANNOTATIONS = 50
_CONCLUSIONS = {Result.PASS: "success", Result.FAIL: "failure", Result.SKIPPED: "skipped"}


def _conclusion(review: Review, gate: GateResult) -> str:
    if gate.advisory and gate.result in (Result.FAIL, Result.INCOMPLETE):
        return "neutral"
    # `neutral` satisfies a required check, and `action_required` does not.
    unfinished = "neutral" if review.settings.on_incomplete is OnIncomplete.PASS else "action_required"
    return _CONCLUSIONS.get(gate.result, unfinished)


def write_check(api: Api, pull: Pull, review: Review, gate: str) -> None:
    name, outcome = f"autoresearch / {gate}", review.gates[gate]
    if review.unposted and outcome.result is not Result.FAIL:
        outcome = GateResult(Result.INCOMPLETE, review.unposted)
    conclusion, marks = _conclusion(review, outcome), annotations(review, gate)[:_MOST_ANNOTATIONS]
    identity = f"{pull.address.number}:{digest(conclusion, outcome.reason, marks, length=12)}"

    def written() -> bool:
        listed = api.get(
            f"{pull.address.root}/commits/{review.head}/check-runs", check_name=name, per_page=100
        )
        latest = max(listed["check_runs"], key=lambda run: run["id"], default=None)
        return latest is not None and (latest["external_id"], latest["conclusion"]) == (identity, conclusion)

    if written():
        return
    output = {
        "title": clipped(f"{outcome.result}: {outcome.reason}", 200),
        "summary": summary(review, limit=BODY_BYTES, repository_url=pull.repository_url),
        "annotations": marks,
    }
    run = {
        "name": name,
        "head_sha": review.head,
        "external_id": identity,
        "conclusion": conclusion,
        "output": output,
    }
    details = {"details_url": f"{pull.repository_url}/pull/{pull.address.number}"}
    api.write("POST", f"{pull.address.root}/check-runs", run | details, landed=written)
