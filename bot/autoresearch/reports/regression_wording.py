"""Phrases about test results that every rendering of a review shares."""

from autoresearch.domain.stability import (
    NOT_CONFIGURED,
    ChangedTest,
    NewTest,
    NewTestCounts,
    Stability,
    StabilityReport,
    TestCounts,
)
from autoresearch.text.plaintext import count, list_names


def first_bad(test: ChangedTest) -> str:
    commit = test.first_bad
    if commit is None:
        return ""
    return (
        f"First bad commit: {commit.sha[:7]} {commit.subject}"
        if commit.sha
        else "It broke in uncommitted work."
    )


def passed(counts: TestCounts) -> str:
    """A command that gives only an exit status is not called a test."""
    tests, commands = counts.passed - counts.whole_commands, counts.whole_commands
    parts = [count(tests, "test")] if tests or not commands else []
    return " and ".join([*parts, count(commands, "whole command")] if commands else parts)


def test_counts(counts: TestCounts) -> str:
    unexplained = f", {counts.unexplained:,} unexplained" if counts.unexplained else ""
    number = passed(counts) if counts.whole_commands else f"{counts.passed:,}"
    return (
        f"{number} passed on both sides, {counts.regressed:,} regressed, {counts.flaky:,} flaky, "
        f"{counts.removed:,} removed, {counts.could_not_run:,} could not run{unexplained}"
    )


def new_test_counts(counts: NewTestCounts) -> str:
    parts = (
        (counts.fail_without, "fails without the change", "fail without the change"),
        (counts.fail_on_both, "fails with and without the change", "fail with and without the change"),
        (counts.pass_anyway, "passes without the change", "pass without the change"),
        (counts.unknown, "has no result on the base", "have no result on the base"),
    )
    return ", ".join(f"{number:,} {one if number == 1 else more}" for number, one, more in parts if number)


def on_the_base(test: NewTest) -> tuple[str, str]:
    """A heading for a new test, and the rest of what is known."""
    if test.fails_on_base is None:
        return "No result on the base", test.reason
    if not test.fails_on_base:
        return ("Passes only on the base" if test.fails_on_change else "Passes anyway"), ""
    heading = "Fails on both sides" if test.fails_on_change else "Fails without the change"
    return heading, ": ".join(filter(None, [test.failure, test.reason]))


def _score_decides(report: StabilityReport) -> bool:
    return report.verdict is Stability.UNSTABLE and not any(each.breaks for each in report.dimensions)


def _score(report: StabilityReport) -> str:
    return report.arithmetic and f"Score: {report.arithmetic}; it must reach 95, with no regression."


def stability_notes(report: StabilityReport) -> list[str]:
    """For the first screen."""
    idle = ", ".join(d.name for d in report.dimensions if not d.ran and d.summary != NOT_CONFIGURED)
    notes = [
        *report.notes,
        f"No command ran these test files: {list_names(report.left_out, 10)}." if report.left_out else "",
        _score(report) if _score_decides(report) else "",
        idle and f"Did not run: {idle}.",
    ]
    return list(filter(None, notes))


def method_notes(report: StabilityReport) -> list[str]:
    """For the report file and a comment's folded part."""
    unasked = ", ".join(d.name for d in report.dimensions if d.summary == NOT_CONFIGURED)
    notes = [
        "" if _score_decides(report) else _score(report),
        unasked and f"Not configured: {unasked}.",
        report.blind_spot,
    ]
    return list(filter(None, notes))
