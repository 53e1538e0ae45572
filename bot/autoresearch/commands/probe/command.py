"""Takes the thread's answers, and then has the personas question the requirement."""

from collections.abc import Iterable
from typing import TypeVar

import yaml

from autoresearch.commands.probe.answers import Basis, Constraint, Findings, Persona, Point
from autoresearch.commands.probe.arguments import ProbeArguments
from autoresearch.commands.probe.interview import asked_in, settled_by
from autoresearch.commands.probe.record import Record
from autoresearch.commands.probe.report import report
from autoresearch.core.product import Product
from autoresearch.core.templates import Templates
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.saturation.catch import Kind
from autoresearch.lab.saturation.citations import grounded
from autoresearch.lab.saturation.dossier import dossier
from autoresearch.lab.saturation.loop import Batch, Exploration, Rule, explore
from autoresearch.lab.thread import posts
from autoresearch.model.answers import redacted
from autoresearch.model.prompts import Question

_PROMPTS = Templates("autoresearch.commands.probe", "prompts")
RULE = Rule(enough=2, counted=(Kind.NEW, Kind.EXTENSION))
# Any three rounds running then hear all eight, so saturation never passes one over.
_SEATS = 3

P = TypeVar("P", bound=Point)


def seated(rounds_played: int) -> tuple[str, ...]:
    personas = list(Persona)
    return tuple(personas[(rounds_played * _SEATS + seat) % len(personas)].value for seat in range(_SEATS))


def _cited(*groups: Iterable[Point]) -> int:
    return sum(bool(point.citation) for group in groups for point in group)


class _Panel:
    def __init__(self, arguments: ProbeArguments, assignment: Assignment) -> None:
        self._assignment = assignment
        self._prefix = dossier(arguments, assignment, {}).prefix(_PROMPTS.render("role.md.j2"), Findings)
        self._concerns = yaml.safe_load(_PROMPTS.source("personas.yml"))
        self._posts = posts(assignment.thread)
        self.record = Record()

    def play(self, so_far: Exploration[Constraint]) -> Batch[Constraint]:
        if not so_far.rounds:
            self._take_answers()
        personas = seated(len(so_far.rounds))
        concerns = {name: self._concerns[name] for name in personas}
        text = _PROMPTS.render("round.md.j2", personas=concerns, record=self.record, catch=so_far.catch)
        found = self._ask(str(len(so_far.rounds)), text)
        constraints = [
            c.but(basis=Basis.ASSUMED) if c.basis is Basis.CODE and not c.citation else c
            for c in self._checked(found.constraints)
        ]
        conflicts, queries = self._checked(found.conflicts), self._checked(found.questions)
        self.record = self.record.with_points(conflicts, queries)
        claimed = _cited(found.constraints, found.conflicts, found.questions)
        return Batch(personas, constraints, claimed - _cited(constraints, conflicts, queries))

    def _take_answers(self) -> None:
        """If this fails the record stays empty, as it is not known which questions are still open."""
        asked, settled = asked_in(self._posts), []
        if asked and any(not post.ours for post in self._posts[asked[0].post :]):
            found = self._ask("answers", _PROMPTS.render("answers.md.j2", asked=asked))
            settled = settled_by(found.answers, asked, self._posts)
        self.record = Record(tuple(asked), tuple(settled))

    def _ask(self, name: str, text: str) -> Findings:
        return self._assignment.model.ask(self._prefix, Question(f"probe/{name}", text))

    def _checked(self, points: Iterable[P]) -> list[P]:
        subject = self._assignment.subject
        return [redacted(p.but(citation=grounded(p.citation, subject))) for p in points if p.title.strip()]


def run(arguments: ProbeArguments, assignment: Assignment) -> Product:
    panel = _Panel(arguments, assignment)
    exploration = explore(panel.play, "C", RULE, arguments.limit, assignment)
    return report(arguments, assignment, exploration, panel.record)
