"""Reads all that a review of a pull request starts from."""

from dataclasses import dataclass
from pathlib import Path

from autoresearch.commands.arguments import Arguments, grammar
from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, read_conversation
from autoresearch.github.pulls import Pull
from autoresearch.github.stored_state import recall, summary_state
from autoresearch.pull_request.comments.command import SlashCommand
from autoresearch.pull_request.comments.gate_commands import apply_command, check_allowed
from autoresearch.pull_request.fetching import fetch_target
from autoresearch.repo.git import Git
from autoresearch.repo.target import ReviewTarget
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clipped, one_line
from autoresearch.text.redaction import redact


@dataclass(frozen=True)
class LoadedPull:
    pull: Pull
    conversation: Conversation
    target: ReviewTarget
    state: ReviewState
    """With the command applied, if there is one."""
    command: SlashCommand | None
    notes: list[str]


def load_pull(
    git: Git,
    api: Api,
    pull: Pull,
    cache: Path | None,
    command: SlashCommand | None = None,
    arguments: Arguments | None = None,
) -> LoadedPull:
    """`arguments` are from the command line. What a slash command last gave a gate overrides them."""
    conversation = read_conversation(api, pull.address)
    target = fetch_target(git, pull, api.token, cache)
    target, state, notes = arguments.apply(target) if arguments else target, recall(conversation), []
    if command and command.comment.id not in state.commands:
        check_allowed(api, command, pull, target.settings)
        state = apply_command(command, state, pull, conversation)
    for gate, values in () if pull.queued else state.arguments.items():
        target = grammar(gate)(values).apply(target)
        listed = clipped(redact(one_line("; ".join(f"{key}: {value}" for key, value in values.items()))), 300)
        notes.append(
            f"As a command asked, {gate} runs with {listed}. A bare `/autoresearch {gate}` ends that."
        )
    if conversation.summary and not pull.queued and summary_state(conversation) is None:
        notes.append("The record in this summary was edited or damaged, so every file was looked at again.")
    return LoadedPull(pull, conversation, target, state, command, notes)
