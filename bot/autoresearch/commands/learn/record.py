"""What a run of learn came to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autoresearch.commands.learn.arguments import LearnMode
from autoresearch.commands.learn.drafting import DraftRound
from autoresearch.commands.learn.validation import Flaw
from autoresearch.commands.result import Proposal
from autoresearch.domain.results import Result
from autoresearch.model.errors import ModelError
from autoresearch.text.plaintext import count


@dataclass(frozen=True)
class LearnRecord:
    mode: LearnMode
    pages: Mapping[str, str] = field(default_factory=dict)
    """Those that were written and passed."""
    rejected: Mapping[str, str] = field(default_factory=dict)
    flaws: Sequence[Flaw] = ()
    rounds: Sequence[DraftRound] = ()
    notes: Sequence[str] = ()
    checked: int = 0
    error: ModelError | None = None
    proposal: Proposal | None = None

    @property
    def result(self) -> Result:
        return Result.INCOMPLETE if self.error else Result.FAIL if self.flaws else Result.PASS

    @property
    def summary(self) -> str:
        """The text that `summarize` wrote."""
        texts = {**self.pages, **self.rejected}.values()
        return "".join(texts) if self.mode is LearnMode.SUMMARIZE else ""

    @property
    def headline(self) -> str:
        broken = count(len(self.flaws), "broken reference")
        if self.mode is LearnMode.CHECK:
            return f"Checked {count(self.checked, 'page')}: {broken}."
        if not (self.pages or self.rejected):
            return "Nothing was written." if self.error else "There is nothing to write."
        if self.mode is LearnMode.SUMMARIZE:
            return f"Wrote a summary, with {broken}."
        left_out = f" Left out {count(len(self.rejected), 'page')}, for {broken}." if self.rejected else ""
        return f"Wrote {count(len(self.pages), 'page')}.{left_out}"
