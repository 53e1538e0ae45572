"""Asks for cases, a dimension at a time."""

import yaml

from autoresearch.commands.scenario.answers import Case, Cases, Handling
from autoresearch.commands.scenario.arguments import ScenarioArguments
from autoresearch.commands.scenario.dimensions import next_dimensions, rule_for
from autoresearch.commands.scenario.report import report
from autoresearch.core.product import Product
from autoresearch.core.templates import Templates
from autoresearch.evidence.subject import Subject
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.listings import shown
from autoresearch.lab.saturation.citations import grounded
from autoresearch.lab.saturation.dossier import dossier
from autoresearch.lab.saturation.loop import Batch, Exploration, explore
from autoresearch.model.answers import redacted
from autoresearch.model.prompts import Question

_PROMPTS = Templates("autoresearch.commands.scenario", "prompts")


def _checked(case: Case, subject: Subject | None) -> Case:
    """With no code to show for it, a claim about what the code does is a guess."""
    citation = grounded(case.citation, subject)
    return redacted(case.but(citation=citation, handling=case.handling if citation else Handling.UNKNOWN))


def run(arguments: ScenarioArguments, assignment: Assignment) -> Product:
    focus, limit = arguments.text("focus"), arguments.limit
    more = {"Its domain": shown(arguments.text("domain")), "What to concentrate on": shown(focus)}
    prefix = dossier(arguments, assignment, more).prefix(_PROMPTS.render("role.md.j2"), Cases)
    meanings = yaml.safe_load(_PROMPTS.source("dimensions.yml"))

    def generate(so_far: Exploration[Case]) -> Batch[Case]:
        dimensions = next_dimensions(so_far.rounds, focus, limit)
        asked = {name: meanings[name] for name in dimensions}
        text = _PROMPTS.render("round.md.j2", dimensions=asked, entries=so_far.catch.entries)
        answer = assignment.model.ask(prefix, Question[Cases](f"scenario/{len(so_far.rounds)}", text))
        cases = [_checked(case, assignment.subject) for case in answer.cases]
        dropped = sum(bool(c.citation) for c in answer.cases) - sum(bool(c.citation) for c in cases)
        return Batch(dimensions, cases, dropped)

    return report(arguments, assignment, explore(generate, "S", rule_for(limit), limit, assignment))
