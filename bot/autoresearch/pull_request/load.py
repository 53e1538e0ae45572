"""Reads all that a review of a pull request starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autoresearch.commands.arguments import Arguments, grammar
from autoresearch.domain.overrides import Override
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, read_conversation
from autoresearch.github.pulls import Pull
from autoresearch.github.replies import progress_in
from autoresearch.github.stored_state import read_review_state, summary_state
from autoresearch.pull_request.comments.command import SlashCommand
from autoresearch.pull_request.comments.gate_commands import apply_command, check_allowed, require_same_change
from autoresearch.pull_request.fetching import fetch_target
from autoresearch.pull_request.rights import Rights
from autoresearch.repo.clone import Clone
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.schema import Settings
from autoresearch.settings.sharing import differing
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact

# A reply that gets no answer has no comment of ours to hold its cost.
_READING_USD = 0.05


@dataclass(frozen=True)
class LoadedPull:
    pull: Pull
    conversation: Conversation
    target: ReviewTarget
    state: ReviewState
    """With the command applied, if there is one."""
    command: SlashCommand | None = None
    notes: Sequence[str] = ()

    @property
    def override(self) -> Override | None:
        if self.pull.queued:
            return self.state.queued_override(self.conversation.head)
        return self.state.override_of(self.target.change.base, self.target.change.head)


def _lock_against(arguments: Arguments, settings: Settings) -> str:
    """Why the arguments cannot shape a review that is posted, if they would change a locked key."""
    keys = differing(settings.locked, settings, arguments.applied_to(settings)) if settings.locked else []
    return f"`{keys[0]}` is locked by `{settings.extends}`." if keys else ""


def load_pull(
    git: Clone,
    api: Api,
    pull: Pull,
    cache: Path | None,
    command: SlashCommand | None = None,
    arguments: Arguments | None = None,
) -> LoadedPull:
    """`arguments` are from the command line. What a slash command last gave a gate overrides them."""
    conversation = read_conversation(api, pull.address)
    target = fetch_target(git, pull, api.token, cache, lenient=True)
    for given in filter(None, (arguments, command.arguments if command and command.asks_model else None)):
        if lock := _lock_against(given, target.settings):
            raise UsageError(lock, "Leave out the option that changes it.")
    target = arguments.apply(target) if arguments else target
    rights = Rights(api, pull, target.settings)
    state, notes = rights.rechecked(read_review_state(conversation), broken=bool(target.broken_settings))
    state = state.but(mode=target.settings.mode)
    if command and command.results:
        require_same_change(command.results, target.change)
    if command and command.comment.id not in state.commands:
        check_allowed(api, command, pull, target.settings)
        state = apply_command(command, state, target.change, conversation)
    for gate, values in () if pull.queued else state.arguments.items():
        if lock := _lock_against(grammar(gate)(values), target.settings):
            notes.append(f"The arguments that a comment gave to {gate} no longer apply: {lock}")
            continue
        target = grammar(gate)(values).apply(target)
        listed = clip(redact(one_line("; ".join(f"{key}: {value}" for key, value in values.items()))), 300)
        notes.append(
            f"As a command asked, {gate} runs with {listed}. To reset that, comment `/autoresearch {gate}` "
            "with no arguments."
        )
    if conversation.summary and not pull.queued and summary_state(conversation) is None:
        notes.append("The record in this summary was edited or damaged, so every file was looked at again.")
    return LoadedPull(pull, conversation, target, state, command, notes)


def remaining_budget(settings: Settings, state: ReviewState, conversation: Conversation) -> float:
    """What a pull request may still spend, after its reviews and the commands that only answered."""
    replies = progress_in(conversation.replies)
    renewals = (
        reply.turn for reply in replies if reply.command == "review" and reply.turn[1] in state.commands
    )
    since = max(renewals, default=(0.0, 0))
    answers = sum(reply.spent_usd for reply in replies if reply.turn > since)
    return (
        settings.max_cost_per_pull_request
        - state.spent_usd
        - answers
        - conversation.unanswered * _READING_USD
    )
