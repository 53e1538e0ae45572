"""Asks for cases, a dimension at a time."""

import yaml

from autoresearch.commands.context import CommandContext
from autoresearch.commands.listings import shown
from autoresearch.commands.result import CommandResult
from autoresearch.commands.saturation.citations import grounded
from autoresearch.commands.saturation.loop import Exploration, RoundItems, explore
from autoresearch.commands.saturation.prompt import dossier
from autoresearch.commands.scenario.answers import Case, Cases, Handling
from autoresearch.commands.scenario.arguments import ScenarioArguments
from autoresearch.commands.scenario.dimensions import next_dimensions, rule_for
from autoresearch.commands.scenario.report import report
from autoresearch.model.answers import redacted
from autoresearch.model.prompts import Question
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")


def _checked(case: Case, target: ReviewTarget | None) -> Case:
    """With no code to show for it, a claim about what the code does is a guess."""
    citation = grounded(case.citation, target)
    return redacted(case.but(citation=citation, handling=case.handling if citation else Handling.UNKNOWN))


def run(arguments: ScenarioArguments, context: CommandContext) -> CommandResult:
    focus, limit = arguments.text("focus"), arguments.limit
    more = {"Its domain": shown(arguments.text("domain")), "What to concentrate on": shown(focus)}
    prefix = dossier(arguments, context, more).prefix(_PROMPTS.render("role.md.j2"), Cases)
    meanings = yaml.safe_load(_PROMPTS.source("dimensions.yml"))

    def generate(so_far: Exploration[Case]) -> RoundItems[Case]:
        dimensions = next_dimensions(so_far.rounds, focus, limit)
        asked = {name: meanings[name] for name in dimensions}
        text = _PROMPTS.render("round.md.j2", dimensions=asked, entries=so_far.catch.entries)
        answer = context.model.ask(prefix, Question[Cases](f"scenario/{len(so_far.rounds)}", text))
        cases = [_checked(case, context.target) for case in answer.cases]
        dropped = sum(bool(c.citation) for c in answer.cases) - sum(bool(c.citation) for c in cases)
        return RoundItems(dimensions, cases, dropped)

    return report(arguments, context, explore(generate, "S", rule_for(limit), limit, context))
