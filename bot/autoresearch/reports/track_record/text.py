"""The report at a terminal. Long lists are cut, and the page has them whole."""

from collections.abc import Iterator, Sequence

from autoresearch.domain.outcomes import ChangeOutcome
from autoresearch.reports.track_record import phrases
from autoresearch.reports.track_record.advice import advise
from autoresearch.reports.track_record.figures import Figures
from autoresearch.text.plaintext import clip, count, list_names, loggable, one_line

_MOST_LISTED, _MOST_REASON, _MOST_TITLE = 10, 300, 70


def change_line(change: ChangeOutcome) -> str:
    figures = f"{count(change.comments, 'comment')}, {phrases.dollars(change.cost_usd)}"
    return f"{change.label:<8} {change.verdict:<10} {clip(one_line(change.title), _MOST_TITLE)} ({figures})"


def _short(text: str) -> str:
    return clip(one_line(text), _MOST_REASON)


def _blocked(change: ChangeOutcome) -> str:
    details = [
        *(f"{reason.gate}: {reason.text}" for reason in change.blocked_by),
        *(f"{f.path}:{f.line} {f.title}" for f in change.findings if f.blocking),
        *([f"Tests: {list_names(change.regressions, 3)}"] if change.regressions else []),
    ]
    lines = map(_short, (*details[:4], phrases.aftermath(change)))
    return "\n    ".join([change_line(change), *lines])


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield from ("", title, *(f"  {item}" for item in items[:_MOST_LISTED]))
    if items[_MOST_LISTED:]:
        yield f"  and {len(items) - _MOST_LISTED:,} more, on the page"


def report_text(figures: Figures) -> str:
    record, advice = figures.record, advise(figures)
    causes = [
        f"{count(len(c.changes), 'change')}: {_short(f'{c.example.gate}: {c.example.text}')}"
        for c in figures.causes
    ]
    changed = [
        one_line(f"{change.label} {f.path}:{f.line} {f.title}: {phrases.fate(f)}")
        for change in record.changes
        for f in change.findings
        if f.changed_by
    ]
    blocks = "Would have blocked" if record.is_backtest else "Blocked or overridden"
    lines = [
        one_line(f"{record.repository}: {record.period}"),
        "",
        f"{advice.headline}. {advice.why}",
        advice.next_step,
        *map(one_line, phrases.limits(figures)),
        "",
        *(f"  {each.name:<24}{each.value:<12} {each.detail}" for each in phrases.key_figures(figures)),
        *_section(blocks, [_blocked(change) for change in phrases.to_read(figures)]),
        *_section("Causes of INCOMPLETE", causes),
        *_section("Findings whose lines a later commit changed, minor ones included", changed),
        *_section("Flaky tests", [f"{count(n, 'change')}: {one_line(test)}" for test, n in figures.flaky]),
    ]
    return loggable("\n".join(lines)) + "\n"
