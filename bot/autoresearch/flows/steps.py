"""One command's result, whichever kind of command it is."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autoresearch.core.family import GATES, MODEL_GATES
from autoresearch.core.handoff import Handoff, handoff_of
from autoresearch.core.product import Proposal
from autoresearch.core.results import Result
from autoresearch.core.stability import Shift
from autoresearch.core.usage import Usage
from autoresearch.evidence.subject import Subject
from autoresearch.flows.errands import Errand
from autoresearch.flows.evaluation import with_summary
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.run_folder import write_product, write_run_folder
from autoresearch.reports.wording import headline


@dataclass(frozen=True)
class Step:
    command: str
    topic: str
    done: Outcome | Errand
    evals: int | None = None
    """As in `Arguments`. The first step's holds for the whole chain."""

    @classmethod
    def of(cls, errand: Errand) -> "Step":
        return cls(errand.command, errand.product.topic, errand, errand.evals)

    @classmethod
    def of_gate(cls, gate: str, topic: str, outcome: Outcome, evals: int | None) -> "Step":
        """For predict and security, whose batches run side by side and so have no checkpoints."""
        return cls(gate, topic, outcome if evals is None else with_summary(outcome, gate), evals)

    @property
    def table(self) -> str:
        if isinstance(self.done, Errand):
            return self.done.product.table
        return self.done.table("predict" if self.command == "review" else self.command)

    def write(self, parent: Path, home: Path | None = None) -> Path:
        if isinstance(self.done, Errand):
            return write_product(parent, self.done.product, home)
        return write_run_folder(parent, self.command, self.topic, self.done)

    @property
    def subject(self) -> Subject | None:
        return self.done.subject

    @property
    def result(self) -> Result:
        return self.done.review.verdict if isinstance(self.done, Outcome) else self.done.product.result

    @property
    def cut_short(self) -> bool:
        undecided = isinstance(self.done, Errand) and self.done.product.undecided
        return self.result is Result.INCOMPLETE and not undecided

    @property
    def reason(self) -> str:
        return headline(self.done.review) if isinstance(self.done, Outcome) else self.done.product.reason

    @property
    def exit_status(self) -> int:
        return (self.done.review if isinstance(self.done, Outcome) else self.done.product).exit_status

    @property
    def usage(self) -> Usage:
        return self.done.review.usage if isinstance(self.done, Outcome) else self.done.usage

    @property
    def proposal(self) -> Proposal | None:
        return None if isinstance(self.done, Outcome) else self.done.product.proposal

    @property
    def handoff(self) -> Handoff:
        if isinstance(self.done, Errand):
            return self.done.product.handoff
        review, scope = self.done.review, self.subject.change.scope if self.subject else ()
        broken = review.stability.shifted(Shift.REGRESSION) if review.stability else []
        gates = (self.command,) if self.command in MODEL_GATES else GATES
        handoff = handoff_of(self.command, review, scope, datetime.now().astimezone(), {}, gates=gates)
        return handoff.but(regressions=tuple(broken))
