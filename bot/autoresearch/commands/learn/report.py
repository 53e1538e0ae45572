"""What a run of learn came to, and what it leaves behind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest

from autoresearch.commands.learn.arguments import LearnMode
from autoresearch.commands.learn.drafting import DraftRound, results_table
from autoresearch.commands.learn.references import title_of
from autoresearch.commands.learn.validation import Flaw
from autoresearch.commands.result import CommandResult, Proposal
from autoresearch.domain.results import Result
from autoresearch.model.errors import ModelError
from autoresearch.state.handoff import Handoff
from autoresearch.text.fitting import cut_to, dwindling, first_that_fits
from autoresearch.text.plaintext import clip, count, one_line, printable
from autoresearch.text.redaction import redact
from autoresearch.text.safe_markdown import safe_markdown
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_ROWS_IN_BRIEF = 50
_ALL = 1_000_000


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


def _page(record: LearnRecord, rows: int = _ALL, characters: int = _ALL) -> str:
    return _TEMPLATES.render(
        "report.md.j2",
        record=record,
        rows=rows,
        summary=safe_markdown(clip(redact(record.summary), characters)),
        redact=redact,
        title_of=title_of,
    )


def _reply(record: LearnRecord, limit: int) -> str:
    """Text is cut before it is escaped, since half a code span is live text."""
    longest = max(map(len, (record.flaws, record.pages, record.notes)))
    sizes = zip_longest(dwindling(longest), dwindling(len(record.summary)), fillvalue=0)
    pages = (_page(record, rows, max(characters, 1)) for rows, characters in sizes)
    return first_that_fits(pages, limit) or cut_to(record.headline, limit)


def _outcome(record: LearnRecord) -> str:
    pages = (f"- {path}: {title_of(text)}" for path, text in record.pages.items() if not record.summary)
    flaws = (f"- {f.page}:{f.line}: `{f.target}` {f.problem}" for f in record.flaws[:_ROWS_IN_BRIEF])
    return redact(printable("\n".join([record.summary or record.headline, *pages, *flaws])))


def build_result(record: LearnRecord, topic: str, scope: tuple[str, ...], commit: str) -> CommandResult:
    topic = redact(printable(topic))
    drafts = {
        f"rejected/{path.replace('/', '-')}": safe_markdown(redact(text)) + "\n"
        for path, text in record.rejected.items()
    }
    return CommandResult(
        topic=topic or record.mode,
        result=record.result,
        reason=one_line(redact(f"{record.headline} {record.error or ''}")),
        reply=partial(_reply, record),
        brief=_page(record, _ROWS_IN_BRIEF),
        files={"overview.md": _page(record), "learn-results.tsv": results_table(record.rounds), **drafts},
        handoff=Handoff(
            tool="learn",
            status="incomplete" if record.error else "complete",
            commit_hash=record.proposal.tip if record.proposal else commit,
            scope=scope,
            summary={
                "pages_written": len(record.pages) if record.proposal else 0,
                "pages_rejected": len(record.rejected),
                "pages_checked": record.checked,
                "broken_references": len(record.flaws),
                "iterations": len(record.rounds),
            },
            task=topic or "Document the project",
            outcome=_outcome(record),
            mode=record.mode,
        ),
        proposal=record.proposal,
    )
