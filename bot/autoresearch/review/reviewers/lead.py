"""One lead reads a batch for both gates. A specialist follows only where triage or the lead calls for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from autoresearch.domain.findings import Category, Confidence, Finding
from autoresearch.model.prompts import Question
from autoresearch.progress import say
from autoresearch.review.answers import ReviewAnswer, Speciality
from autoresearch.review.context.knowledge.components import is_auxiliary
from autoresearch.review.reviewers.batch import BatchReview, Reviewer, backed_by_authors
from autoresearch.review.reviewers.debate import Debate
from autoresearch.review.reviewers.panel import PROMPTS, Panel, Persona, persona_named
from autoresearch.review.reviewers.predict import PanelReview
from autoresearch.review.scope.risk import SECURITY_SPECIALITIES, call_for_specialist
from autoresearch.review.tracking.duplicates import Candidate
from autoresearch.settings.schema import Settings
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count

LEAD = Persona(name="Lead Reviewer", role="the one person who reads all of this change before it is merged")
_SPECIALISTS = {
    Speciality.SECURITY: "Security Analyst",
    Speciality.SUPPLY_CHAIN: "Supply Chain Analyst",
    Speciality.DATA: "Data and Concurrency Reviewer",
    Speciality.INTERFACES: "Architecture Reviewer",
    Speciality.PERFORMANCE: "Performance Engineer",
}
_LEAD_FINDINGS, _SPECIALIST_FINDINGS = 20, 6


@dataclass(frozen=True)
class LeadReview(PanelReview):
    """Its panel is those who read the batch. They hold no rounds."""

    called: dict[Speciality, str]
    """The specialists who read it, each with the reason."""
    skipped: bool
    """Whether one was called for, and the money did not reach."""
    answer: ReviewAnswer | None
    """The lead's own."""
    compared: bool
    """Whether it was asked where the change misses the linked issues."""
    voted: ClassVar[bool] = False


def _goal(batch: BatchReview) -> str:
    settings = batch.plan.target.settings
    goals = {"predict": settings.predict.goal, "security": settings.security.focus}
    return "; ".join(filter(None, map(goals.get, batch.plan.gates)))


def _called_for(batch: BatchReview, answer: ReviewAnswer) -> dict[Speciality, str]:
    """At most two: triage's, and the lead's. Tests and docs alone get none."""
    risk = call_for_specialist(batch.prompt.risks)
    called = {risk.field: str(risk)} if risk else {}
    may_call = Speciality if "predict" in batch.plan.gates else SECURITY_SPECIALITIES
    if (
        answer.specialist in list(may_call)
        and answer.specialist
        and not all(map(is_auxiliary, batch.prompt.paths))
    ):
        called.setdefault(answer.specialist, "the lead asked for one")
    return called


def _consult(batch: BatchReview, specialists: Sequence[Persona]) -> dict[str, int]:
    """How many findings each raised. The lead's reading stands even if the money runs out here."""
    setting = batch.setting | {"tracked": [*batch.known.standing(batch.prompt.paths), *batch.claims]}
    questions = {
        persona.name: Question[ReviewAnswer](
            f"specialist/{persona.name}",
            PROMPTS.render(
                "analyse.md.j2", persona=persona, goal=_goal(batch), limit=_SPECIALIST_FINDINGS, **setting
            ),
        )
        for persona in specialists
    }
    before, answers = len(batch.claims), batch.collect(questions, _SPECIALIST_FINDINGS)
    # One that raised something and then stopped may have more to give.
    if batch.out_of_money and len(batch.claims) == before:
        batch.error = None
    return {name: len(found) for name, (_, found) in answers.items()}


def _may_be_posted(finding: Finding) -> bool:
    """A sure leak is often rated LOW, and authors fix it all the same."""
    sure_weakness = finding.category is Category.SECURITY and finding.confidence is Confidence.HIGH
    return (finding.could_block(Severity.MEDIUM) or sure_weakness) and not finding.late


def _to_verify(batch: BatchReview, candidates: Sequence[Candidate]) -> set[str]:
    """All that is HIGH, and as many others as could be posted inline."""
    serious = {item.id for item in candidates if item.finding.could_block(Severity.HIGH)}
    others = [item.finding for item in candidates if item.id not in serious and _may_be_posted(item.finding)]
    postable = batch.postable(others)
    return serious | {item.id for item in candidates if item.finding in postable}


def _read(batch: BatchReview) -> LeadReview:
    settings = batch.plan.target.settings
    say(f"Reading {count(len(batch.prompt.paths), 'file')}")
    briefing = batch.plan.briefing
    # The lead of one batch among several cannot tell what the others do.
    compare = bool(briefing.issues) and len(batch.plan.prompts) == 1
    text = PROMPTS.render(
        "lead.md.j2",
        briefing=briefing,
        compare=compare,
        walkthrough=settings.walkthrough,
        shown=batch.prompt.paths,
        persona=LEAD,
        goal=_goal(batch),
        risks=batch.prompt.risks,
        only_security="predict" not in batch.plan.gates,
        limit=_LEAD_FINDINGS,
        **batch.setting,
    )
    answers = batch.collect({LEAD.name: Question("lead", text)}, _LEAD_FINDINGS)
    raised = {name: len(found) for name, (_, found) in answers.items()}
    called = {} if batch.error else _called_for(batch, answers[LEAD.name][0])
    specialists = {speciality: persona_named(_SPECIALISTS[speciality]) for speciality in called}
    if called and batch.level == 0:
        say(f"Asking a specialist in {' and one in '.join(called)}")
        raised |= _consult(batch, list(specialists.values()))
    heard = {speciality: persona for speciality, persona in specialists.items() if persona.name in raised}
    panel = Panel((LEAD, *heard.values()), 0, settings.predict.budget, _goal(batch))
    shortlist = batch.shortlist(panel.budget)
    return LeadReview(
        list(map(backed_by_authors, shortlist)),
        _to_verify(batch, shortlist),
        panel,
        raised,
        shortlist,
        Debate(panel, shortlist),
        called={speciality: called[speciality] for speciality in heard},
        skipped=len(heard) < len(called),
        answer=answers[LEAD.name][0] if answers else None,
        compared=compare,
    )


def lead_reviewer(settings: Settings, gates: tuple[str, ...]) -> Reviewer:
    method = (PROMPTS.version(), settings.predict.model_dump(mode="json"), settings.security.focus)
    return Reviewer(gates, method, (), _read)
