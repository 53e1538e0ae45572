"""A review for a terminal. Untrusted text goes only into `Text`, where Rich reads no markup."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from autoresearch.domain.checks import CheckResult
from autoresearch.domain.findings import Evidence, Finding, Status
from autoresearch.domain.issues import IssueComparison
from autoresearch.domain.places import Side
from autoresearch.domain.results import FileStatus, Level, Result, Review
from autoresearch.domain.stability import StabilityReport, TestChange
from autoresearch.domain.walkthrough import Walkthrough
from autoresearch.reports import regression_wording, wording
from autoresearch.reports.troubleshooting import help_lines
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import clip, count, list_names, loggable, one_line
from autoresearch.text.wrapping import wrapped

_SEVERITY = {
    Severity.CRITICAL: "bold magenta",
    Severity.HIGH: "bold red",
    Severity.MEDIUM: "bold yellow",
    Severity.LOW: "bold blue",
}
_RESULT = {
    Result.PASS: "bold green",
    Result.FAIL: "bold red",
    Result.INCOMPLETE: "bold yellow",
    Result.SKIPPED: "bold",
}
_ONLY_SCANNED = ("bundled", "generated", "vendored", "lock file")
_MOST_FILES = 30
_MOST_EXPLAINED = 10


def _text(text: str, style: str = "") -> Text:
    # As a span: a style of the whole would spread to what is added after it.
    return Text.assemble((loggable(text), style))


def _paragraph(console: Console, text: str, style: str = "") -> Iterator[Text]:
    # Wrapping can bring `::` to the start of a line, so each line is made safe afterwards.
    for line in wrapped(loggable(text), max(min(console.width, 100) - 2, 20), "  "):
        yield _text(line, style)


def _code(finding: Finding) -> Iterator[Text]:
    lines = finding.place.code.split("\n") if finding.place.code else ()
    for number, line in enumerate(lines, finding.place.line):
        yield _text(f"  {number:>5} | ", "dim") + _text(line.expandtabs(4), "red")
    for line in finding.replacement.split("\n") if finding.committable else ():
        yield _text(f"  {'+':>5} | ", "dim") + _text(line.expandtabs(4), "green")


def _proof(console: Console, finding: Finding) -> Iterator[Text]:
    if not (proof := finding.proof):
        return
    yield from _paragraph(console, f"{proof.conclusion.capitalize()}: {proof.explanation}", "dim")
    if finding.evidence is Evidence.PROVEN:
        parts = {proof.test_path: proof.test_source, "Output": proof.output, "Tested fix": finding.tested_fix}
        for heading, text in parts.items():
            if text:
                yield _text(f"  {one_line(heading)}:", "cyan")
                yield from (_text(f"  | {line}") for line in text.rstrip().split("\n"))


def _finding(console: Console, review: Review, finding: Finding) -> Iterator[Text]:
    label = f"{finding.severity}{', blocking' if review.blocks(finding) else ''}"
    label += ", new" if review.scope and finding.status is Status.NEW else ""
    name = f"ID {finding.fingerprint}, " if review.scope else ""
    name = name or (f"ID {finding.fingerprint[:7]}, " if review.blocks(finding) else "")
    removed = " (removed code)" if finding.place.side is Side.OLD else ""
    removed += finding.place.commit and f" in commit {finding.place.commit[:7]}"
    yield _text(f"{label}  ", _SEVERITY[finding.severity]) + _text(finding.title, "bold")
    yield _text(f"  {one_line(str(finding.place))}{removed}", "cyan") + _text(
        f"  {name}{wording.standing(finding)}", "dim"
    )
    if review.prominent(finding):
        yield from _code(finding)
    yield from _paragraph(console, finding.description)
    yield from _paragraph(console, f"Fix: {finding.recommendation}")
    yield from _proof(console, finding)
    yield Text()


def _own_tests(report: StabilityReport) -> Iterator[Text]:
    for old in report.changed_expectations:
        yield _text("CHANGED BEHAVIOUR  ", "bold yellow") + _text(one_line(old.id), "bold")
        yield _text("  It was edited, and its old version fails on the change. This does not block.", "dim")
        parts = {f"It expected, at {old.path}:{old.line}:": old.expected, "It now gets:": old.result}
        for heading, text in ((heading, text) for heading, text in parts.items() if text):
            yield _text(f"  {one_line(heading)}", "cyan")
            yield from (_text(f"  | {line}") for line in text.split("\n"))
        yield Text()
    if counts := report.new_test_counts:
        yield _text(f"New tests: {regression_wording.new_test_counts(counts)}.", "bold")
        for test in report.new_tests[:_MOST_EXPLAINED]:
            heading, more = regression_wording.on_the_base(test)
            yield _text(f"  {heading}: ", "green" if test.fails_on_base else "yellow") + _text(
                one_line(f"{test.id} {more and f'({clip(more, 160)})'}")
            )
        if (rest := sum(number for _, number in counts) - _MOST_EXPLAINED) > 0:
            yield _text(f"  And {rest:,} more. See review.json.", "dim")
        yield Text()


def _stability(report: StabilityReport) -> Iterator[Text]:
    if report.counts:
        yield _text(f"Tests: {regression_wording.test_counts(report.counts)}.\n", "bold")
    broken = report.shifted(TestChange.REGRESSION)
    for test in broken[:_MOST_EXPLAINED]:
        yield _text("REGRESSION  ", "bold red") + _text(one_line(test.id), "bold")
        if test.line:
            yield _text(f"  {one_line(test.path)}:{test.line}", "cyan")
        yield from (_text(f"  | {line}") for line in test.message.strip().split("\n"))
        yield _text(f"  It {test.evidence}. {regression_wording.first_bad(test)}".rstrip() + "\n", "dim")
    yield from _own_tests(report)
    others = [
        *broken[_MOST_EXPLAINED:],
        *(test for test in report.tests if test.shift is not TestChange.REGRESSION),
    ]
    for test in others[:_MOST_FILES]:
        yield _text(f"{test.shift.capitalize()}: ", "yellow") + _text(
            one_line(f"{test.id} {test.evidence and f'({test.evidence})'}")
        )
    if len(others) > _MOST_FILES:
        yield _text(f"And {len(others) - _MOST_FILES:,} more tests, in regression-results.tsv.", "dim")
    for dimension in (dimension for dimension in report.dimensions if dimension.ran):
        yield _text(f"{dimension.name}: {dimension.summary}", "dim")
        if dimension.name not in ("functional", "integration-e2e"):
            yield from (_text(f"  {text}", "red") for text in dimension.breaks[:_MOST_FILES])
    yield from (_text(note, "dim") for note in regression_wording.stability_notes(report))


def _audit(console: Console, review: Review, findings: Sequence[Finding]) -> Iterator[Text]:
    """What is new comes first. A library's many minor hits would bury the project's own."""
    yield _text(f"Audit: {wording.audit_counts(review)}\n", "bold")
    skipped, minor = {file.path for file in review.covered(FileStatus.SKIPPED)}, Counter[str]()
    for finding in sorted(findings, key=lambda finding: finding.status is not Status.NEW):
        if finding.place.path in skipped and not review.prominent(finding):
            minor[finding.place.path] += 1
        else:
            yield from _finding(console, review, finding)
    for path, number in minor.items():
        yield _text(f"{count(number, 'minor finding')} in {one_line(path)}: see findings.md.", "blue")


def _not_counted(review: Review) -> Iterator[Text]:
    lists = {
        ("Accepted", "dim"): [(each.finding, each.why) for each in review.accepted],
        ("No longer checked", "yellow"): [(each.finding, each.why) for each in review.unchecked],
    }
    for (heading, style), some in lists.items():
        for finding, why in some[:_MOST_EXPLAINED]:
            what = f"{finding.title} at {finding.place}, ID {finding.fingerprint}: {why}"
            yield _text(f"{heading}: {one_line(what)}", style)
        if rest := some[_MOST_EXPLAINED:]:
            yield _text(f"{heading}: {len(rest):,} more, in review.json.", style)


def _walkthrough(console: Console, walkthrough: Walkthrough | None) -> Iterator[Text]:
    if not walkthrough:
        return
    yield _text("Walkthrough", "bold")
    for note in walkthrough.look_first:
        yield from _paragraph(console, f"Look first at {one_line(note.path)}: {note.attention}", "yellow")
    for area in walkthrough.areas:
        yield _text(f"  {area.name}", "cyan")
        for edits in area.edits:
            yield from _paragraph(console, f"{list_names(edits.paths, 8)}: {edits.summary}")
    if walkthrough.undescribed:
        yield from _paragraph(console, f"Not described: {list_names(walkthrough.undescribed, 20)}", "dim")
    yield Text()


def _check(console: Console, result: CheckResult) -> Iterator[Text]:
    style = "bold red" if result.blocks else "yellow" if result.standing or not result.finished else "green"
    yield _text(f"{wording.check_outcome(result)}: ", style) + _text(one_line(result.check.rule))
    record = result.record
    cited = [(each.place, wording.breach(result, each)) for each in record.breaches]
    for place, why in cited or ([(record.place, record.explanation)] if record.place else []):
        yield from _paragraph(console, one_line(f"{place}: {why}"), "dim")
    if not result.finished:
        yield from _paragraph(console, f"Not finished. {result.problem}", "dim")


def _issues(issues: IssueComparison) -> Iterator[Text]:
    for gap in issues.gaps:
        yield _text(f"Asked for in issue {gap.number}, and not done: ", "yellow") + _text(
            f"“{gap.asked}”: {gap.missing}"
        )
    if issues.left_out:
        yield _text(wording.gaps_left_out(issues), "dim")


def _expectations(console: Console, review: Review) -> Iterator[Text]:
    """How the change meets the team's checks and its linked issues."""
    for result in review.checks:
        yield from _check(console, result)
    if review.issues:
        yield from _issues(review.issues)


