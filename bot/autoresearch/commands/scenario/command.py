"""Asks for cases, a dimension at a time."""

import math
from collections.abc import Sequence

import yaml

from autoresearch.commands.context import CommandContext
from autoresearch.commands.prompting import clip_for_prompt
from autoresearch.commands.result import CommandResult
from autoresearch.commands.saturation.citations import check_citation
from autoresearch.commands.saturation.loop import (
    Exploration,
    ExplorationRound,
    RoundItems,
    StopRule,
    explore,
    most_fruitful,
)
from autoresearch.commands.saturation.prompt import build_prompt
from autoresearch.commands.scenario.answers import Case, CaseDimension, Cases, Handling
from autoresearch.commands.scenario.arguments import ScenarioArguments
from autoresearch.commands.scenario.report import report
from autoresearch.model.answers import redact_answer
from autoresearch.model.prompts import Question
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.similarity import title_similarity
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")


def _width(limit: int) -> int:
    """A short run takes several at once, so that it still covers them all."""
    return math.ceil(len(CaseDimension) / limit)


def _stop_rule(limit: int) -> StopRule:
    return StopRule(after=math.ceil(len(CaseDimension) / _width(limit)))


def _next_dimensions(rounds: Sequence[ExplorationRound], focus: str, limit: int) -> tuple[str, ...]:
    """Those that the focus names go first."""
    order = sorted((d.value for d in CaseDimension), key=lambda name: not title_similarity(name, focus))
    return tuple(most_fruitful(order, rounds)[: _width(limit)])


def _check(case: Case, target: ReviewTarget | None) -> Case:
    """With no code to show for it, a claim about what the code does is a guess."""
    citation = check_citation(case.citation, target)
    return redact_answer(
        case.but(citation=citation, handling=case.handling if citation else Handling.UNKNOWN)
    )


def run(arguments: ScenarioArguments, context: CommandContext) -> CommandResult:
    focus, limit = arguments.text("focus"), arguments.limit
    more = {
        "Its domain": clip_for_prompt(arguments.text("domain")),
        "What to concentrate on": clip_for_prompt(focus),
    }
    prefix = build_prompt(arguments, context, more).prefix(_PROMPTS.render("role.md.j2"), Cases)
    meanings = yaml.safe_load(_PROMPTS.source("dimensions.yml"))

    def generate(so_far: Exploration[Case]) -> RoundItems[Case]:
        dimensions = _next_dimensions(so_far.rounds, focus, limit)
        asked = {name: meanings[name] for name in dimensions}
        text = _PROMPTS.render("round.md.j2", dimensions=asked, entries=so_far.found.entries)
        answer = context.model.ask(prefix, Question[Cases](f"scenario/{len(so_far.rounds)}", text))
        cases = [_check(case, context.target) for case in answer.cases]
        dropped = sum(bool(c.citation) for c in answer.cases) - sum(bool(c.citation) for c in cases)
        return RoundItems(dimensions, cases, dropped)

    return report(arguments, context, explore(generate, "S", _stop_rule(limit), limit, context))
