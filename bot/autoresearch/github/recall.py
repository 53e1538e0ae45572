"""Works out, from a pull request's conversation, where the last review left off."""

from autoresearch.core.findings import Finding, Status
from autoresearch.core.severity import Severity
from autoresearch.core.state import ReviewState
from autoresearch.github.conversation import Conversation, Thread
from autoresearch.github.markers import Kind
from autoresearch.github.stored_state import recorded_findings, summary_state


def recall(conversation: Conversation) -> ReviewState:
    state = summary_state(conversation) or ReviewState()
    findings = recorded_findings(conversation) | {finding.fingerprint: finding for finding in state.findings}
    posted = tuple(sorted({*state.posted, *conversation.threads}))
    return state.but(findings=tuple(findings.values()), posted=posted)


def _waved_off(thread: Thread | None) -> bool:
    return bool(
        thread
        and thread.resolved
        and not thread.resolved_by_us
        and thread.comment.marker.kind is Kind.FINDING
    )


def dismissals(conversation: Conversation, state: ReviewState, threshold: Severity | None) -> list[Finding]:
    """Open findings whose thread someone resolved. That never clears a blocker."""
    return [
        finding.but(status=Status.DISMISSED, verification="Its thread was resolved.")
        for finding in state.findings
        if finding.is_open
        and not finding.blocks(threshold)
        and _waved_off(conversation.threads.get(finding.fingerprint))
    ]
