"""Write, validate, mend: until nothing is broken, or mending stops helping."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autoresearch.commands.context import CommandContext
from autoresearch.commands.learn.author import Author, PageSpec
from autoresearch.commands.learn.validation import Flaw, Validator, private_lines, unlinked
from autoresearch.model.errors import ModelError
from autoresearch.progress import say
from autoresearch.text.plaintext import count, table

_FRUITLESS_ROUNDS = 2


class DraftRound(NamedTuple):
    flaws: int
    status: str
    description: str


def results_table(rounds: Sequence[DraftRound]) -> str:
    rows = (
        (n + 1, one.flaws, one.flaws - rounds[n - 1].flaws if n else "", "lower", one.status, one.description)
        for n, one in enumerate(rounds)
    )
    return table([("iteration", "metric", "delta", "direction", "status", "description"), *rows])


@dataclass
class Drafting:
    specs: Sequence[PageSpec]
    validator: Validator
    drafts: dict[str, str] = field(default_factory=dict)
    flaws: list[Flaw] = field(default_factory=list)
    rounds: list[DraftRound] = field(default_factory=list)
    error: ModelError | None = None

    def _check(self, drafts: Mapping[str, str], planned: Sequence[str]) -> list[Flaw]:
        private = [flaw for path, text in drafts.items() for flaw in private_lines(path, text)]
        return self.validator.flaws(drafts, drafts, planned) + private

    def _turn(self, author: Author, due: Sequence[PageSpec]) -> DraftRound | None:
        answers = author.write(len(self.rounds) + 1, due, self.specs, self.drafts, self.flaws)
        self.error = next((answer for answer in answers if isinstance(answer, ModelError)), None)
        texts = {page.path: text for page, text in zip(due, answers, strict=True) if isinstance(text, str)}
        if not texts:
            return None
        planned = [page.path for page in self.specs]
        before = Counter(flaw.page for flaw in self.flaws)
        after = Counter(flaw.page for flaw in self._check(self.drafts | texts, planned))
        better = {p: text for p, text in texts.items() if p not in self.drafts or after[p] < before[p]}
        self.drafts |= better
        self.flaws = self._check(self.drafts, planned)
        if not self.rounds:
            return DraftRound(len(self.flaws), "written", f"Wrote {count(len(texts), 'page')}")
        return DraftRound(
            len(self.flaws), "keep" if better else "discard", f"Fixed {len(better)} of {len(due)}"
        )

    def run(self, author: Author, limit: int, context: CommandContext) -> None:
        due = self.specs
        while due and not self.error and len(self.rounds) < limit and (last := self._turn(author, due)):
            self.rounds.append(last)
            say(f"Iteration {len(self.rounds)}: {last.description}; {count(last.flaws, 'flaw')}")
            context.checkpoint(results_table(self.rounds), limit)
            # Mending one page can break a link on another, so it is the total that must fall.
            totals = [one.flaws for one in self.rounds]
            if len(totals) - 1 - totals.index(min(totals)) >= _FRUITLESS_ROUNDS:
                break
            due = [page for page in self.specs if any(flaw.page == page.path for flaw in self.flaws)]

    def sound(self, existing: Mapping[str, str]) -> tuple[dict[str, str], list[Flaw]]:
        """The pages that pass without those that do not, and why the others fail."""
        pages, flaws, found = dict(self.drafts), list(self.flaws), self.flaws
        while True:
            pages = {path: text for path, text in pages.items() if all(flaw.page != path for flaw in found)}
            absent = {page.path for page in self.specs} - pages.keys() - existing.keys()
            pages = {path: unlinked(path, text, absent) for path, text in pages.items()}
            if not (found := self._check(pages, ())):
                return pages, flaws
            flaws += found
