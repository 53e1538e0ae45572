"""Researches, ranks, and writes PRDs for the best."""

from collections.abc import Sequence
from dataclasses import replace

from autoresearch.commands.improve.answers import Prd
from autoresearch.commands.improve.arguments import ImproveArguments
from autoresearch.commands.improve.ranking import Tier, ranked
from autoresearch.commands.improve.report import Study, report
from autoresearch.commands.improve.researcher import MOST_PRDS, Researcher
from autoresearch.core.errors import ExplainedError, UsageError
from autoresearch.core.issues import Issue
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.core.settings import Provider, Settings
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.saturation.loop import explore
from autoresearch.model.errors import ModelError


def _issues(assignment: Assignment) -> tuple[Sequence[Issue], str]:
    """With a note, if there are none."""
    try:
        issues = assignment.issues()
    except ExplainedError as error:
        return (), redact(f"The issues could not be read. {error}")
    if issues or assignment.from_comment:
        return issues, ""
    return (), "Open issues are read if GITHUB_TOKEN is set and `origin` is on that GitHub."


def _web(settings: Settings) -> tuple[bool, str]:
    if not settings.improve.web_search:
        return False, "Web search is off (`improve.web_search`)."
    if settings.model.provider is Provider.BEDROCK:
        return False, "Bedrock has no web search."
    return True, ""


def run(arguments: ImproveArguments, assignment: Assignment) -> Product:
    if assignment.subject is None:
        raise UsageError("`improve` needs a product to study.", "Run it inside a git repository.")
    issues, about_issues = _issues(assignment)
    web, about_web = _web(assignment.subject.settings)
    researcher = Researcher(arguments, assignment, issues, web=web)
    exploration = explore(researcher.research, "I", researcher.rule, arguments.limit, assignment)
    ranking = ranked(exploration.catch.entries)
    prds: dict[str, Prd] = {}
    for choice in [choice for choice in ranking if choice.tier is not Tier.LATER][:MOST_PRDS]:
        assignment.progress(f"Writing the PRD for {choice.id}")
        try:
            prds[choice.id] = researcher.write_prd(choice)
        except ModelError as error:
            exploration = replace(exploration, error=exploration.error or error)
    notes = tuple(filter(None, (about_issues, about_web)))
    study = Study(exploration, ranking, prds, researcher.reading, researcher.dropped, notes)
    return report(arguments, assignment, study)
