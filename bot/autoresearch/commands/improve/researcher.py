"""improve's calls to the model. Every source that comes back is checked."""

from collections.abc import Sequence
from typing import TypeVar

import yaml

from autoresearch.commands.context import CommandContext
from autoresearch.commands.improve.answers import Improvement, Prd, Research
from autoresearch.commands.improve.arguments import ImproveArguments
from autoresearch.commands.improve.ranking import Ranked
from autoresearch.commands.improve.reading import SourceLog, lines_in
from autoresearch.commands.saturation.loop import Exploration, RoundItems, StopRule, most_fruitful
from autoresearch.commands.saturation.prompt import build_prompt
from autoresearch.domain.issues import Issue
from autoresearch.model.answers import redact_answer
from autoresearch.model.prompts import Question
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")
_ISSUE_CHARACTERS = 600
_SEARCHES = 2
MOST_PRDS = 3
# What a PRD is expected to take, in tokens.
_PRD = {"read": 60_000, "written": 8_000, "output": 5_000}

S = TypeVar("S", Improvement, Prd)


def _issue_line(issue: Issue) -> str:
    about = ", ".join([f"{issue.comments} comments", f"{issue.reactions} reactions", *issue.labels])
    body = clip(one_line(issue.body), _ISSUE_CHARACTERS)
    return one_line(f"#{issue.number} {issue.title} ({about}) {body}")


def _has_prd(answer: Research) -> str | None:
    return None if answer.prd and answer.prd.requirements else "`prd` must be filled in, with requirements"


class Researcher:
    def __init__(
        self, arguments: ImproveArguments, context: CommandContext, issues: Sequence[Issue], *, web: bool
    ) -> None:
        self._context = context
        shown = build_prompt(arguments, context, {"The open issues": "\n".join(map(_issue_line, issues))})
        self._prefix = shown.prefix(_PROMPTS.render("role.md.j2", web=web), Research, _SEARCHES * web)
        self._angles: dict[str, str] = yaml.safe_load(_PROMPTS.source("angles.yml"))
        self.rule = StopRule(after=len(self._angles))
        self.reading = SourceLog(frozenset(lines_in(shown.code)), frozenset(issue.number for issue in issues))
        self.dropped = 0

    def research(self, so_far: Exploration[Improvement]) -> RoundItems[Improvement]:
        model = self._context.model
        if so_far.found.entries and model.remaining < MOST_PRDS * model.quote(**_PRD):
            # What is left is kept for the PRDs.
            raise model.out_of_budget()
        angle, before = most_fruitful(list(self._angles), so_far.rounds)[0], self.dropped
        text = _PROMPTS.render(
            "round.md.j2", angle=angle, meaning=self._angles[angle], entries=so_far.found.entries
        )
        found = self._ask(Question(f"improve/{len(so_far.rounds)}", text)).improvements
        checked = [self._check(improvement) for improvement in found]
        return RoundItems((angle,), checked, self.dropped - before)

    def write_prd(self, choice: Ranked) -> Prd:
        text = _PROMPTS.render("prd.md.j2", item=choice.item, sources=choice.sources)
        prd = self._ask(Question("improve/prd", text, _has_prd)).prd
        assert prd
        return self._check(prd)

    def _ask(self, question: Question[Research]) -> Research:
        answer, trail = self._context.model.consult(self._prefix, question)
        self.reading = self.reading.after(trail, self._prefix.tools)
        return answer

    def _check(self, sourced: S) -> S:
        sources = self.reading.verify(sourced.sources, self._context.target)
        self.dropped += sourced.sources.size - sources.size
        return redact_answer(sourced.but(sources=sources))
