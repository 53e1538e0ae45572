"""The debates of all batches as one record, for the reports."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autoresearch.domain.findings import Finding, Position
from autoresearch.review.answers import Ballot
from autoresearch.review.reviewers.consensus import Herding, herding
from autoresearch.review.reviewers.predict import PanelReview
from autoresearch.text.plaintext import table

_COLUMNS = (
    "round",
    "persona",
    "findings_produced",
    "findings_revised",
    "challenges_issued",
    "flip_count",
    "status",
)


@dataclass(frozen=True)
class BallotRecord:
    finding: Finding
    ballot: Ballot
    flipped: bool
    revised: bool
    """Whether the persona, having raised it, withdrew it or changed its severity."""


@dataclass
class RoundRecord:
    """One round, over all batches."""

    entries: dict[str, list[BallotRecord]] = field(default_factory=lambda: defaultdict(list))
    outside_causes: list[str] = field(default_factory=list)
    unchallenged: list[Finding] = field(default_factory=list)
    """Findings that the sceptic was told to challenge, and did not."""


class Transcript:
    def __init__(self, examinations: Sequence[PanelReview]) -> None:
        self.raised: dict[str, int] = defaultdict(int)
        self.failed: set[str] = set()
        self.sittings: dict[int, RoundRecord] = defaultdict(RoundRecord)
        for examination in examinations:
            for persona in examination.panel.personas:
                self.raised[persona.name] += examination.raised.get(persona.name, 0)
                if persona.name not in examination.raised:
                    self.failed.add(persona.name)
            self._add_debate(examination)

    def _add_debate(self, examination: PanelReview) -> None:
        last: dict[tuple[str, str], Ballot] = {}
        for held in examination.debate.rounds:
            sitting = self.sittings[held.number]
            sitting.outside_causes += filter(None, [held.outside_cause])
            for item in held.items:
                for name, ballot in held.on(item).items():
                    before = last.get((name, item.id))
                    stance = (
                        (before.vote, before.severity)
                        if before
                        else (Position.CONFIRM, item.finding.severity)
                    )
                    revised = name in item.finding.raised_by and stance != (ballot.vote, ballot.severity)
                    flipped = before is not None and before.vote is not ballot.vote
                    sitting.entries[name].append(BallotRecord(item.finding, ballot, flipped, revised))
                    last[name, item.id] = ballot
                    if (
                        name == examination.panel.sceptic.name
                        and item.id in held.must_challenge
                        and not ballot.challenge
                    ):
                        sitting.unchallenged.append(item.finding)

    @property
    def herding(self) -> Herding:
        rounds = []
        for sitting in self.sittings.values():
            positions: dict[str, dict[str, Position]] = defaultdict(dict)
            for name, entries in sitting.entries.items():
                for entry in entries:
                    positions[entry.finding.fingerprint][name] = entry.ballot.vote
            rounds.append(positions)
        return herding(rounds)

    def table(self) -> str:
        rows: list[Sequence[object]] = [_COLUMNS]
        for name, produced in self.raised.items():
            rows.append(
                (0, name, produced, 0, 0, 0, "failed" if name in self.failed else "independent_analysis")
            )
        for number, sitting in self.sittings.items():
            for name, entries in sitting.entries.items():
                revised, flips = sum(e.revised for e in entries), sum(e.flipped for e in entries)
                challenges = sum(
                    bool(e.ballot.challenge) or e.ballot.vote is Position.DISPUTE for e in entries
                )
                rows.append(
                    (number, name, self.raised[name], revised, challenges, flips, f"debate_round_{number}")
                )
        return table(rows)
