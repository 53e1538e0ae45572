"""Writes a gate's check run. It is created complete, so none is ever left in progress."""

from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch.core.markdown import inline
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


@dataclass(frozen=True)
class _Slot:
    """The runs of one gate's check on one commit."""

    api: Api
    pull: Pull
    gate: str

    @property
    def _name(self) -> str:
        return f"autoresearch / {self.gate}"

    def latest(self) -> tuple[str, str] | None:
        """Its identity and conclusion. A workflow's job may have the same name, and does not count."""
        path = f"{self.pull.address.root}/commits/{self.pull.head}/check-runs"
        runs = self.api.get(path, check_name=self._name, per_page=100)["check_runs"]
        own = [run for run in runs if ":" in (run["external_id"] or "")]
        run = max(own, key=lambda run: run["id"], default=None)
        return run and (run["external_id"], run["conclusion"])

    def write(
        self, outcome: GateResult, conclusion: str, text: str, marks: Sequence[object], anew: bool
    ) -> None:
        address = self.pull.address
        identity = f"{address.number}:{digest(conclusion, outcome.reason, marks, length=12)}"

        def written() -> bool:
            return self.latest() == (identity, conclusion)

        if not anew and written():
            return
        title = clipped(f"{outcome.result}: {outcome.reason}", 200)
        run = {
            "name": self._name,
            "head_sha": self.pull.head,
            "external_id": identity,
            "conclusion": conclusion,
            "output": {"title": title, "summary": text, "annotations": marks},
            "details_url": f"{self.pull.repository_url}/pull/{address.number}",
        }
        self.api.write("POST", f"{address.root}/check-runs", run, landed=written)


def write_check(api: Api, pull: Pull, review: Review, gate: str, *, anew: bool = False) -> None:
    """`anew` writes it even if it says what the last one did."""
    slot, outcome = _Slot(api, pull, gate), review.gates[gate]
    # GitHub shows a missing check as expected. A red one would throw the pull request out of a merge queue.
    if (
        review.awaited
        and outcome.result is Result.INCOMPLETE
        and gate in ("regression", "ship")
        and not slot.latest()
    ):
        return
    if review.unposted and outcome.result is not Result.FAIL:
        outcome = GateResult(Result.INCOMPLETE, review.unposted)
    text = summary(review, limit=BODY_BYTES, repository_url=pull.repository_url)
    slot.write(
        outcome, _conclusion(review, outcome), text, annotations(review, gate)[:_MOST_ANNOTATIONS], anew
    )


def write_breakdown(api: Api, pull: Pull, why: str, *, anew: bool = False) -> None:
    """The required check, when there is no review to show."""
    text = f"## Autoresearch: INCOMPLETE\n\n{inline(clipped(why, 5000))}\n"
    _Slot(api, pull, "ship").write(GateResult(Result.INCOMPLETE, why), "action_required", text, [], anew)
