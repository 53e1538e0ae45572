"""The model's work on one batch: a threat model, then the personas' probes, then verification."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import yaml

from autoresearch.core.findings import Finding, Label, Position, Vote
from autoresearch.core.plaintext import count
from autoresearch.core.severity import Severity
from autoresearch.core.templates import Templates
from autoresearch.core.threats import Owasp, Stride
from autoresearch.core.values import Value
from autoresearch.evidence.answers import Answer, ThreatModel
from autoresearch.evidence.claims import writable
from autoresearch.evidence.docket import Item, draw_up
from autoresearch.incremental.inquiry import Inquiry
from autoresearch.model.prompts import Question

PROMPTS = Templates("autoresearch.commands.security", "prompts")
_FINDINGS_EACH, _MOST_FINDINGS, _MOST_ENTRIES = 6, 40, 15


class Persona(Value):
    name: str
    outlook: str
    categories: tuple[Owasp | Stride, ...]


@dataclass(frozen=True)
class Probe:
    persona: str
    covered: frozenset[Owasp | Stride]
    findings: int


@dataclass
class Exercise:
    threats: ThreatModel = field(default_factory=lambda: ThreatModel(assets=[], boundaries=[], surface=[]))
    probes: list[Probe] = field(default_factory=list)

    @property
    def covered(self) -> set[Owasp | Stride]:
        return {category for probe in self.probes for category in probe.covered}


@cache
def personas() -> list[Persona]:
    return [Persona(**entry) for entry in yaml.safe_load(PROMPTS.source("personas.yml"))]


def _map(inquiry: Inquiry) -> ThreatModel | None:
    question = Question[Answer](
        "threats",
        PROMPTS.render("map.md.j2"),
        lambda a: None if a.threat_model else "`threat_model` must be filled in.",
    )
    (answer,) = inquiry.ask([question])
    if not (answer and answer.threat_model):
        return None
    return ThreatModel(
        **{name: [writable(text, 200) for text in some[:_MOST_ENTRIES]] for name, some in answer.threat_model}
    )


def _probe(inquiry: Inquiry, record: Exercise, persona: Persona, found: list[Finding]) -> Question[Answer]:
    text = PROMPTS.render(
        "probe.md.j2",
        persona=persona,
        categories=[category for category in persona.categories if category not in record.covered],
        threats=record.threats,
        focus=inquiry.subject.settings.security.focus,
        limit=_FINDINGS_EACH,
        found=found,
        **inquiry.setting,
    )
    return Question(f"probe/{len(record.probes)}/{persona.name}", text)


def _probe_all(inquiry: Inquiry, record: Exercise) -> list[Finding]:
    """A change gets one pass from each persona. Whole files get more, while categories are uncovered."""
    limit = inquiry.subject.settings.security.iterations if inquiry.subject.change.scope else len(personas())
    found: list[Finding] = []
    while not inquiry.error:
        due = [persona for persona in personas() if not record.covered.issuperset(persona.categories)]
        if not (due := due[: limit - len(record.probes)]):
            break
        before = record.covered
        answers = inquiry.ask([_probe(inquiry, record, persona, found) for persona in due])
        for persona, answer in zip(due, answers, strict=True):
            if answer:
                raised = inquiry.ground(answer, persona.name, _FINDINGS_EACH)
                named = {text.strip().lower() for text in answer.examined}
                tagged = {tag for finding in raised for tag in (finding.owasp, finding.stride) if tag}
                examined = {category for category in persona.categories if category.lower() in named}
                record.probes.append(Probe(persona.name, frozenset(examined | tagged), len(raised)))
                found += raised
        if record.covered == before:
            break
    return found


def _backed(item: Item) -> Item:
    """There is no debate here, so those who raised it are the whole vote."""
    votes = tuple(Vote(persona=name, position=Position.CONFIRM, note="") for name in item.finding.raised_by)
    return Item(item.id, item.finding.but(votes=votes, seats=len(votes)), item.variants)


def exercise(inquiry: Inquiry, progress: Callable[[str], None]) -> Exercise:
    progress(f"Mapping the threats to {count(len(inquiry.brief.paths), 'file')}, and probing them")
    record = Exercise()
    record.threats = _map(inquiry) or record.threats
    items = [
        _backed(item)
        for item in draw_up(filter(inquiry.ledger.is_news, _probe_all(inquiry, record)), _MOST_FINDINGS)
    ]
    threshold = inquiry.subject.settings.fail_on.severity
    inquiry.settle(
        items,
        {
            item.id
            for item in items
            if item.finding.severity.reaches(threshold)
            or item.finding.severity.reaches(Severity.HIGH if item.finding.late else Severity.MEDIUM)
        },
    )
    inquiry.findings = [f.but(label=Label.CONFIRMED) if f.upheld else f for f in inquiry.findings]
    return record