def _lines(console: Console, review: Review) -> Iterator[Text]:
    yield from _walkthrough(console, review.walkthrough)
    if review.stability:
        yield from _stability(review.stability)
    findings = sorted(review.findings, key=lambda finding: not review.prominent(finding))
    if review.scope:
        yield from _audit(console, review, findings)
    else:
        yield from (line for finding in findings for line in _finding(console, review, finding))
    yield from _not_counted(review)
    withdrawn = [finding for finding in review.withdrawn if finding not in review.set_aside]
    closed = {
        "Fixed": review.with_status(Status.FIXED),
        "Withdrawn, as a test disproved it": [f for f in withdrawn if not f.objector],
        "Withdrawn after an objection": [f for f in withdrawn if f.objector],
    }
    for finding in review.set_aside:
        how = finding.set_aside(review.settings.fail_on.severity)
        what = f"{finding.title} ({finding.worst_rating.lower()}) at {finding.place}."
        yield _text(f"{how}: ", "yellow") + _text(one_line(f"{what} {wording.why_set_aside(finding)}"))
    yield from (_text(f"{how}: ", "green") + _text(f.title) for how, some in closed.items() for f in some)
    yield from _expectations(console, review)
    for status, words in ((FileStatus.SKIPPED, "Skipped"), (FileStatus.UNREVIEWED, "Not reviewed")):
        for reason, paths in wording.files_by_reason(review, status).items():
            why = "" if reason in wording.headline(review) else f" ({reason})"
            heading = "Only scanned" if review.scope and reason in _ONLY_SCANNED else words
            yield _text(f"{heading}: {list_names(paths, _MOST_FILES)}{why}", "dim")
    yield from (_text(wording.extent(line), "dim" if line.checked else "yellow") for line in review.extent)
    for note in filter(None, (*review.notes, review.unposted)):
        yield _text(f"Note: {note}", "yellow")
    yield from (_text(note, "dim") for note in review.went_without)
    for check in (check for check in review.checklist if check.level is not Level.OK):
        yield _text(
            f"{check.level.capitalize()}, {one_line(check.name)}: {check.text}",
            "red" if check.level is Level.BLOCKER else "yellow",
        )
    for name, gate in review.gates.items():
        yield (_text(f"{name}: ") + _text(gate.result, _RESULT[gate.result]) + _text(f"  {gate.reason}"))
    if since := wording.since_last_review(review):
        yield _text(since)
    if advice := wording.how_to_unblock(review):
        yield _text(advice)
    yield from (_text(line, "dim") for line in help_lines(*wording.obstacles(review)))
    if review.effort:
        yield _text(review.effort, "dim")
    yield _text(review.verdict, _RESULT[review.verdict]) + _text(
        f"  {'; '.join(wording.footer(review))}", "dim"
    )


def show(review: Review, console: Console) -> None:
    for line in _lines(console, review):
        console.print(line, soft_wrap=True)
