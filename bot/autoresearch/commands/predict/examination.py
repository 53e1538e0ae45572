"""One panel's work on one batch: analysis in isolation, debate, then verification."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autoresearch.commands.predict.debate import Debate
from autoresearch.commands.predict.panel import PROMPTS, Panel, Persona
from autoresearch.core.findings import Finding, Label, ranked
from autoresearch.core.plaintext import count
from autoresearch.core.settings import Settings
from autoresearch.core.severity import Severity
from autoresearch.evidence.answers import Answer
from autoresearch.evidence.docket import Item, draw_up
from autoresearch.incremental.inquiry import Inquiry
from autoresearch.model.prompts import Question


@dataclass(frozen=True)
class Examination:
    panel: Panel
    raised: dict[str, int]
    """How many findings each persona that answered produced."""
    docket: list[Item]
    """What went into the debate."""
    debate: Debate
    withdrawn: list[Finding]


def _analysis(inquiry: Inquiry, panel: Panel, persona: Persona) -> Question[Answer]:
    text = PROMPTS.render(
        "analyse.md.j2", persona=persona, goal=panel.goal, limit=panel.findings_each, **inquiry.setting
    )
    return Question(f"analysis/{persona.name}", text)


def _to_verify(settings: Settings, as_raised: Sequence[Item], tallied: Sequence[Item]) -> set[str]:
    """All that could block, whatever their votes, and those that could be posted inline."""
    serious = {
        item.id
        for item in (*as_raised, *tallied)
        if item.finding.severity.reaches(Severity.HIGH)
        or item.finding.severity.reaches(settings.fail_on.severity)
    }
    postable = ranked(
        item.finding
        for item in tallied
        if item.id not in serious
        and item.finding.severity is Severity.MEDIUM
        and item.finding.label is not Label.MINORITY
        and not item.finding.late
    )[: settings.max_comments]
    return serious | {item.id for item in tallied if item.finding in postable}


def examine(inquiry: Inquiry, panel: Panel, progress: Callable[[str], None]) -> Examination:
    progress(f"Analysing {count(len(inquiry.brief.paths), 'file')} with {panel.seats} personas")
    answers = inquiry.ask([_analysis(inquiry, panel, persona) for persona in panel.personas])
    raised = {
        persona.name: inquiry.ground(answer, persona.name, panel.findings_each)
        for persona, answer in zip(panel.personas, answers, strict=True)
        if answer
    }
    news = (finding for some in raised.values() for finding in some if inquiry.ledger.is_news(finding))
    docket = draw_up(news, panel.budget)
    debate = Debate(panel, docket)
    if debate.items:
        progress(f"Debating {count(len(debate.items), 'finding')}")
        debate.hold([persona for persona in panel.personas if persona.name in raised], inquiry.ask)
        items = [debate.tallied(item) for item in debate.items]
        if verify := _to_verify(inquiry.subject.settings, debate.items, items):
            progress(f"Verifying {count(len(verify), 'finding')}")
        inquiry.settle(items, verify)
    counts = {name: len(some) for name, some in raised.items()}
    return Examination(panel, counts, docket, debate, inquiry.withdrawn)
