"""The measures of a run. They decide nothing."""

from collections.abc import Iterable, Sequence

from autoresearch.commands.reason.answers import Criticism, Gravity
from autoresearch.commands.reason.record import ReasonRecord, gravity
from autoresearch.commands.reason.tournament import Round
from autoresearch.state.handoff import QualitySignals
from autoresearch.text.similarity import SIMILAR_TITLES, title_similarity

_MOST_THEMES = 5


def _same(one: Criticism, other: Criticism) -> bool:
    return title_similarity(one.title, other.title) >= SIMILAR_TITLES


def _weaknesses(rounds: Sequence[Round]) -> list[Criticism]:
    return [weakness for round in rounds for weakness in round.critique.weaknesses]


def _group(weaknesses: Iterable[Criticism]) -> list[list[Criticism]]:
    groups: list[list[Criticism]] = []
    for weakness in weaknesses:
        if group := next((group for group in groups if _same(group[0], weakness)), None):
            group.append(weakness)
        else:
            groups.append([weakness])
    return groups


def themes(rounds: Sequence[Round]) -> tuple[str, ...]:
    """The gravest weaknesses, and among equals those raised most often."""
    groups = _group(sorted(_weaknesses(rounds), key=gravity))
    groups.sort(key=lambda group: (gravity(group[0]), -len(group)))
    return tuple(group[0].title for group in groups[:_MOST_THEMES])


def fatals_addressed(rounds: Sequence[Round]) -> int:
    """FATAL weaknesses that no later critic raised. The last round's have had no chance to recur."""
    return sum(
        not any(_same(weakness, later) for later in _weaknesses(rounds[position:]))
        for position, round in enumerate(rounds[:-1], 1)
        for weakness in round.critique.weaknesses
        if weakness.impact is Gravity.FATAL
    )


def quality_signals(record: ReasonRecord) -> QualitySignals:
    growth = record.best.words / record.draft.words - 1 if record.best and record.draft else 0
    return QualitySignals(
        critic_fatals_addressed=fatals_addressed(record.rounds),
        judge_consensus_final_round=round(record.rounds[-1].consensus, 4) if record.rounds else 0,
        quality_delta=round(min(growth, 1), 4),
    )


def reason_score(record: ReasonRecord, signals: QualitySignals) -> float:
    score = (
        30 * signals.quality_delta
        + 5 * len(record.rounds)
        + 20 * signals.judge_consensus_final_round
        + 15 * signals.critic_fatals_addressed
        + 10 * record.converged
        + 5 * (not record.oscillated)
    )
    return round(score, 1)
