"""The words that the page and the terminal share."""

from typing import NamedTuple

from autoresearch.domain.outcomes import MODEL, ChangeOutcome, FindingOutcome
from autoresearch.domain.results import Result
from autoresearch.reports.track_record.figures import Figures
from autoresearch.text.plaintext import count, list_names

_SOUND_RUN = 10


class KeyFigure(NamedTuple):
    name: str
    value: str
    detail: str


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "not known"
    return f"{seconds:.{int(seconds < 10)}f} s" if seconds < 100 else f"{seconds / 60:,.1f} min"


def key_figures(figures: Figures) -> list[KeyFigure]:
    backtest, total, each = figures.record.is_backtest, figures.total, max(figures.total, 1)
    blocked, decided = len(figures.blocked), figures.decided
    overridden = "" if backtest else f", {len(figures.overridden):,} overridden"
    return [
        KeyFigure(
            "Would have blocked" if backtest else "Blocked",
            f"{blocked:,} of {total:,}",
            f"{len(figures.disputed):,} disputed{overridden}",
        ),
        KeyFigure(
            "Could not finish",
            f"{figures.verdicts[Result.INCOMPLETE]:,} of {total:,}",
            count(len(figures.causes), "cause"),
        ),
        KeyFigure("Comments per change", f"{figures.comments / each:.2f}", f"{figures.comments:,} in all"),
        KeyFigure(
            "Findings changed later" if backtest else "Findings acted on",
            f"{figures.acted_on / decided:.0%}" if decided else "n/a",
            f"{figures.acted_on:,} of {decided:,}" if decided else "none to go by",
        ),
        KeyFigure("Cost per change", dollars(figures.cost / each), f"{dollars(figures.cost)} in all"),
        KeyFigure(
            "Median time",
            duration(figures.median_seconds),
            f"at most {duration(max(figures.times))}" if figures.times else "none recorded",
        ),
    ]


def limits(figures: Figures) -> list[str]:
    """What the advice does not rest on."""
    record, said = figures.record, []
    no_model = MODEL in record.left_out
    idle = [f"the {name} gate" for name in figures.idle_gates if not (no_model and name == "predict")]
    if unseen := list(dict.fromkeys([*record.left_out, *idle])):
        said.append(f"This says nothing of what did not run: {list_names(unseen, 6)}.")
    untested = [change.gates.get("regression") is Result.INCOMPLETE for change in record.changes]
    if record.is_backtest and any(untested) and (latest := untested.index(True)) >= _SOUND_RUN:
        said.append(
            f"The tests could not finish only before the latest {latest:,} changes. Old commits meet today's "
            f"dependencies, which their pull requests did not: try `--last {latest}`."
        )
    if figures.missed:
        said.append(f"It passed {count(len(figures.missed), 'change')} that the team later reverted.")
    if trial := [f"{number:,} in {mode} mode" for mode, number in figures.modes.items() if mode != "enforce"]:
        said.append(f"The verdicts of {' and '.join(trial)} count here, and blocked nothing.")
    return [*said, *record.notes]


def aftermath(change: ChangeOutcome) -> str:
    """What came of a change that was blocked or overridden."""
    if change.override:
        return change.override
    if change.reverted_by:
        return f"Reverted by {change.reverted_by.commit[:7]}."
    if change.verdict is not Result.FAIL:
        return (
            "A blocker was dismissed."
            if change.disputed
            else f"Failed at first, and is now {change.verdict}."
        )
    if change.borne_out:
        return "The lines of its blockers were changed later."
    return "Merged anyway." if change.merged else "Not merged."


def fate(finding: FindingOutcome) -> str:
    later = finding.changed_by
    return f"changed by {later.commit[:7]}, {later.title}" if later else str(finding.fate)


def to_read(figures: Figures) -> list[ChangeOutcome]:
    """Blocked and overridden changes, the disputed first."""
    changes = (change for change in figures.record.changes if change.was_blocked or change.override)
    return sorted(changes, key=lambda change: not change.disputed)
