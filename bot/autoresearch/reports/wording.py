"""Phrases that every rendering of a review shares."""

from collections.abc import Mapping

from autoresearch.domain.checks import CHECKS, Breach, CheckResult
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.findings import Finding, Status, Triage
from autoresearch.domain.hits import Extent
from autoresearch.domain.issues import IssueComparison
from autoresearch.domain.results import NO_TESTS_RAN, FileStatus, GateResult, Result, Review
from autoresearch.domain.usage import Usage
from autoresearch.settings.schema import Mode, OnIncomplete
from autoresearch.text.plaintext import clip, count

_RUN_AGAIN = "Resolve what is named above, then re-run the checks."


def _told(review: Review, gates: Mapping[str, GateResult]) -> list[str]:
    """Each reason once, after the names of the gates that give it."""
    names: dict[tuple[str, str], list[str]] = {}
    for name, gate in gates.items():
        ending = "" if gate.result is review.verdict else f" ({gate.result})"
        names.setdefault((ending, gate.reason), []).append(name)
    if len(review.gates) == 1:
        return [reason for _, reason in names]
    return [
        f"{' and '.join(some).capitalize()}{ending}: {reason}" for (ending, reason), some in names.items()
    ]


def _leading(review: Review) -> dict[str, GateResult]:
    if review.override:
        return {name: gate for name, gate in review.gates.items() if name == "ship"}
    if review.verdict is Result.PASS:
        return review.gates
    return {name: gate for name, gate in review.gates.items() if gate.result is review.verdict}


def other_gates(review: Review) -> list[str]:
    """What the headline leaves out."""
    return _told(review, {name: gate for name, gate in review.gates.items() if name not in _leading(review)})


def never_blocks(mode: Mode) -> str:
    return f"This does not block, because `mode` is `{mode}`."


def in_mode(mode: Mode, verdict: str) -> str:
    return verdict if mode.blocks else f"{mode.capitalize()} mode, would be {verdict}"


def blocking(review: Review) -> str:
    return "blocking" if review.mode.blocks else "would block"


def headline(review: Review) -> str:
    """The reasons of the gates that decided the verdict."""
    reasons = [str(review.override)] if review.override else _told(review, _leading(review))
    text = " ".join([review.unposted, *reasons]).strip()
    if not review.mode.blocks:
        return f"{text} {never_blocks(review.mode)}".strip()
    if review.verdict is Result.INCOMPLETE and review.exit_status == 0:
        text += " This does not block, because `on_incomplete` is `pass`."
    if review.verdict is Result.INCOMPLETE and review.settings.on_incomplete is OnIncomplete.PASS:
        stopped = any(gate.stopped for gate in review.gates.values())
        text += " `on_incomplete: pass` does not cover a review that was stopped." if stopped else ""
    return text


def is_waiting(review: Review) -> bool:
    """Whether the required check has yet to decide. Until then, nothing may claim its verdict."""
    return review.awaited and ("ship" not in review.gates or review.verdict is Result.INCOMPLETE)


def title(review: Review) -> str:
    if not is_waiting(review):
        gate = review.gates.get("regression")
        untested = ", and no tests ran" if gate and gate.reason.startswith(NO_TESTS_RAN) else ""
        return in_mode(review.mode, review.verdict) + untested
    if not review.mode.blocks:
        return f"{review.mode.capitalize()} mode, waiting for the tests"
    return f"{'blocked, and ' if review.verdict is Result.FAIL else ''}waiting for the tests"


def may_merge(review: Review) -> tuple[str, str]:
    """The answer, and a sentence on why. For a review that has the ship gate, or waits for it."""
    if not review.mode.blocks:
        reason = "" if is_waiting(review) else review.gates["ship"].reason
        why = f"If it were `enforce`: {review.unposted or reason}" if reason else review.unposted
        return never_blocks(review.mode), why
    if review.override:
        return "The check will PASS." if is_waiting(review) else "May merge.", str(review.override)
    if is_waiting(review):
        held_up = review.exit_status and "ship" not in review.gates
        return "Not ready to merge." if held_up else "Not decided yet.", review.unposted
    reason = review.gates["ship"].reason
    if review.exit_status:
        return "Not ready to merge.", review.unposted or reason
    if review.verdict is Result.PASS:
        return reason, ""
    return (
        "May merge.",
        f"{review.unposted or reason} This does not block, because `on_incomplete` is `pass`.",
    )


def gate_results(review: Review) -> list[str]:
    """All but ship's, those that decided the verdict first."""
    gates = sorted(review.gates.items(), key=lambda item: item[1].result is not review.verdict)
    said = review.gates["ship"].reason if "ship" in review.gates and not is_waiting(review) else None
    return _told(review, {name: gate for name, gate in gates if name != "ship" and gate.reason != said})


def obstacles(review: Review) -> list[str]:
    """The messages that say why a review does not pass."""
    failing = (Result.FAIL, Result.INCOMPLETE)
    reasons = [
        gate.reason for gate in review.gates.values() if gate.result in failing and not review.override
    ]
    return [review.unposted, *reasons]


