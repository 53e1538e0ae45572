"""Takes the thread's answers, and then has the personas question the requirement."""

from collections.abc import Iterable
from typing import TypeVar

import yaml

from autoresearch.commands.context import CommandContext
from autoresearch.commands.probe.answers import Basis, Constraint, ProbeAnswer, ProbeItem, Questioner
from autoresearch.commands.probe.arguments import ProbeArguments
from autoresearch.commands.probe.interview import asked_in, settled_by
from autoresearch.commands.probe.record import ProbeRecord
from autoresearch.commands.probe.report import report
from autoresearch.commands.result import CommandResult
from autoresearch.commands.saturation.citations import check_citation
from autoresearch.commands.saturation.found import ItemKind
from autoresearch.commands.saturation.loop import Exploration, RoundItems, StopRule, explore
from autoresearch.commands.saturation.prompt import build_prompt
from autoresearch.commands.thread import posts
from autoresearch.model.answers import redact_answer
from autoresearch.model.prompts import Question
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")
RULE = StopRule(enough=2, counted=(ItemKind.NEW, ItemKind.EXTENSION))
# Any three rounds running then hear all eight, so saturation never passes one over.
_SEATS = 3

P = TypeVar("P", bound=ProbeItem)


def personas_for(rounds_played: int) -> tuple[str, ...]:
    personas = list(Questioner)
    return tuple(personas[(rounds_played * _SEATS + seat) % len(personas)].value for seat in range(_SEATS))


def _cited(*groups: Iterable[ProbeItem]) -> int:
    return sum(bool(point.citation) for group in groups for point in group)


class _Panel:
    def __init__(self, arguments: ProbeArguments, context: CommandContext) -> None:
        self._context = context
        self._prefix = build_prompt(arguments, context, {}).prefix(_PROMPTS.render("role.md.j2"), ProbeAnswer)
        self._concerns = yaml.safe_load(_PROMPTS.source("personas.yml"))
        self._posts = posts(context.thread)
        self.record = ProbeRecord()

    def play(self, so_far: Exploration[Constraint]) -> RoundItems[Constraint]:
        if not so_far.rounds:
            self._take_answers()
        personas = personas_for(len(so_far.rounds))
        concerns = {name: self._concerns[name] for name in personas}
        text = _PROMPTS.render("round.md.j2", personas=concerns, record=self.record, found=so_far.found)
        found = self._ask(str(len(so_far.rounds)), text)
        constraints = [
            c.but(basis=Basis.ASSUMED) if c.basis is Basis.CODE and not c.citation else c
            for c in self._check(found.constraints)
        ]
        conflicts, queries = self._check(found.conflicts), self._check(found.questions)
        self.record = self.record.with_points(conflicts, queries)
        claimed = _cited(found.constraints, found.conflicts, found.questions)
        return RoundItems(personas, constraints, claimed - _cited(constraints, conflicts, queries))

    def _take_answers(self) -> None:
        """If this fails the record stays empty, as it is not known which questions are still open."""
        asked, settled = asked_in(self._posts), []
        if asked and any(not post.ours for post in self._posts[asked[0].post :]):
            found = self._ask("answers", _PROMPTS.render("answers.md.j2", asked=asked))
            settled = settled_by(found.answers, asked, self._posts)
        self.record = ProbeRecord(tuple(asked), tuple(settled))

    def _ask(self, name: str, text: str) -> ProbeAnswer:
        return self._context.model.ask(self._prefix, Question(f"probe/{name}", text))

    def _check(self, points: Iterable[P]) -> list[P]:
        target = self._context.target
        return [
            redact_answer(p.but(citation=check_citation(p.citation, target)))
            for p in points
            if p.title.strip()
        ]


def run(arguments: ProbeArguments, context: CommandContext) -> CommandResult:
    panel = _Panel(arguments, context)
    exploration = explore(panel.play, "C", RULE, arguments.limit, context)
    return report(arguments, context, exploration, panel.record)
