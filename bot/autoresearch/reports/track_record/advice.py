"""Says whether to require the check. docs/commands/backtest.md gives the rule."""

from dataclasses import dataclass
from enum import StrEnum

from autoresearch.domain.results import Result
from autoresearch.reports.track_record.figures import Figures
from autoresearch.text.plaintext import count

FEWEST_CHANGES = 20
MOST_INCOMPLETE, MOST_DISPUTED = 0.05, 0.10
_REQUIRE = "require `autoresearch / ship` on the branch."


class Recommendation(StrEnum):
    REQUIRE = "require"
    READ_BLOCKS = "read the blocks"
    NOT_YET = "not yet"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class RolloutAdvice:
    recommendation: Recommendation
    headline: str
    why: str
    next_step: str


def _cannot_tell(figures: Figures) -> RolloutAdvice | None:
    record, total = figures.record, figures.total
    if record.is_backtest and record.unread:
        why = f"Only {total:,} of {count(total + record.unread, 'change')} have been reviewed."
        return RolloutAdvice(Recommendation.UNKNOWN, "Too early to tell", why, "Run the same command again.")
    if record.unread > (total + record.unread) * MOST_INCOMPLETE:
        why = f"The records of {_share(record.unread, total + record.unread)} could not be read."
        step = "Upgrade Autoresearch, in case a newer release wrote them, or run a backtest."
        return RolloutAdvice(Recommendation.UNKNOWN, "Too much is missing to tell", why, step)
    if total < FEWEST_CHANGES:
        why = f"This covers {count(total, 'change')}, and advice needs {FEWEST_CHANGES}."
        step = "Raise `--last`." if record.is_backtest else "Give an earlier `--since`, or run a backtest."
        return RolloutAdvice(Recommendation.UNKNOWN, "Too few changes to tell", why, step)
    if figures.verdicts[Result.PASS] == total and len(figures.idle_gates) == len(figures.gates):
        why = "No gate judged any change, so their passing shows nothing."
        step = "Check `gates` and `--gates`, and run `autoresearch doctor`."
        return RolloutAdvice(Recommendation.UNKNOWN, "Nothing was checked", why, step)
    return None


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"


def _share(number: int, total: int) -> str:
    return f"{number:,} of {count(total, 'change')} ({_percent(number / total)})"


def advise(figures: Figures) -> RolloutAdvice:
    if unknown := _cannot_tell(figures):
        return unknown
    total, unfinished = figures.total, figures.verdicts[Result.INCOMPLETE]
    blocked, disputed = len(figures.blocked), len(figures.disputed)
    stops = "would have blocked" if figures.record.is_backtest else "failed"
    said = f"It {stops} {_share(blocked, total) if blocked else f'none of {total:,} changes'}"
    said += (
        f", and could not finish on {unfinished:,} ({_percent(unfinished / total)})." if unfinished else "."
    )
    if disputed:
        said += f" The team went ahead with {disputed:,} anyway."
    elif blocked:
        said += " No block is disputed."
    if unfinished > total * MOST_INCOMPLETE:
        step = "Fix the most common cause of INCOMPLETE, below. Until then, use `mode: advisory`."
        return RolloutAdvice(Recommendation.NOT_YET, "Do not require the check yet", said, step)
    if disputed > total * MOST_DISPUTED:
        step = "Read the blocks below, and tune the settings. Until then, use `mode: advisory`."
        return RolloutAdvice(Recommendation.NOT_YET, "Do not require the check yet", said, step)
    if disputed:
        headline = f"Require the check, if you agree with {count(disputed, 'block')}"
        step = f"Read the disputed blocks below. If you would have wanted them, {_REQUIRE}"
        return RolloutAdvice(Recommendation.READ_BLOCKS, headline, said, step)
    headline = "Require the check, for the gates that ran" if figures.record.left_out else "Require the check"
    return RolloutAdvice(Recommendation.REQUIRE, headline, said, f"On GitHub, {_REQUIRE}")
