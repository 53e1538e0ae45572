"""What an investigation came to."""

from dataclasses import dataclass

from autoresearch.core.handoff import Hypothesis
from autoresearch.core.proofs import Conclusion
from autoresearch.core.results import Result


@dataclass(frozen=True)
class Record:
    symptom: str
    hypotheses: tuple[Hypothesis, ...]
    """One that was not tested has no proof."""
    source: str = ""
    """The command that handed them over."""
    unfinished: str = ""
    """The cause, and the next step."""

    def concluded(self, conclusion: Conclusion) -> list[Hypothesis]:
        return [h for h in self.hypotheses if h.proof and h.proof.conclusion is conclusion]

    @property
    def counts(self) -> dict[str, int]:
        counts = {conclusion.value: len(self.concluded(conclusion)) for conclusion in Conclusion}
        return counts | {"untested": len(self.hypotheses) - sum(counts.values())}

    @property
    def result(self) -> Result:
        if self.concluded(Conclusion.PROVEN):
            return Result.FAIL
        return Result.INCOMPLETE if self.unfinished else Result.PASS

    @property
    def reason(self) -> str:
        parts = ", ".join(f"{number} {name}" for name, number in self.counts.items() if number)
        if not parts:
            return self.unfinished or "There was no hypothesis to test."
        total = "1 hypothesis" if len(self.hypotheses) == 1 else f"{len(self.hypotheses)} hypotheses"
        return f"{total}: {parts}. {self.unfinished}".strip()
