"""One batch's questions to the model, and what came of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from autoresearch.core.findings import Finding
from autoresearch.evidence.answers import Answer, Outcome, Ruling
from autoresearch.evidence.claims import grounded, writable
from autoresearch.evidence.docket import Item
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.verifier import ruled, verification, watching
from autoresearch.incremental.ledger import Ledger
from autoresearch.incremental.novelty import Novelty
from autoresearch.incremental.reconnaissance import Brief
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question


@dataclass
class Inquiry:
    gate: str
    subject: Subject
    model: Model
    novelty: Novelty
    ledger: Ledger
    brief: Brief
    level: int
    """0 at full depth, and more for each step down."""
    misquoted: int = 0
    findings: list[Finding] = field(default_factory=list)
    same_as: dict[str, str] = field(default_factory=dict)
    """From a finding's fingerprint to that of the tracked one which its verifier took it for."""
    withdrawn: list[Finding] = field(default_factory=list)
    """Refuted by the verifier, or confirmed by nobody."""
    error: ModelError | None = None

    @property
    def setting(self) -> dict[str, object]:
        """What every prompt that asks for findings is told."""
        return {
            "whole_files": bool(self.subject.change.scope),
            "revisit": any(self.novelty.work[path].passed for path in self.brief.paths),
            "tracked": self.ledger.standing(self.brief.paths),
        }

    def ask(self, questions: Sequence[Question[Answer]]) -> list[Answer | None]:
        """In parallel. None stands for a failure, which makes the batch unfinished."""
        answers = self.model.ask_all(self.brief.prefix, questions)
        self.error = self.error or next(
            (answer for answer in answers if isinstance(answer, ModelError)), None
        )
        return [None if isinstance(answer, ModelError) else answer for answer in answers]

    def ground(self, answer: Answer, persona: str, limit: int) -> list[Finding]:
        """The worst of its findings whose quotes are really there."""
        checked = [grounded(self.subject, claim, self.gate) for claim in answer.findings]
        self.misquoted += checked.count(None)
        found = sorted(filter(None, checked), key=lambda finding: -finding.severity.weight)[:limit]
        return [f.but(raised_by=(persona,), late=self.novelty.is_late(f.place)) for f in found]

    def settle(self, items: Sequence[Item], verify: Collection[str]) -> None:
        """Keeps or withdraws each item. Those whose id is in `verify` go to a verifier first."""
        checked = [item for item in items if item.id in verify]
        tracked = self.ledger.standing(item.finding.place.path for item in checked)
        answers = self.ask(
            [verification(self.subject, item.finding, item.variants, tracked) for item in checked]
        )
        rulings = {item.id: answer.ruling for item, answer in zip(checked, answers, strict=True) if answer}
        for item in items:
            self._settle(item.finding, rulings.get(item.id))

    def _settle(self, finding: Finding, ruling: Ruling | None) -> None:
        if ruling and ruling.outcome is Outcome.REFUTED:
            self.withdrawn.append(finding.but(verification=writable(ruling.explanation, 600)))
            return
        if ruling:
            finding = ruled(self.subject, finding, ruling)
            self.same_as[finding.fingerprint] = ruling.same_as.strip()
        if finding.confirmations or finding.upheld:
            related = ruling.related_paths if ruling else ()
            self.findings.append(watching(self.subject, finding, related, self.brief.paths))
        else:
            self.withdrawn.append(finding.but(verification="Nobody confirmed it in the debate."))
