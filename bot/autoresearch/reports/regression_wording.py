"""Phrases about test results that every rendering of a review shares."""

from autoresearch.domain.stability import ChangedTest, NewTest, NewTestCounts, StabilityReport, TestCounts
from autoresearch.text.plaintext import list_names


def first_bad(test: ChangedTest) -> str:
    commit = test.first_bad
    if commit is None:
        return ""
    return (
        f"First bad commit: {commit.sha[:7]} {commit.subject}"
        if commit.sha
        else "It broke in uncommitted work."
    )


def test_counts(counts: TestCounts) -> str:
    unexplained = f", {counts.unexplained:,} unexplained" if counts.unexplained else ""
    return (
        f"{counts.passed:,} passed on both sides, {counts.regressed:,} regressed, {counts.flaky:,} flaky, "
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


def stability_notes(report: StabilityReport) -> list[str]:
    idle = ", ".join(dimension.name for dimension in report.dimensions if not dimension.ran)
    notes = [
        *report.notes,
        f"No command ran these test files: {list_names(report.left_out, 10)}." if report.left_out else "",
        report.arithmetic and f"Score: {report.arithmetic}; it must reach 95, with no regression.",
        idle and f"Did not run: {idle}.",
        report.blind_spot,
    ]
    return list(filter(None, notes))
