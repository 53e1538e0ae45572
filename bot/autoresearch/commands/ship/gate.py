"""ship as a gate: the one verdict that a team can require."""

from collections.abc import Iterator, Mapping, Sequence

from autoresearch.core.plaintext import clipped, count
from autoresearch.core.results import Check, GateResult, Level, Result, Review
from autoresearch.core.severity import Severity
from autoresearch.core.stability import Shift
from autoresearch.core.verdicts import Verdicts

GATE = "ship"
FINDINGS = "findings"
_WORTH_A_WARNING = {
    Shift.NEW_COVERAGE: "New and failing",
    Shift.FLAKY: "Flaky only with this change",
    Shift.REMOVED: "Deleted or skipped",
    Shift.CHANGED_BEHAVIOUR: "Failing in the base's version",
}


def _remarks(review: Review) -> Iterator[Check]:
    others = [finding for finding in review.findings if not review.blocks(finding)]
    notable = sum(f.upheld and f.introduced and f.severity.reaches(Severity.MEDIUM) for f in others)
    if notable:
        yield Check(
            FINDINGS, Level.WARNING, f"{count(notable, 'verified finding')} below the blocking severity."
        )
    if len(others) > notable:
        yield Check(
            FINDINGS, Level.INFO, f"{count(len(others) - notable, 'minor, unverified or older finding')}."
        )
    shifted = review.stability.tests if review.stability else ()
    for shift, words in _WORTH_A_WARNING.items():
        tests = [t.id for t in shifted if t.shift is shift and (shift is not Shift.FLAKY or t.candidate_only)]
        if tests:
            named = ", ".join(f"`{clipped(test, 120)}`" for test in tests[:3])
            yield Check(
                "test results", Level.WARNING, f"{words}: {count(len(tests), 'test')}, such as {named}."
            )


def verdicts_of(review: Review, commands: int = 0) -> Verdicts:
    """All that ship needs to know of a review by the other gates."""
    return Verdicts(
        head=review.head,
        base=review.base,
        commands=commands,
        gates=review.gates,
        checks=(*review.checklist, *_remarks(review)),
    )


def decide(gates: Mapping[str, GateResult], checks: Sequence[Check]) -> tuple[GateResult, tuple[Check, ...]]:
    """FAIL with any blocker, else INCOMPLETE if a gate that counts is, else PASS."""
    advice = [
        Check(name, Level.WARNING, gate.reason)
        for name, gate in gates.items()
        if gate.advisory and gate.result in (Result.FAIL, Result.INCOMPLETE)
    ]
    checks = sorted([*checks, *advice], key=lambda check: list(Level).index(check.level))

    def ending(result: Result) -> list[str]:
        return [name for name, gate in gates.items() if gate.result is result and not gate.advisory]

    if blockers := ending(Result.FAIL) + [check.name for check in checks if check.level is Level.BLOCKER]:
        return GateResult(Result.FAIL, f"Blocked by {', '.join(blockers)}."), tuple(checks)
    if unfinished := ending(Result.INCOMPLETE) + [
        check.name for check in checks if check.level is Level.NOT_RUN
    ]:
        return GateResult(Result.INCOMPLETE, f"Not finished: {', '.join(unfinished)}."), tuple(checks)
    warnings = sum(check.level is Level.WARNING for check in checks)
    return GateResult(
        Result.PASS, f"Ready to merge, with {count(warnings, 'warning')}." if warnings else "Ready to merge."
    ), tuple(checks)
