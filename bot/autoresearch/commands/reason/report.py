"""reason's reply, and the files in its run folder."""

import hashlib
import json

from autoresearch.commands.reason import wording
from autoresearch.commands.reason.record import ReasonRecord, gravest
from autoresearch.commands.reason.score import quality_signals, reason_score, themes
from autoresearch.commands.reason.tournament import AuthorName, JudgeVote, Round, streak
from autoresearch.state.handoff import ConvergedCandidate, Handoff
from autoresearch.text.fitting import cut_to, fits
from autoresearch.text.plaintext import clip, table
from autoresearch.text.safe_markdown import safe_markdown
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_RECENT_ROUNDS = 10
_LEAD_CHARACTERS = 1_000
"""For each of the decision, the objection and what would change the decision."""
_SHRINKING = 0.9
_PAGES = ("overview.md", "lineage.md", "candidates.md", "judge-transcripts.md")
_LINEAGE = "reason-lineage.jsonl"


def render(name: str, record: ReasonRecord, **values: object) -> str:
    return _TEMPLATES.render(
        name,
        record=record,
        wording=wording,
        safe_markdown=safe_markdown,
        clip=clip,
        gravest=gravest,
        **values,
    )


def _reply(record: ReasonRecord, *, folds: bool, lineage: bool = False, room: int | None = None) -> str:
    """`room` is the characters that each candidate may take."""
    rounds = record.rounds if room is None else record.rounds[-_RECENT_ROUNDS:]
    return render(
        "reply.md.j2",
        record,
        folds=folds,
        lineage=lineage,
        rounds=rounds,
        room=room,
        most=min(_LEAD_CHARACTERS, room or _LEAD_CHARACTERS),
    )


def brief(record: ReasonRecord) -> str:
    return _reply(record, folds=False)


def reply(record: ReasonRecord, limit: int) -> str:
    """At most `limit` bytes. Texts are cut before they are escaped, since half a code span is live text."""
    text = _reply(record, folds=True, lineage=True)
    longest = max((len(c.text) for c in (record.best, *record.alternatives) if c), default=0)
    room = min(longest, limit)
    while not fits(text, limit) and room > 0:
        text = _reply(record, folds=True, room=room)
        room = int(room * _SHRINKING)
    return text if fits(text, limit) else cut_to(wording.headline(record), limit)


def _final_candidate(record: ReasonRecord) -> ConvergedCandidate | None:
    if record.best is None:
        return None
    return ConvergedCandidate(
        text=record.best.text,
        word_count=record.best.words,
        written_in_round=record.best.written_in,
        won_in_round=len(record.rounds),
        vote_margin=record.rounds[-1].margin if record.rounds else "",
    )


def handoff(record: ReasonRecord, commit: str) -> Handoff:
    signals = quality_signals(record)
    return Handoff(
        tool="reason",
        status="incomplete" if record.error else "complete",
        commit_hash=commit,
        summary={
            "rounds_run": len(record.rounds),
            "ending": record.ending.value,
            "converged": record.converged,
            "weak_convergence": record.weak,
            "consecutive_wins": streak(record.rounds),
            "oscillation_detected": record.oscillated,
            "final_winner": record.best.written_as.value if record.best else "",
            "candidates_evaluated": sum(len(round.candidates) for round in record.rounds),
            "reason_score": reason_score(record, signals),
        },
        task=record.task,
        domain=record.panel.domain,
        mode=record.mode,
        converged_candidate=_final_candidate(record),
        lineage_path=_LINEAGE,
        critique_themes=themes(record.rounds),
        quality_signals=signals,
    )


def _words(round: Round, name: AuthorName) -> int | None:
    return round.candidates[name].words if name in round.candidates else None


def _vote(round: Round, seat: int, vote: JudgeVote) -> dict[str, object]:
    return {
        "judge": seat,
        "persona": vote.judge,
        "label_map": vote.labels,
        "winner_label": vote.ballot.winner,
        "winner_decoded": round.decoded(vote, vote.ballot.winner),
        "runner_up": vote.ballot.runner_up,
        "runner_up_decoded": round.decoded(vote, vote.ballot.runner_up),
        "as_good_decoded": [round.decoded(vote, label) for label in vote.ballot.as_good],
        "counted_for": round.counted(vote)[0],
    }


def _lineage(record: ReasonRecord, round: Round) -> dict[str, object]:
    return {
        "round": round.number,
        "timestamp": round.ended.isoformat(timespec="seconds"),
        "task_hash": hashlib.sha256(record.task.encode()).hexdigest(),
        **{f"candidate_{name}_words": _words(round, name) for name in AuthorName},
        "label_map": round.votes[0].labels,
        "judge_votes": [_vote(round, seat, vote) for seat, vote in enumerate(round.votes, 1)],
        "round_winner": round.winner,
        "vote_tally": round.tally,
        "incumbent_before": round.candidates[AuthorName.A].written_as if round.number > 1 else None,
        "incumbent_after": round.candidates[round.winner].written_as,
        "consecutive_wins": record.wins_after(round),
        "critic_weaknesses": [f"{w.impact}: {w.title}" for w in round.critique.weaknesses],
        "winning_strength": round.winning_strength,
        "runner_up_gap": round.runner_up_gap,
    }


def results(record: ReasonRecord) -> str:
    votes, words = ([f"{column}_{name}" for name in AuthorName] for column in ("votes", "words"))
    rows = (
        [
            round.number,
            round.winner,
            *(round.tally.get(name, "") for name in AuthorName),
            record.wins_after(round),
            *(_words(round, name) or "" for name in AuthorName),
        ]
        for round in record.rounds
    )
    return table([["round", "winner", *votes, "consecutive_wins", *words], *rows])


def report_files(record: ReasonRecord, handoff: Handoff) -> dict[str, str]:
    return {
        **{name: render(f"{name}.j2", record, handoff=handoff) for name in _PAGES},
        "reason-results.tsv": results(record),
        _LINEAGE: "".join(json.dumps(_lineage(record, round)) + "\n" for round in record.rounds),
    }
