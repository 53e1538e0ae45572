"""The rounds in which personas challenge the findings and cast their ballots."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autoresearch.domain.findings import Label, Position, Vote
from autoresearch.model.prompts import Question
from autoresearch.review.answers import Ballot, ReviewAnswer
from autoresearch.review.reviewers.consensus import agreed_severity, contested, label
from autoresearch.review.reviewers.panel import PROMPTS, Panel, Persona
from autoresearch.review.tracking.duplicates import Candidate, group_by_vote
from autoresearch.settings.predict import MAX_ROUNDS
from autoresearch.text.redaction import redact_and_clip

Ask = Callable[[Sequence[Question[ReviewAnswer]]], list[ReviewAnswer | None]]
"""Asks in parallel. None stands for a failure, which the caller has noted."""


@dataclass
class DebateRound:
    number: int
    items: list[Candidate]
    must_challenge: list[str]
    ballots: dict[str, dict[str, Ballot]] = field(default_factory=dict)
    """By persona, then by item."""
    outside_cause: str = ""

    def on(self, item: Candidate) -> dict[str, Ballot]:
        return {name: cast[item.id] for name, cast in self.ballots.items() if item.id in cast}


def _id(text: str) -> str:
    return text.strip().upper()


def _tidied(ballot: Ballot) -> Ballot:
    return ballot.but(
        reason=redact_and_clip(ballot.reason, 400),
        challenge=redact_and_clip(ballot.challenge, 400),
        same_as=_id(ballot.same_as),
    )


class Debate:
    def __init__(self, panel: Panel, items: list[Candidate]) -> None:
        self.panel = panel
        self.items = items
        self.rounds: list[DebateRound] = []

    def standing(self, item: Candidate) -> dict[str, Ballot]:
        """Each persona's latest ballot."""
        return {name: ballot for past in self.rounds for name, ballot in past.on(item).items()}

    def hold(self, voters: Sequence[Persona], ask: Ask) -> None:
        agenda = self.items
        while agenda and voters and len(self.rounds) < self.panel.rounds:
            before = self._positions()
            current = DebateRound(len(self.rounds) + 1, agenda, self._must_challenge(agenda))
            answers = ask([self._question(persona, current) for persona in voters])
            for persona, answer in zip(voters, answers, strict=True):
                if answer:
                    current.ballots[persona.name] = {_id(b.finding): _tidied(b) for b in answer.ballots}
                    if persona.sceptic:
                        current.outside_cause = redact_and_clip(answer.outside_cause, 600)
            self.rounds.append(current)
            if current.number == 1:
                self.items = group_by_vote(self.items, current.ballots.values(), self.panel.seats)
            if None in answers or (current.number >= MAX_ROUNDS and self._positions() == before):
                return
            agenda = [
                item for item in self.items if contested([b.vote for b in self.standing(item).values()])
            ]

    def _positions(self) -> list[dict[str, Position]]:
        return [{name: ballot.vote for name, ballot in self.standing(item).items()} for item in self.items]

    def _support(self, item: Candidate) -> int:
        ballots = self.standing(item).values()
        return sum(b.vote is Position.CONFIRM for b in ballots) if ballots else len(item.finding.raised_by)

    def _must_challenge(self, agenda: list[Candidate]) -> list[str]:
        """Half of the majority positions, and always the best-supported finding."""
        order = sorted(agenda, key=lambda item: (-self._support(item), -item.finding.confidence.boost))
        majorities = sum(label(self._support(item), self.panel.seats) is Label.CONFIRMED for item in agenda)
        return [item.id for item in order[: max(math.ceil(majorities / 2), 1)]]

    def _question(self, persona: Persona, current: DebateRound) -> Question[ReviewAnswer]:
        def complete(answer: ReviewAnswer) -> str | None:
            missing = {item.id for item in current.items} - {_id(ballot.finding) for ballot in answer.ballots}
            return f"`ballots` has nothing for {', '.join(sorted(missing))}." if missing else None

        text = PROMPTS.render(
            "debate.md.j2",
            persona=persona,
            goal=self.panel.goal,
            sceptic=self.panel.sceptic.name,
            round=current.number,
            items=current.items,
            earlier={item.id: self.standing(item) for item in current.items},
            must_challenge=current.must_challenge,
        )
        return Question(f"debate/{current.number}/{persona.name}", text, complete)

    def tallied(self, item: Candidate) -> Candidate:
        """The item with its votes. One who raised it and cast no ballot is taken to confirm it."""
        finding, ballots = item.finding, self.standing(item)
        votes = [Vote(persona=name, position=b.vote, note=b.reason) for name, b in ballots.items()]
        silent = [name for name in finding.raised_by if name not in ballots]
        votes += [Vote(persona=name, position=Position.CONFIRM, note="Raised it.") for name in silent]
        opinions = [ballot.severity for ballot in ballots.values() if ballot.vote is Position.CONFIRM]
        finding = finding.but(
            votes=tuple(votes),
            seats=self.panel.seats,
            severity=agreed_severity(opinions or [finding.severity]),
        )
        return Candidate(
            item.id,
            finding.but(label=label(finding.confirmations, finding.seats) or Label.MINORITY),
            item.variants,
        )
