"""What an objection can do to a finding: with a verifier's refutation, it withdraws it."""

from collections.abc import Iterable

from autoresearch.domain.findings import Evidence, Finding, Status, Triage
from autoresearch.repo.diff import Change
from autoresearch.state.reply import Withdrawal


def bar_to_withdrawal(finding: Finding, change: Change) -> str:
    """Why no verifier's word could withdraw this open finding, if none could."""
    if finding.evidence is Evidence.PROVEN:
        return "a test has proven it, and no argument outweighs that"
    if finding.rule and not finding.triage:
        return "it is a scanner's result, which the model cannot withdraw"
    if any(change.patch_id(path) != patch for path, patch in finding.watched.items()):
        return f"its code has changed, and the review of {change.head[:7]} has yet to check it again"
    return ""


def withdraw(
    findings: Iterable[Finding], withdrawal: Withdrawal, objector: str, change: Change
) -> tuple[Finding, ...]:
    """It lasts until the finding's own code changes, or the code that refutes it."""

    def withdrawn(finding: Finding) -> Finding:
        paths = sorted({finding.place.path, *finding.watched, *withdrawal.paths})
        return finding.untested().but(
            status=Status.WITHDRAWN,
            objector=objector,
            verification=withdrawal.explanation,
            watched={path: change.patch_id(path) for path in paths},
            triage=finding.triage and Triage.CLEARED,
            pending=False,
        )

    return tuple(
        withdrawn(f)
        if f.fingerprint == withdrawal.fingerprint and f.is_open and not bar_to_withdrawal(f, change)
        else f
        for f in findings
    )
