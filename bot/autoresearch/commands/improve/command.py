"""Researches, ranks, and writes PRDs for the best."""

from collections.abc import Sequence
from dataclasses import replace

from autoresearch.commands.context import CommandContext
from autoresearch.commands.improve.answers import Prd
from autoresearch.commands.improve.arguments import ImproveArguments
from autoresearch.commands.improve.ranking import Priority, rank
from autoresearch.commands.improve.report import Study, report
from autoresearch.commands.improve.researcher import MOST_PRDS, Researcher
from autoresearch.commands.result import CommandResult
from autoresearch.commands.saturation.loop import explore
from autoresearch.domain.issues import Issue
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.model.errors import ModelError
from autoresearch.progress import say
from autoresearch.settings.model import Provider
from autoresearch.settings.schema import Settings
from autoresearch.text.redaction import redact


def _issues(context: CommandContext) -> tuple[Sequence[Issue], str]:
    """With a note, if there are none."""
    try:
        issues = context.issues()
    except ExplainedError as error:
        return (), redact(f"The issues could not be read. {error}")
    if issues or context.from_comment:
        return issues, ""
    return (), "Open issues are read if GITHUB_TOKEN is set and `origin` is on that GitHub."


def _web(settings: Settings) -> tuple[bool, str]:
    if not settings.improve.web_search:
        return False, "Web search is off (`improve.web_search`)."
    if settings.model.provider is Provider.BEDROCK:
        return False, "Bedrock has no web search."
    return True, ""


def run(arguments: ImproveArguments, context: CommandContext) -> CommandResult:
    if context.target is None:
        raise UsageError("`improve` needs a product to study.", "Run it inside a git repository.")
    issues, about_issues = _issues(context)
    web, about_web = _web(context.target.settings)
    researcher = Researcher(arguments, context, issues, web=web)
    exploration = explore(researcher.research, "I", researcher.rule, arguments.limit, context)
    ranking = rank(exploration.found.entries)
    prds: dict[str, Prd] = {}
    for choice in [choice for choice in ranking if choice.tier is not Priority.LATER][:MOST_PRDS]:
        say(f"Writing the PRD for {choice.id}")
        try:
            prds[choice.id] = researcher.write_prd(choice)
        except ModelError as error:
            exploration = replace(exploration, error=exploration.error or error)
    notes = tuple(filter(None, (about_issues, about_web)))
    study = Study(exploration, ranking, prds, researcher.reading, researcher.dropped, notes)
    return report(arguments, context, study)
