"""What a backtest keeps of one change, so that it can resume: a file in the cache folder."""

from autoresearch.domain.outcomes import Amount, ChangeOutcome
from autoresearch.state.record import CachedRecord


class BacktestEntry(CachedRecord):
    NAME = "A backtest's record of a change"

    spent_usd: Amount = 0.0
    """By every attempt, as a later one reuses the answers that an earlier one paid for."""
    outcome: ChangeOutcome | None = None
