"""Review state as it lives on a pull request: in the summary, and in further comments if it must."""

from autoresearch.domain.findings import Finding
from autoresearch.github.conversation import Conversation
from autoresearch.github.markers import Marker, MarkerKind, decode, encode
from autoresearch.state.review import ReviewState
from autoresearch.values import digest

# GitHub refuses a comment over 65,536 characters, and a check run's summary over 65,535 bytes.
BODY_BYTES = 65_000
_IN_SUMMARY, _IN_PART = 30_000, 64_000


def state_markers(state: ReviewState) -> tuple[Marker, list[Marker]]:
    """The summary's marker, and one for each further comment that the state needs."""
    payload = encode(state)
    name = digest(payload, length=12)
    rest = [payload[start : start + _IN_PART] for start in range(_IN_SUMMARY, len(payload), _IN_PART)]
    parts = [Marker(MarkerKind.PART, f"{number}.{name}", text) for number, text in enumerate(rest, 1)]
    return Marker(MarkerKind.SUMMARY, f"{len(parts)}.{name}", payload[:_IN_SUMMARY]), parts


def summary_state(conversation: Conversation) -> ReviewState | None:
    """None if there is none, or it is damaged, or someone else has edited it."""
    if conversation.summary is None:
        return None
    marker = conversation.summary.marker
    name = marker.key.partition(".")[2]
    parts = conversation.parts
    keys = (f"{number}.{name}" for number in range(1, len(parts) + 1))
    return decode(marker.payload + "".join(parts[key].marker.payload for key in keys if key in parts))


def recorded_findings(conversation: Conversation) -> dict[str, Finding]:
    """The copies in reviews and threads, by fingerprint. They outlive a lost summary."""
    carriers = (*conversation.reviews, *(thread.comment for thread in conversation.threads.values()))
    states = filter(None, (decode(posted.marker.payload) for posted in carriers))
    return {finding.fingerprint: finding for state in states for finding in state.findings}


def recall(conversation: Conversation) -> ReviewState:
    """Where the last review left off. Raises NewerRecordError if a newer release wrote any of it."""
    state = summary_state(conversation) or ReviewState()
    findings = recorded_findings(conversation) | {finding.fingerprint: finding for finding in state.findings}
    posted = tuple(sorted({*state.posted, *conversation.threads}))
    return state.but(findings=tuple(findings.values()), posted=posted)
