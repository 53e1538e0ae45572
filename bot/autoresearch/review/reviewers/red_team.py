"""The model's work on one batch: a threat model, then the attackers' probes."""

from dataclasses import dataclass, field
from functools import cache

import yaml

from autoresearch.domain.threats import Owasp, Stride
from autoresearch.model.prompts import Question
from autoresearch.progress import say
from autoresearch.review.answers import ReviewAnswer, ThreatModel
from autoresearch.review.reviewers.batch import BatchReview, Reviewer, backed_by_authors
from autoresearch.review.reviewers.panel import PROMPTS
from autoresearch.review.scope.budget import PanelSize
from autoresearch.review.tracking.candidates import Raised
from autoresearch.settings.schema import Settings
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact_and_clip
from autoresearch.values import Value

_FINDINGS_EACH, _MOST_FINDINGS, _MOST_ENTRIES = 6, 40, 15


class Attacker(Value):
    name: str
    outlook: str
    categories: tuple[Owasp | Stride, ...]


@dataclass(frozen=True)
class Probe:
    persona: str
    covered: frozenset[Owasp | Stride]
    findings: int


@dataclass
class ProbeLog:
    threats: ThreatModel = field(default_factory=lambda: ThreatModel(assets=[], boundaries=[], surface=[]))
    probes: list[Probe] = field(default_factory=list)

    @property
    def covered(self) -> set[Owasp | Stride]:
        return {category for probe in self.probes for category in probe.covered}


@dataclass(frozen=True)
class RedTeamReview(Raised):
    log: ProbeLog


@cache
def attackers() -> list[Attacker]:
    return [Attacker(**entry) for entry in yaml.safe_load(PROMPTS.source("attackers.yml"))]


def _map(batch: BatchReview) -> ThreatModel | None:
    question = Question[ReviewAnswer](
        "threats",
        PROMPTS.render("map.md.j2"),
        lambda a: None if a.threat_model else "`threat_model` must be filled in.",
    )
    (answer,) = batch.ask([question])
    if not (answer and answer.threat_model):
        return None
    return ThreatModel(
        **{
            name: [redact_and_clip(text, 200) for text in some[:_MOST_ENTRIES]]
            for name, some in answer.threat_model
        }
    )


def _probe(batch: BatchReview, record: ProbeLog, persona: Attacker) -> Question[ReviewAnswer]:
    text = PROMPTS.render(
        "probe.md.j2",
        persona=persona,
        categories=[category for category in persona.categories if category not in record.covered],
        threats=record.threats,
        focus=batch.plan.target.settings.security.focus,
        limit=_FINDINGS_EACH,
        **batch.setting | {"tracked": [*batch.known.standing(batch.prompt.paths), *batch.claims]},
    )
    return Question(f"probe/{len(record.probes)}/{persona.name}", text)


def _probe_all(batch: BatchReview, record: ProbeLog) -> None:
    """A change gets one pass from each persona. Whole files get more, while categories are uncovered."""
    limit = (
        batch.plan.target.settings.security.iterations if batch.plan.target.change.scope else len(attackers())
    )
    while not batch.error:
        due = [persona for persona in attackers() if not record.covered.issuperset(persona.categories)]
        if not (due := due[: limit - len(record.probes)]):
            break
        before = record.covered
        answers = batch.collect({p.name: _probe(batch, record, p) for p in due}, _FINDINGS_EACH)
        for persona in (persona for persona in due if persona.name in answers):
            answer, raised = answers[persona.name]
            named = {text.strip().lower() for text in answer.examined}
            tagged = {tag for finding in raised for tag in (finding.owasp, finding.stride) if tag}
            examined = {category for category in persona.categories if category.lower() in named}
            record.probes.append(Probe(persona.name, frozenset(examined | tagged), len(raised)))
        if record.covered == before:
            break


def _attack(batch: BatchReview) -> RedTeamReview:
    say(f"Mapping the threats to {count(len(batch.prompt.paths), 'file')}, and probing them")
    record = ProbeLog()
    record.threats = _map(batch) or record.threats
    _probe_all(batch, record)
    candidates = list(map(backed_by_authors, batch.shortlist(_MOST_FINDINGS)))
    to_verify = {
        c.id
        for c in candidates
        if c.finding.severity.reaches(Severity.HIGH if c.finding.late else Severity.MEDIUM)
    }
    return RedTeamReview(candidates, to_verify, record)


def red_team(settings: Settings) -> Reviewer:
    method = (PROMPTS.version(), settings.security.model_dump())
    return Reviewer(("security",), method, [PanelSize(len(attackers()) + 1, 0)], _attack)
