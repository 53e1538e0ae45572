"""Works out a pull request's outcome from the state that its reviews left."""

from collections.abc import Mapping
from datetime import datetime
from statistics import median
from typing import NamedTuple

from autoresearch.domain.feedback import FindingFate
from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.outcomes import Aftermath, ChangeOutcome, FindingOutcome, reasons
from autoresearch.domain.results import Result, overall
from autoresearch.settings.schema import Mode
from autoresearch.settings.severity import Severity
from autoresearch.state.record import Record
from autoresearch.state.review import ReviewState
from autoresearch.state.tally import ReviewTally
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact_and_clip

_UNDECIDED = (
    "No verdict is recorded for the last commit. A job was cancelled, "
    "or the ship job lacks `pull-requests: write`."
)


class PullFacts(NamedTuple):
    number: int
    title: str
    head: str
    date: datetime
    merged: bool


class StoredOutcome(Record):
    """As the App's database holds it."""

    NAME = "The App's record of a pull request"
    outcome: ChangeOutcome


def _tally(state: ReviewState, head: str) -> ReviewTally:
    """Release 0.1.0 kept none. Its state has the gates of the job that posted, and not `fail_on`."""
    if state.decision and state.decision.head == head and (state.tally.gates or state.tally.incomplete):
        return state.tally
    if state.tally != ReviewTally() or not state.verdicts or state.verdicts.head != head:
        return state.tally.broken_down(_UNDECIDED)
    gates, checks = state.verdicts.gates, state.verdicts.checks
    return state.tally.but(
        gates={name: gate.result for name, gate in gates.items()},
        blocked_by=reasons(Result.FAIL, gates, checks),
        incomplete=reasons(Result.INCOMPLETE, gates, checks),
        blockers=tuple(f.fingerprint for f in state.findings if f.blocks_if_open(Severity.HIGH)),
    )


def awaits_verdict(state: ReviewState, head: str) -> bool:
    return any(reason.text == _UNDECIDED for reason in _tally(state, head).incomplete)


def _aftermath(finding: Finding, fate: FindingFate | None, *, hidden: bool, merged: bool) -> Aftermath:
    if finding.status is Status.DISMISSED:
        return Aftermath.DISMISSED
    if hidden:
        return Aftermath.UNSEEN
    return Aftermath(fate) if fate else Aftermath.IGNORED if merged else Aftermath.OPEN


def outcome_of(
    state: ReviewState, pull: PullFacts, fates: Mapping[str, FindingFate], answers_usd: float
) -> ChangeOutcome:
    """`answers_usd` was spent by the commands that only answered."""
    tally = _tally(state, pull.head)
    verdict = overall([Result.FAIL] * bool(tally.blocked_by) + [Result.INCOMPLETE] * bool(tally.incomplete))
    # A push after the last review may have fixed what that left open.
    merged_as_judged = pull.merged and bool(state.verdicts and state.verdicts.head == pull.head)
    findings = []
    for finding in (finding for finding in state.findings if finding.status is not Status.REFUTED):
        key = finding.fingerprint
        hidden = state.mode is Mode.SHADOW and key not in state.posted
        fate = _aftermath(finding, fates.get(key), hidden=hidden, merged=merged_as_judged)
        comment = key in state.posted or (hidden and finding.inline)
        findings.append(FindingOutcome.of(finding, fate, blocking=key in tally.blockers, comment=comment))
    return ChangeOutcome(
        commit=pull.head,
        base=state.verdicts.base if state.verdicts else "",
        number=pull.number,
        title=one_line(redact_and_clip(pull.title)),
        date=pull.date,
        verdict=verdict,
        gates=tally.gates,
        blocked_by=tally.blocked_by,
        incomplete=tally.incomplete,
        findings=tuple(findings),
        regressions=tally.regressions,
        flaky=tally.flaky,
        cost_usd=round(state.spent_usd + tally.renewed_usd + answers_usd, 6),
        seconds=median(tally.seconds) if tally.seconds else None,
        merged=pull.merged,
        mode=state.mode,
        override=str(state.override or ""),
        blocked_earlier=tally.failed and verdict is not Result.FAIL,
    )
