"""What each command does to a pull request's state, before the gates are run on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from autoresearch.core.errors import UsageError
from autoresearch.core.family import MODEL_GATES
from autoresearch.core.findings import Finding, Status
from autoresearch.core.jobs import Remark
from autoresearch.core.plaintext import clipped
from autoresearch.core.redaction import redact
from autoresearch.core.rulings import Dismissal, Override
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.slash.orders import ASKS_MODEL, RULINGS, Order
from autoresearch.github.api import Api
from autoresearch.github.checks import first_seen
from autoresearch.github.conversation import Conversation
from autoresearch.github.pulls import Pull
from autoresearch.model.errors import setting

_ID = re.compile(r"[`#]?([0-9a-f]{6,12})`?[,:.]?(?:\s+[-\u2013\u2014](?=\s))?(?:\s+|$)", re.IGNORECASE)
_LONGEST_REASON = 500
_HOW = "Write `/autoresearch dismiss ID reason`, with an ID from the summary's table."


@dataclass(frozen=True)
class Directive:
    """A maintainer's order for a pull request."""

    order: Order
    remark: Remark
    head: str
    """The head when the order was acknowledged."""

    @property
    def asks_model(self) -> bool:
        return self.order.name in ASKS_MODEL


def _pushed_since(moment: datetime | None, api: Api, pull: Pull) -> bool:
    if not (moment and pull.pushed_at and pull.pushed_at > moment):
        return False
    # The push may have been to another branch. A fork gets no such credit: it could bring an old commit back.
    seen = None if pull.from_fork else first_seen(api, pull)
    return seen is None or seen > moment


def require_same_head(api: Api, directive: Directive, pull: Pull) -> None:
    if directive.head != pull.head or _pushed_since(directive.remark.written_at, api, pull):
        raise UsageError(
            f"Something was pushed after this comment, and `{directive.order.name}` holds for one commit.",
            f"Look at {pull.head[:7]}, then give the command again.",
        )


def check_standing(api: Api, directive: Directive, pull: Pull, subject: Subject) -> None:
    order, remark = directive.order, directive.remark
    if order.name == "override" or (pull.from_fork and order.name in (*ASKS_MODEL, "regression")):
        require_same_head(api, directive, pull)
    if (
        order.name in RULINGS
        and not subject.settings.self_dismiss
        and remark.author.lower() == pull.author.lower()
    ):
        raise UsageError(
            f"The author may not {order.name} here, since {setting('self_dismiss')} is off.",
            "Ask another maintainer.",
        )


def _named(text: str, findings: Sequence[Finding]) -> tuple[list[Finding], str]:
    """The findings whose IDs start the text, and the rest of it."""
    named: list[Finding] = []
    while found := _ID.match(text):
        matches = [finding for finding in findings if finding.fingerprint.startswith(found[1].lower())]
        if not matches and found[1].isalpha():
            break  # a word such as "facade"
        if len(matches) != 1:
            raise UsageError(f"{'More than one' if matches else 'No'} finding has the ID `{found[1]}`.", _HOW)
        named, text = [*named, *matches], text[found.end() :]
    return named, text


def _dismiss(directive: Directive, state: ReviewState, conversation: Conversation) -> ReviewState:
    named, reason = _named(directive.order.text, state.findings)
    thread = [key for key, t in conversation.threads.items() if t.comment.id == directive.remark.replies_to]
    named = named or [finding for finding in state.findings if finding.fingerprint in thread]
    if not named:
        raise UsageError("This does not say which finding to dismiss.", _HOW)
    if not reason:
        raise UsageError("`dismiss` needs a reason, which is recorded.", _HOW)
    if closed := next((finding for finding in named if not finding.is_open), None):
        raise UsageError(f"`{closed.fingerprint[:7]}` is already {closed.status}.", "Nothing was changed.")
    dismissal = Dismissal(by=directive.remark.author, reason=clipped(redact(reason), _LONGEST_REASON))
    return state.but(
        findings=tuple(
            f.but(status=Status.DISMISSED, dismissal=dismissal) if f in named else f for f in state.findings
        )
    )


def _renewed(order: Order, state: ReviewState) -> ReviewState:
    gates = MODEL_GATES if order.name == "review" else (order.name,)
    files = {gate: records for gate, records in state.files.items() if not (order.full and gate in gates)}
    arguments = dict(state.arguments)
    if order.arguments:
        arguments[order.name] = dict(order.arguments.values)
    return state.but(
        files=files,
        arguments={gate: values for gate, values in arguments.items() if values},
        spent_usd=0.0 if order.name == "review" else state.spent_usd,
    )


def amended(directive: Directive, state: ReviewState, pull: Pull, conversation: Conversation) -> ReviewState:
    order, remark = directive.order, directive.remark
    if order.name == "dismiss":
        state = _dismiss(directive, state, conversation)
    if order.name == "override":
        reason = clipped(redact(order.text), _LONGEST_REASON)
        state = state.but(override=Override(by=remark.author, reason=reason, head=pull.head))
    if order.name in ("review", "regression"):
        state = state.but(approved=pull.head)
    if directive.asks_model:
        state = _renewed(order, state)
    return state.but(commands=(*state.commands, remark.id))
