"""One panel's work on one batch: analysis in isolation, debate, then verification."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autoresearch.commands.predict.debate import Debate
from autoresearch.commands.predict.docket import Item, draw_up
from autoresearch.commands.predict.panel import PROMPTS, Panel, Persona
from autoresearch.core.findings import Finding, Label, ranked
from autoresearch.core.plaintext import count
from autoresearch.core.severity import Severity
from autoresearch.evidence.answers import Answer, Outcome
from autoresearch.evidence.claims import grounded, writable
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.verifier import ruled, verification, watching
from autoresearch.incremental.ledger import Ledger
from autoresearch.incremental.novelty import Novelty
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Prefix, Question

GATE = "predict"


@dataclass
class Examination:
    paths: list[str]
    panel: Panel
    debate: Debate
    raised: dict[str, int] = field(default_factory=dict)
    """How many findings each persona that answered produced."""
    misquoted: int = 0
    findings: list[Finding] = field(default_factory=list)
    same_as: dict[str, str] = field(default_factory=dict)
    """From a finding's fingerprint to that of the tracked one which its verifier took it for."""
    withdrawn: list[Finding] = field(default_factory=list)
    """Refuted by the verifier, or confirmed by nobody."""
    error: ModelError | None = None


@dataclass(frozen=True)
class Examiner:
    subject: Subject
    model: Model
    novelty: Novelty
    ledger: Ledger
    progress: Callable[[str], None]

    def examine(self, prefix: Prefix[Answer], paths: list[str], panel: Panel) -> Examination:
        record = Examination(paths, panel, Debate(panel, []))

        def ask(questions: Sequence[Question[Answer]]) -> list[Answer | None]:
            answers = self.model.ask_all(prefix, questions)
            record.error = record.error or next((a for a in answers if isinstance(a, ModelError)), None)
            return [None if isinstance(answer, ModelError) else answer for answer in answers]

        self.progress(f"Analysing {count(len(paths), 'file')} with {panel.seats} personas")
        analyses = ask([self._analysis(persona, record) for persona in panel.personas])
        raised = self._ground(record, analyses)
        record.debate = Debate(panel, draw_up(filter(self.ledger.is_news, raised), panel.budget))
        if not record.debate.items:
            return record
        self.progress(f"Debating {count(len(record.debate.items), 'finding')}")
        record.debate.hold([persona for persona in panel.personas if persona.name in record.raised], ask)
        items = [record.debate.tallied(item) for item in record.debate.items]
        checked = self._to_verify(record.debate.items, items)
        if checked:
            self.progress(f"Verifying {count(len(checked), 'finding')}")
        tracked = self.ledger.standing(item.finding.place.path for item in checked)
        rulings = ask([verification(self.subject, item.finding, item.variants, tracked) for item in checked])
        answers = {item.id: answer for item, answer in zip(checked, rulings, strict=True)}
        for item in items:
            self._settle(record, item.finding, answers.get(item.id))
        return record

    def _analysis(self, persona: Persona, record: Examination) -> Question[Answer]:
        text = PROMPTS.render(
            "analyse.md.j2",
            persona=persona,
            goal=record.panel.goal,
            limit=record.panel.findings_each,
            whole_files=bool(self.subject.change.scope),
            revisit=any(self.novelty.work[path].passed for path in record.paths),
            tracked=self.ledger.standing(record.paths),
        )
        return Question(f"analysis/{persona.name}", text)

    def _ground(self, record: Examination, analyses: Sequence[Answer | None]) -> list[Finding]:
        raised = []
        for persona, answer in zip(record.panel.personas, analyses, strict=True):
            if answer is None:
                continue
            checked = [grounded(self.subject, claim, GATE) for claim in answer.findings]
            record.misquoted += checked.count(None)
            found = sorted(filter(None, checked), key=lambda f: -f.severity.weight)[
                : record.panel.findings_each
            ]
            record.raised[persona.name] = len(found)
            raised += [f.but(raised_by=(persona.name,), late=self.novelty.is_late(f.place)) for f in found]
        return raised

    def _to_verify(self, as_raised: Sequence[Item], tallied: Sequence[Item]) -> list[Item]:
        """All that could block, whatever their votes, and those that could be posted inline."""
        settings = self.subject.settings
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
        return [item for item in tallied if item.id in serious or item.finding in postable]

    def _settle(self, record: Examination, finding: Finding, answer: Answer | None) -> None:
        ruling = answer.ruling if answer else None
        if ruling and ruling.outcome is Outcome.REFUTED:
            record.withdrawn.append(finding.but(verification=writable(ruling.explanation, 600)))
            return
        if ruling:
            finding = ruled(self.subject, finding, ruling)
            record.same_as[finding.fingerprint] = ruling.same_as.strip()
        if finding.confirmations or finding.upheld:
            related = ruling.related_paths if ruling else ()
            record.findings.append(watching(self.subject, finding, related, record.paths))
        else:
            record.withdrawn.append(finding.but(verification="Nobody confirmed it in the debate."))
