"""Writes a gate's check run. It is created complete, so none is ever left in progress."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from autoresearch.domain.results import GateResult, Result, Review
from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull, read_pull
from autoresearch.github.stored_state import BODY_BYTES
from autoresearch.reports.annotations import annotations
from autoresearch.reports.markdown import breakdown, summary
from autoresearch.reports.wording import in_mode
from autoresearch.settings.schema import Mode
from autoresearch.text.plaintext import clip
from autoresearch.values import digest

# One request takes 50, and a further one that is repeated would append its annotations twice.
_MOST_ANNOTATIONS = 50
_CONCLUSIONS = {Result.PASS: "success", Result.FAIL: "failure", Result.SKIPPED: "skipped"}
_BLOCKING = ("failure", "action_required")
_IDENTITY = re.compile(r"[0-9]{1,10}:\w+")
_HELD = "held"


class _Run(NamedTuple):
    identity: str
    """The pull request's number, a colon, and a hash of what it says."""
    conclusion: str


def _conclusion(review: Review, gate: GateResult) -> str:
    # `neutral` satisfies a required check, and `action_required` does not.
    unfinished = "action_required" if review.incomplete_blocks else "neutral"
    return _CONCLUSIONS.get(gate.result, unfinished)


@dataclass(frozen=True)
class _Slot:
    """The runs of one gate's check on one commit."""

    api: Api
    pull: Pull
    gate: str
    mode: Mode

    @property
    def _name(self) -> str:
        return f"autoresearch / {self.gate}"

    def runs(self) -> list[_Run]:
        """Oldest first. A workflow's job may have the same name, and does not count."""
        path = f"{self.pull.address.root}/commits/{self.pull.head}/check-runs"
        runs = self.api.get(path, check_name=self._name, filter="all", per_page=100)["check_runs"]
        return [
            _Run(run["external_id"], run["conclusion"])
            for run in sorted(runs, key=lambda run: run["id"])
            if _IDENTITY.fullmatch(run["external_id"] or "")
        ]

    def _rivals(self, runs: Sequence[_Run]) -> Iterator[tuple[Pull, _Run]]:
        """Other open pull requests with this head. A check belongs to the commit, so they share it."""
        address = self.pull.address
        for number, run in {int(run.identity.partition(":")[0]): run for run in runs}.items():
            if number != address.number:
                other = read_pull(self.api, replace(address, number=number))
                if other.is_open and other.head == self.pull.head:
                    yield other, run

    def write(
        self, outcome: GateResult, conclusion: str, text: str, marks: Sequence[object], anew: bool
    ) -> None:
        address, runs = self.pull.address, self.runs()
        title = f"{in_mode(self.mode, outcome.result)}: {outcome.reason}"
        if conclusion in _BLOCKING and not self.mode.blocks:
            conclusion = "neutral"
        mark = digest(conclusion, outcome.reason if self.mode.blocks else title, marks, length=12)
        for other, theirs in self._rivals(runs):
            if self.pull.from_fork and not other.from_fork:
                return
            blocked = theirs.conclusion in _BLOCKING and not theirs.identity.endswith(_HELD)
            if blocked and conclusion not in _BLOCKING and other.from_fork == self.pull.from_fork:
                why = (
                    f"Pull request {other.address.number} has the same head commit, and does not pass. They "
                    "share this check, so fix or close that one."
                )
                title, conclusion, mark = f"{Result.INCOMPLETE}: {why}", "action_required", _HELD
        identity = f"{address.number}:{mark}"

        def written() -> bool:
            return self.runs()[-1:] == [(identity, conclusion)]

        if not anew and runs[-1:] == [(identity, conclusion)]:
            return
        run = {
            "name": self._name,
            "head_sha": self.pull.head,
            "external_id": identity,
            "conclusion": conclusion,
            "output": {"title": clip(title, 200), "summary": text, "annotations": marks},
            "details_url": self.pull.url,
        }
        self.api.write("POST", f"{address.root}/check-runs", run, landed=written)


def write_check(api: Api, pull: Pull, review: Review, gate: str, *, anew: bool = False) -> None:
    """`anew` writes it even if it says what the last one did."""
    slot, outcome = _Slot(api, pull, gate, review.mode), review.gates[gate]
    # GitHub shows a missing check as expected. A red one would throw the pull request out of a merge queue.
    if (
        review.awaited
        and review.mode.blocks
        and outcome.result is Result.INCOMPLETE
        and gate in ("regression", "ship")
        and not slot.runs()
    ):
        return
    if review.unposted and outcome.result is not Result.FAIL:
        outcome = GateResult(Result.INCOMPLETE, review.unposted)
    text = summary(review, limit=BODY_BYTES, repository_url=pull.repository_url, pull_url=pull.url)
    # They would stand in the diff, as comments do.
    marks = [] if review.mode is Mode.SHADOW else annotations(review, gate)[:_MOST_ANNOTATIONS]
    slot.write(outcome, _conclusion(review, outcome), text, marks, anew)


def first_seen(api: Api, pull: Pull) -> datetime | None:
    """When the head was pushed, as its earliest check suite shows. Its own date could be anything."""
    suites = api.get(f"{pull.address.root}/commits/{pull.head}/check-suites", per_page=100)["check_suites"]
    return min((datetime.fromisoformat(s["created_at"]) for s in suites if s["created_at"]), default=None)


def write_breakdown(api: Api, pull: Pull, why: str, mode: Mode, *, anew: bool = False) -> None:
    """The required check, when there is no review to show."""
    _Slot(api, pull, "ship", mode).write(
        GateResult(Result.INCOMPLETE, why), "action_required", breakdown(why, mode), [], anew
    )