def next_steps(review: Review) -> list[str]:
    """For the author of a pull request that is held up."""
    unfinished = any(
        gate.result is Result.INCOMPLETE
        for name, gate in review.gates.items()
        if name in (*MODEL_GATES, CHECKS)
    )
    if not review.exit_status or (
        is_waiting(review) and review.verdict is not Result.FAIL and not unfinished
    ):
        return []
    blockers = [finding.fingerprint for finding in review.findings if review.blocks(finding)]
    blockers += [each.fingerprint for result in review.checks if result.blocks for each in result.standing]
    steps = ["Fix what blocks it, and push." if review.verdict is Result.FAIL else _RUN_AGAIN]
    if blockers:
        name = blockers[0][:7]
        steps.append(
            f"If {'a' if blockers[1:] else 'the'} finding is wrong, a maintainer can comment "
            f"`/autoresearch dismiss {name} REASON`{', with its ID' if blockers[1:] else ''}."
        )
    return [*steps, "To merge this commit anyway, a maintainer can comment `/autoresearch override REASON`."]


def why_set_aside(finding: Finding) -> str:
    withdrawn = finding.status is Status.WITHDRAWN
    return finding.proof.explanation if withdrawn and finding.proof else clip(finding.verification, 300)


def check_outcome(result: CheckResult) -> str:
    level = ", blocking" if result.blocks else ", a warning" if result.standing else ""
    return f"{result.outcome.capitalize()}{level}"


def breach(result: CheckResult, one: Breach) -> str:
    if one.dismissal:
        return f"{one.explanation} Dismissed by {one.dismissal.by}: {one.dismissal.reason}"
    if one.refutation:
        return f"{one.explanation} Cleared by a second reader: {one.refutation}"
    return one.explanation if one in result.standing else f"{one.explanation} (Not confirmed yet.)"


def gaps_left_out(issues: IssueComparison) -> str:
    remarks = count(issues.left_out, "remark")
    return f"Left out {remarks} on the linked issue: past the limit, or quoting words that it does not have."


def coverage(review: Review) -> str:
    counts = {status: len(review.covered(status)) for status in FileStatus}
    parts = {
        FileStatus.UNCHANGED: "unchanged since the last review",
        FileStatus.SKIPPED: "skipped",
        FileStatus.UNREVIEWED: "not reviewed",
    }
    others = [f"{counts[status]:,} {words}" for status, words in parts.items() if counts[status]]
    return ", ".join([f"{count(counts[FileStatus.REVIEWED], 'file')} reviewed", *others])


def audit_counts(review: Review) -> str:
    new, still_open, fixed = (len(review.with_status(s)) for s in (Status.NEW, Status.OPEN, Status.FIXED))
    counts = f"{new:,} new, {still_open:,} still open, {len(review.accepted):,} accepted, {fixed:,} fixed"
    return counts + (f", {len(review.unchecked):,} no longer checked." if review.unchecked else ".")


def how_to_unblock(review: Review) -> str:
    """For a terminal."""
    if not any(map(review.blocks, review.findings)):
        return ""
    if review.scope:
        return (
            "Fix each blocking finding, or accept it: `autoresearch accept ID --reason TEXT`. "
            "`--all` accepts them all."
        )
    first, *others = (finding.fingerprint[:7] for finding in review.findings if review.blocks(finding))
    return (
        f"If {'a' if others else 'the'} finding is wrong, run `autoresearch dismiss {first} REASON`"
        f"{', with its ID' if others else ''}."
    )


def extent(line: Extent) -> str:
    return f"{line.subject}: {'checked' if line.checked else 'not checked'}. {line.detail}"


def since_last_review(review: Review) -> str:
    if review.scope:
        return audit_counts(review)
    words = {
        Status.NEW: "new",
        Status.OPEN: "still open",
        Status.FIXED: "fixed",
        Status.DISMISSED: "dismissed",
        Status.WITHDRAWN: "withdrawn",
    }
    parts = [
        f"{number} {word}" for status, word in words.items() if (number := len(review.with_status(status)))
    ]
    return f"Since the last review: {', '.join(parts)}." if parts and review.follows_review else ""


def footer(review: Review) -> list[str]:
    parts = [coverage(review), cost(review)] if review.files else []
    return [*parts, f"{count(review.stability.runs, 'test run')}"] if review.stability else parts


def spending(usage: Usage, model: str) -> str:
    if not usage.calls:
        return "no model calls"
    fallback = f" and {usage.fallback_calls} to its fallback" if usage.fallback_calls else ""
    return f"{count(usage.calls - usage.fallback_calls, 'call')} to {model}{fallback}, ${usage.cost_usd:.2f}"


def cost(review: Review) -> str:
    return spending(review.usage, review.settings.model.name)


def standing(finding: Finding, votes: bool = True) -> str:
    """How far to trust it."""
    level = finding.evidence if finding.upheld else "quoted, not verified"
    parts = [f"rule {finding.rule}" if finding.rule else str(level)]
    if finding.triage is Triage.UPHELD:
        parts.append("verified")
    elif finding.gate == "predict" and votes and finding.seats > 1:
        parts.append(f"{finding.confirmations} of {finding.seats} agree")
    if not finding.introduced:
        parts.append(
            "older, but this change sets out to end it" if finding.misses_goal else "older than this change"
        )
    elif finding.late:
        parts.append("on code reviewed earlier")
    if finding.said:
        parts.append(f"already raised by {finding.said.by}")
    return ", ".join(parts)


def files_by_reason(review: Review, status: FileStatus) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for file in review.covered(status):
        grouped.setdefault(file.reason, []).append(file.path)
    return grouped
