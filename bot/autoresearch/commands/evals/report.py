"""An analysis as a line or a page, for evals and for `--evals`."""

from autoresearch.commands.evals import wording
from autoresearch.commands.evals.analysis import Analysis
from autoresearch.text.markdown import inline
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact

SUMMARY_FILE = "evals-summary.md"


def in_a_line(analysis: Analysis) -> str:
    parts = [wording.headline(analysis), wording.keeps(analysis), next(wording.advice(analysis), "")]
    return one_line(redact(" ".join(parts)))


def page(analysis: Analysis, title: str, limit: int | None = None) -> str:
    """To fit `limit` bytes, whole lines are dropped."""
    lines = [f"**{inline(redact(title))}**\n", f"{inline(redact(wording.headline(analysis)))}\n"]
    lines += [f"- {inline(redact(fact))}" for fact in wording.facts(analysis)]
    if advice := " ".join(wording.advice(analysis)):
        lines.append(f"\n**Advice:** {inline(advice)}")
    while limit is not None and lines and len("\n".join(lines).encode()) >= limit:
        lines.pop()
    return "".join(f"{line}\n" for line in lines)
