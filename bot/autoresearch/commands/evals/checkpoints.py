"""`--evals`: checkpoints while a command loops, and a summary when it ends."""

from dataclasses import dataclass, field, replace

from autoresearch.commands.arguments import UNLIMITED
from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.evals.report import SUMMARY_FILE, in_a_line, page
from autoresearch.commands.evals.series import series_of
from autoresearch.commands.evals.sheet import find_sheet
from autoresearch.commands.result import CommandResult
from autoresearch.progress import say
from autoresearch.text.markdown import inline

_WHEN_UNLIMITED = 10
_TITLE = "Evals"


def _analyse(table: str) -> Analysis | None:
    sheet = find_sheet(table)
    return Analysis(series_of(sheet)) if sheet else None


@dataclass
class Checkpoints:
    interval: int
    """0 for a third of the limit."""
    said: list[str] = field(default_factory=list)
    _done: int = 0

    def __call__(self, table: str, limit: int) -> None:
        self._done += 1
        interval = self.interval or (_WHEN_UNLIMITED if limit == UNLIMITED else max(limit // 3, 1))
        if self._done % interval == 0 and (analysis := _analyse(table)):
            self.said.append(f"Checkpoint {len(self.said) + 1}. {in_a_line(analysis)}")
            say(self.said[-1])

    def add_summary(self, result: CommandResult) -> CommandResult:
        analysis = _analyse(result.table)
        if analysis is None:
            return result

        def reply(limit: int) -> str:
            summary = page(analysis, _TITLE, limit // 3)
            return f"{result.reply(limit - len(summary.encode()) - 2).rstrip()}\n\n{summary}"

        summary = page(analysis, _TITLE)
        history = "".join(f"\n{inline(line)}\n" for line in self.said)
        return replace(
            result,
            reply=reply,
            brief=f"{result.brief.rstrip()}\n\n{summary}",
            files={**result.files, SUMMARY_FILE: summary + history},
        )


def summarise(table: str) -> tuple[str, dict[str, str]]:
    """For a gate: a note, and the files for its run folder."""
    if (analysis := _analyse(table)) is None:
        return f"{_TITLE}: the model did not run, so there is no table to read.", {}
    note = " ".join([f"{_TITLE}:", *analysis.series.notes, in_a_line(analysis)])
    return note, {SUMMARY_FILE: page(analysis, _TITLE)}
