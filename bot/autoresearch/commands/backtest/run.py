"""Takes a backtest through its changes: what is left to do, what it may spend, and when it stops."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autoresearch.commands.backtest.merged import MergedChange
from autoresearch.commands.backtest.replay import Replay
from autoresearch.domain.outcomes import ChangeOutcome
from autoresearch.domain.results import Result
from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.factory import ModelFactory
from autoresearch.model.store import PrefixedCache
from autoresearch.state.backtest import BacktestEntry
from autoresearch.values import digest

# These say nothing of the change, and every later one would meet them too.
_LASTING = (Cause.AUTH, Cause.QUOTA, Cause.BAD_MODEL, Cause.BAD_ADDRESS, Cause.OUTAGE)


class Backtest:
    def __init__(
        self, replay: Replay, changes: Sequence[MergedChange], models: ModelFactory, cap: float, fresh: bool
    ) -> None:
        self._replay, self._changes, self._models, self._cap = replay, changes, models, cap
        self._fresh = fresh
        has_key = bool(models.access.secret) and replay.options.asks_model(replay.today.settings)
        self._identity = digest(replay.identity, has_key)
        self._entries = {
            change.head: BacktestEntry() if fresh else BacktestEntry.load(self._file(change))
            for change in changes
        }
        self._over_cap: ModelError | None = None
        self.spent = 0.0
        """By this run."""
        self.stopped = ""
        """Why it ended early, if it did."""

    def _file(self, change: MergedChange) -> Path:
        return self._replay.cache / "backtests" / f"{digest(self._identity, change.base, change.head)}.json"

    @property
    def outcomes(self) -> dict[str, ChangeOutcome]:
        return {commit: entry.outcome for commit, entry in self._entries.items() if entry.outcome}

    def due(self) -> list[MergedChange]:
        """Those with no result. Once all have one, a further run tries the unfinished ones again."""
        outcomes = self.outcomes
        return [change for change in self._changes if change.head not in outcomes] or [
            change for change in self._changes if Result.INCOMPLETE is outcomes[change.head].verdict
        ]

    def _charge(self, dollars: float, _for_fork: bool) -> None:
        """Refuses a request whole, so that no change gets a poorer review than its pull request would."""
        if dollars > 0 and self.spent + dollars > self._cap:
            self._over_cap = ModelError(
                Cause.BUDGET,
                f"The next request could cost ${dollars:.2f}, and take this run past its ${self._cap:.2f}.",
                "Run it again to continue, or raise --max-cost.",
            )
            raise self._over_cap
        self.spent += dollars

    def _why_stop(self, models: ModelFactory) -> str:
        if models.interrupt.is_set():
            return "It was interrupted. Run it again to continue."
        return next((str(e) for e in models.failures if e is self._over_cap or e.cause in _LASTING), "")

    def _review(self, change: MergedChange) -> ChangeOutcome | None:
        file, entry = self._file(change), self._entries[change.head]
        # Answers that another run paid for would make this change look cheaper than it is.
        answers = self._models.answers and PrefixedCache(self._models.answers, file.stem)
        models = replace(self._models, answers=answers, charge=self._charge, _clients=[])
        began, before = time.monotonic(), self.spent
        outcome = self._replay.outcome(change, models)
        entry = entry.but(spent_usd=round(entry.spent_usd + max(self.spent - before, 0), 6))
        self.stopped = self._why_stop(models)
        if not self.stopped:
            seconds = round(time.monotonic() - began, 2)
            entry = entry.but(outcome=outcome.but(cost_usd=entry.spent_usd, seconds=seconds))
        self._entries[change.head] = entry
        entry.save(file)
        return None if self.stopped else entry.outcome

    def run(self) -> Iterator[ChangeOutcome]:
        """Yields each result once it is stored."""
        due = self.due()
        # Or a resume would take the results that were to be replaced.
        for change in due if self._fresh else ():
            self._file(change).unlink(missing_ok=True)
        for change in due:
            if not (outcome := self._review(change)):
                return
            yield outcome
