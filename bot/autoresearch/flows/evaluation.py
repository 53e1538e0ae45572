"""`--evals`: checkpoints while a command loops, and a summary when it ends."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.evals.report import SUMMARY_FILE, in_a_line, page
from autoresearch.commands.evals.series import series_of
from autoresearch.commands.evals.sheet import find_sheet
from autoresearch.core.arguments import UNLIMITED
from autoresearch.core.markdown import inline
from autoresearch.core.product import Product
from autoresearch.flows.outcome import Outcome

_WHEN_UNLIMITED = 10
_TITLE = "Evals"


def _analysed(table: str) -> Analysis | None:
    sheet = find_sheet(table)
    return Analysis(series_of(sheet)) if sheet else None


@dataclass
class Checkpoints:
    interval: int
    """0 for a third of the limit."""
    say: Callable[[str], None]
    said: list[str] = field(default_factory=list)
    _done: int = 0

    def __call__(self, table: str, limit: int) -> None:
        self._done += 1
        interval = self.interval or (_WHEN_UNLIMITED if limit == UNLIMITED else max(limit // 3, 1))
        if self._done % interval == 0 and (analysis := _analysed(table)):
            self.said.append(f"Checkpoint {len(self.said) + 1}. {in_a_line(analysis)}")
            self.say(self.said[-1])

    def summed_up(self, product: Product) -> Product:
        analysis = _analysed(product.table)
        if analysis is None:
            return product

        def reply(limit: int) -> str:
            summary = page(analysis, _TITLE, limit // 3)
            return f"{product.reply(limit - len(summary.encode()) - 2).rstrip()}\n\n{summary}"

        summary = page(analysis, _TITLE)
        history = "".join(f"\n{inline(line)}\n" for line in self.said)
        return replace(
            product,
            reply=reply,
            brief=f"{product.brief.rstrip()}\n\n{summary}",
            files={**product.files, SUMMARY_FILE: summary + history},
        )


def with_summary(outcome: Outcome, gate: str) -> Outcome:
    analysis = _analysed(outcome.table(gate))
    if analysis is None:
        return outcome.noting(f"{_TITLE}: the model did not run, so there is no table to read.")
    files = {SUMMARY_FILE: page(analysis, _TITLE)}
    noted = outcome.noting(" ".join([f"{_TITLE}:", *analysis.series.notes, in_a_line(analysis)]))
    return replace(noted, documents=(*outcome.documents, (gate, lambda review, now: files)))
