"""What each command does to a pull request's state, before the gates are run on it."""

from datetime import datetime

from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.overrides import LONGEST_REASON, Override
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.checks import first_seen
from autoresearch.github.conversation import Conversation
from autoresearch.github.pulls import Pull
from autoresearch.pull_request.comments.command import ASKS_MODEL, REPLY, RULINGS, SlashCommand
from autoresearch.pull_request.rights import Rights
from autoresearch.repo.diff import Change
from autoresearch.review.tracking.dismissals import dismiss_named
from autoresearch.review.tracking.objections import withdraw
from autoresearch.settings.schema import Settings
from autoresearch.state.reply import DebugResults, Withdrawal
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact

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


def _dismiss(command: SlashCommand, state: ReviewState, conversation: Conversation) -> ReviewState:
    thread = [key for key, t in conversation.threads.items() if t.comment.id == command.comment.replies_to]
    return dismiss_named(state, command.text, command.comment.author, _HOW, thread)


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
        reason = clip(redact(command.text), LONGEST_REASON)
        state = state.but(
            override=Override(by=comment.author, reason=reason, base=change.base, head=change.head)
        )
    if command.name in ("review", "regression"):
        state = state.but(approved=change.head)
    if command.asks_model:
        state = _renewed(command, state)
    return state.but(commands=(*state.commands, comment.id))
