"""One panel's work on one batch: analysis in isolation, then debate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from autoresearch.domain.findings import Label, ranked
from autoresearch.model.prompts import Question
from autoresearch.progress import say
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.reviewers.batch import BatchReview, Reviewer
from autoresearch.review.reviewers.debate import Debate
from autoresearch.review.reviewers.panel import PROMPTS, Panel, Persona, panels
from autoresearch.review.tracking.candidates import Raised
from autoresearch.review.tracking.duplicates import Candidate
from autoresearch.settings.schema import Settings
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count


@dataclass(frozen=True)
class PanelReview(Raised):
    panel: Panel
    raised: dict[str, int]
    """How many findings each persona that answered produced."""
    shortlist: list[Candidate]
    """What went into the debate."""
    debate: Debate
    voted: ClassVar[bool] = True


def _analysis(batch: BatchReview, panel: Panel, persona: Persona) -> Question[ReviewAnswer]:
    text = PROMPTS.render(
        "analyse.md.j2", persona=persona, goal=panel.goal, limit=panel.findings_each, **batch.setting
    )
    return Question(f"analysis/{persona.name}", text)


def _to_verify(batch: BatchReview, tallied: Sequence[Candidate]) -> set[str]:
    """All that anyone rated HIGH, whatever their votes, and those that could be posted inline."""
    serious = {item.id for item in tallied if item.finding.could_block(Severity.HIGH)}
    medium = (
        item.finding
        for item in tallied
        if item.id not in serious
        and item.finding.severity is Severity.MEDIUM
        and item.finding.label is not Label.MINORITY
        and not item.finding.late
    )
    postable = batch.postable(ranked(medium, None))
    return serious | {item.id for item in tallied if item.finding in postable}


def _examine(batch: BatchReview, panel: Panel) -> PanelReview:
    say(f"Analysing {count(len(batch.prompt.paths), 'file')} with {panel.seats} personas")
    raised = batch.collect({p.name: _analysis(batch, panel, p) for p in panel.personas}, panel.findings_each)
    shortlist = batch.shortlist(panel.budget)
    debate = Debate(panel, shortlist)
    if shortlist:
        say(f"Debating {count(len(shortlist), 'finding')}")
        analysed = not batch.error
        debate.hold([persona for persona in panel.personas if persona.name in raised], batch.ask)
        batch.only_debate_unfinished = analysed and batch.out_of_money
    tallied = [debate.tallied(item) for item in debate.items]
    to_verify = _to_verify(batch, tallied)
    return PanelReview(
        tallied, to_verify, panel, {name: len(some) for name, (_, some) in raised.items()}, shortlist, debate
    )


def predict_panel(settings: Settings) -> Reviewer:
    ladder = panels(settings.depth, settings.predict)
    method = (PROMPTS.version(), settings.model_dump(mode="json", include={"depth", "predict"}))
    return Reviewer(("predict",), method, [p.size for p in ladder], lambda b: _examine(b, ladder[b.level]))
