"""What each command does to a pull request's state, before the gates are run on it."""

import re
from collections.abc import Sequence
from datetime import datetime

from autoresearch.domain.checks import Breach
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.findings import Finding
from autoresearch.domain.overrides import Dismissal, Override
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.checks import first_seen
from autoresearch.github.conversation import Conversation
from autoresearch.github.pulls import Pull
from autoresearch.pull_request.comments.command import ASKS_MODEL, REPLY, RULINGS, SlashCommand
from autoresearch.pull_request.rights import Rights
from autoresearch.repo.diff import Change
from autoresearch.review.checks.records import dismiss_breaches
from autoresearch.review.tracking.objections import withdraw
from autoresearch.review.tracking.status import dismiss
from autoresearch.settings.schema import Settings
from autoresearch.state.reply import DebugResults, Withdrawal
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact

_ID = re.compile(r"[`#]?([0-9a-f]{6,12})`?[,:.]?(?:\s+[-\u2013\u2014](?=\s))?(?:\s+|$)", re.IGNORECASE)
_LONGEST_REASON = 500
_HOW = "Write `/autoresearch dismiss ID reason`, with an ID from the summary's table."


def _pushed_since(moment: datetime | None, api: Api, pull: Pull) -> bool:
    if not (moment and pull.pushed_at and pull.pushed_at > moment):
        return False
    # The push may have been to another branch. A fork gets no such credit: it could bring an old commit back.
    seen = None if pull.from_fork else first_seen(api, pull)
    return seen is None or seen > moment


def require_same_head(api: Api, command: SlashCommand, pull: Pull) -> None:
    if command.head != pull.head or _pushed_since(command.comment.written_at, api, pull):
        raise UsageError(
            f"Something was pushed after this comment, and `{command.name}` applies to one commit only.",
            f"Look at {pull.head[:7]}, then post the command again.",
        )


def check_allowed(api: Api, command: SlashCommand, pull: Pull, settings: Settings) -> None:
    if command.name == "override" or (pull.from_fork and command.name in (*ASKS_MODEL, "regression")):
        require_same_head(api, command, pull)
    if command.name in (*RULINGS, REPLY):
        act = "object" if command.name == REPLY else command.name
        if refusal := Rights(api, pull, settings).refusal(command.comment.author, act):
            raise UsageError(refusal, "Ask another maintainer.")


def require_same_change(results: DebugResults | Withdrawal, change: Change) -> None:
    if (results.base, results.head) != (change.base, change.head):
        tested = isinstance(results, DebugResults)
        raise UsageError(
            f"The {'tests' if tested else 'check'} ran on {results.head[:7]}, "
            "and the pull request has changed since.",
            f"{'Give the command' if tested else 'Reply'} again for {change.head[:7]}.",
        )


def _named(text: str, findings: Sequence[Finding | Breach]) -> tuple[list[Finding | Breach], str]:
    """The findings, and the breaches of checks, whose IDs start the text, and the rest of it."""
    named: list[Finding | Breach] = []
    while found := _ID.match(text):
        matches = [finding for finding in findings if finding.fingerprint.startswith(found[1].lower())]
        if not matches and found[1].isalpha():
            break  # a word such as "facade"
        if len(matches) != 1:
            raise UsageError(f"{'More than one' if matches else 'No'} finding has the ID `{found[1]}`.", _HOW)
        named, text = [*named, *matches], text[found.end() :]
    return named, text


def _dismiss(command: SlashCommand, state: ReviewState, conversation: Conversation) -> ReviewState:
    named, reason = _named(command.text, [*state.findings, *(b for r in state.checks for b in r.breaches)])
    thread = [key for key, t in conversation.threads.items() if t.comment.id == command.comment.replies_to]
    named = named or [finding for finding in state.findings if finding.fingerprint in thread]
    if not named:
        raise UsageError("This does not say which finding to dismiss.", _HOW)
    if not reason:
        raise UsageError("`dismiss` needs a reason, which is recorded.", _HOW)
    if closed := next((finding for finding in named if not finding.is_open), None):
        status = (
            closed.status if isinstance(closed, Finding) else "dismissed" if closed.dismissal else "cleared"
        )
        raise UsageError(f"`{closed.fingerprint[:7]}` is already {status}.", "Nothing was changed.")
    dismissal = Dismissal(by=command.comment.author, reason=clip(redact(reason), _LONGEST_REASON))
    return state.but(
        findings=dismiss(state.findings, [each for each in named if isinstance(each, Finding)], dismissal),
        checks=dismiss_breaches(state.checks, [each.fingerprint for each in named], dismissal),
    )


def _renewed(command: SlashCommand, state: ReviewState) -> ReviewState:
    gates = MODEL_GATES if command.name == "review" else (command.name,)
    files = {gate: records for gate, records in state.files.items() if not (command.full and gate in gates)}
    arguments = dict(state.arguments)
    if command.arguments:
        arguments[command.name] = dict(command.arguments.values)
    renewed = state.spent_usd if command.name == "review" else 0.0
    return state.but(
        files=files,
        checks=tuple(record.but(identity="") for record in state.checks) if command.full else state.checks,
        arguments={gate: values for gate, values in arguments.items() if values},
        spent_usd=state.spent_usd - renewed,
        tally=state.tally.but(renewed_usd=state.tally.renewed_usd + renewed),
    )


def apply_command(
    command: SlashCommand, state: ReviewState, change: Change, conversation: Conversation
) -> ReviewState:
    comment = command.comment
    if command.name == "dismiss":
        state = _dismiss(command, state, conversation)
    if isinstance(command.results, Withdrawal):
        state = state.but(findings=withdraw(state.findings, command.results, comment.author, change))
    if command.name == "override":
        reason = clip(redact(command.text), _LONGEST_REASON)
        state = state.but(
            override=Override(by=comment.author, reason=reason, base=change.base, head=change.head)
        )
    if command.name in ("review", "regression"):
        state = state.but(approved=change.head)
    if command.asks_model:
        state = _renewed(command, state)
    return state.but(commands=(*state.commands, comment.id))
