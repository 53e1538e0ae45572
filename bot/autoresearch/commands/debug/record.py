"""What an investigation came to."""

from dataclasses import dataclass

from autoresearch.domain.proofs import Conclusion
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Hypothesis

_UNDECIDED = (
    "Nothing was proven or disproven, so a fault may still be there. "
    "Say more about the input that fails, or give your own `--hypotheses`."
)


@dataclass(frozen=True)
class Investigation:
    symptom: str
    hypotheses: tuple[Hypothesis, ...]
    """One that was not tested has no proof."""
    source: str = ""
    """The command that handed them over."""
    unfinished: str = ""
    """The cause, and the next step."""
    has_lead: bool = True
    """False if an earlier command left it nothing to look into."""

    def concluded(self, conclusion: Conclusion) -> list[Hypothesis]:
        return [h for h in self.hypotheses if h.proof and h.proof.conclusion is conclusion]

    @property
    def counts(self) -> dict[str, int]:
        counts = {conclusion.value: len(self.concluded(conclusion)) for conclusion in Conclusion}
        return counts | {"untested": len(self.hypotheses) - sum(counts.values())}

    @property
    def undecided(self) -> bool:
        """Whether it ran to its end, and no test showed anything either way."""
        decided = self.concluded(Conclusion.PROVEN) or self.concluded(Conclusion.DISPROVEN)
        return self.has_lead and not (decided or self.unfinished)

    @property
    def result(self) -> Result:
        if self.concluded(Conclusion.PROVEN):
            return Result.FAIL
        return Result.INCOMPLETE if self.unfinished or self.undecided else Result.PASS

    @property
    def reason(self) -> str:
        parts = ", ".join(f"{number} {name}" for name, number in self.counts.items() if number)
        ending = _UNDECIDED if self.undecided else self.unfinished
        if not parts:
            return self.unfinished or f"There was no hypothesis to test. {ending}".strip()
        total = "1 hypothesis" if len(self.hypotheses) == 1 else f"{len(self.hypotheses)} hypotheses"
        return f"{total}: {parts}. {ending}".strip()
