"""Review state as it lives on a pull request: in the summary, and in further comments if it must."""

from autoresearch.domain.findings import Finding, Status
from autoresearch.github.conversation import Conversation
from autoresearch.github.markers import decode
from autoresearch.github.state_parts import whole_payload
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clip

# GitHub refuses a comment over 65,536 characters, and a check run's summary over 65,535 bytes.
BODY_BYTES = 65_000
MOST_FIXED = 60
_SHORT = 200


def summary_state(conversation: Conversation) -> ReviewState | None:
    """None if there is none, or it is damaged, or someone else has edited it."""
    if conversation.summary is None:
        return None
    return decode(whole_payload(conversation.summary.marker, conversation.parts))


def recorded_findings(conversation: Conversation) -> dict[str, Finding]:
    """The copies in reviews and threads, by fingerprint. They outlive a lost summary."""
    carriers = (*conversation.reviews, *(thread.comment for thread in conversation.threads.values()))
    states = filter(None, (decode(posted.marker.payload) for posted in carriers))
    return {finding.fingerprint: finding for state in states for finding in state.findings}


def _shrunk(finding: Finding, copy: Finding | None) -> Finding:
    """What it takes to know a fixed finding again. Its words stay in its thread or review, if it has one."""
    finding = finding.untested().but(replacement="", committable=False, verification="")
    if copy:
        return finding.but(description="", recommendation="")
    return finding.but(
        description=clip(finding.description, _SHORT),
        recommendation=clip(finding.recommendation, _SHORT),
    )


def _restored(finding: Finding, copy: Finding | None) -> Finding:
    if finding.description or finding.status is not Status.FIXED:
        return finding
    if not copy:
        return finding.but(description=finding.title)
    return finding.but(
        description=copy.description,
        recommendation=copy.recommendation,
        verification=copy.verification if copy.status is Status.FIXED else "",
    )


def shrink_state(state: ReviewState, conversation: Conversation) -> ReviewState:
    """As it is to be stored. Only fixed findings shrink, and the oldest of those go."""
    copies = recorded_findings(conversation)
    fixed = [finding.fingerprint for finding in state.findings if finding.status is Status.FIXED]
    # One whose copy says that it is fixed is recalled from there. Any other copy would open it again.
    copied = [key for key in fixed if key in copies and copies[key].status is Status.FIXED]
    spare = [*copied, *(key for key in fixed if key not in copies)]
    dropped = set(spare[: max(len(spare) - MOST_FIXED, 0)])
    findings = tuple(
        _shrunk(finding, copies.get(finding.fingerprint)) if finding.status is Status.FIXED else finding
        for finding in state.findings
        if finding.fingerprint not in dropped
    )
    return state.but(findings=findings, posted=tuple(key for key in state.posted if key not in dropped))


def read_review_state(conversation: Conversation) -> ReviewState:
    """Where the last review left off. Raises NewerRecordError if a newer release wrote any of it."""
    state = summary_state(conversation) or ReviewState()
    copies = recorded_findings(conversation)
    findings = copies | {f.fingerprint: _restored(f, copies.get(f.fingerprint)) for f in state.findings}
    posted = tuple(sorted({*state.posted, *conversation.threads}))
    return state.but(findings=tuple(findings.values()), posted=posted)
