"""Turns a comment into a slash command, with its arguments checked."""

from dataclasses import dataclass, field

from autoresearch.commands.arguments import EVALS_KEYS, Arguments, grammar
from autoresearch.domain import commands
from autoresearch.domain.commands import CHAINABLE, MODEL_GATES, PROPOSERS
from autoresearch.domain.comments import CommentEvent
from autoresearch.errors import UsageError
from autoresearch.pull_request.comments.parsing import (
    SEE_HELP,
    TRIGGER,
    CommandText,
    find_command,
    nearest,
    split_flags,
)
from autoresearch.state.reply import DebugResults, Withdrawal
from autoresearch.text.plaintext import clip, one_line

STANDALONE = tuple(name for name in commands.STANDALONE if name != "loop")
ASKS_MODEL = ("review", *MODEL_GATES)
RULINGS = ("dismiss", "override")
_TEACHING = ("remember", "forget")
MEMORY_COMMANDS = (*_TEACHING, "memory")
REPLY = "reply"
"""Stands for a reply to a finding, which holds no command."""
FOLLOWUPS = ("ask", REPLY)
_NEED_A_PULL = ("review", "regression", "ship", *RULINGS)
_HELP = ("", "help", "--help", "\u2014help", "-h", "?")
COMMANDS = (*STANDALONE, *MODEL_GATES, *_NEED_A_PULL, *MEMORY_COMMANDS, "ask", "cancel", "help")


@dataclass(frozen=True)
class SlashCommand:
    name: str
    comment: CommentEvent = field(compare=False)
    arguments: Arguments | None = None
    full: bool = False
    text: str = ""
    """What follows a command that takes no arguments, or a reply's words."""
    push: bool = False
    """Whether the commenter has approved a new branch."""

    head: str = ""
    """The pull request's head when the command was acknowledged."""
    results: DebugResults | Withdrawal | None = None
    """What it has found, if it has answered and only has that left to record."""

    @property
    def asks_model(self) -> bool:
        return self.name in ASKS_MODEL and not self.results

    @property
    def records(self) -> bool:
        """Whether its next step changes the pull request's review. If not, that is to answer."""
        asks = self.arguments and (
            self.arguments.scope or self.arguments.chain or self.arguments.evals is not None
        )
        return bool(self.results) or (self.name in (*MODEL_GATES, *_NEED_A_PULL) and not asks)


def _with_arguments(invocation: CommandText, comment: CommentEvent) -> SlashCommand:
    kind, is_gate = grammar(invocation.name), invocation.name in MODEL_GATES
    own = ("full", "push", *CHAINABLE) if is_gate else ("push", *CHAINABLE)
    # A gate's arguments last, so a further paragraph of chat must not become one.
    text = invocation.text.partition("\n\n")[0] if is_gate else invocation.text
    flags, words = split_flags(text, (*kind.keys, *own, "chain", *EVALS_KEYS), (*kind.switches, *own))
    full, push = (flags.pop(switch, "").lower() == "true" for switch in ("full", "push"))
    if targets := [
        flags.pop(key) if key == "chain" else flags.pop(key) and key
        for key in list(flags)
        if key in ("chain", *CHAINABLE) and key != "evals"
    ]:
        flags["chain"] = ",".join(targets)
    arguments = kind.parse(flags, words)
    if push and not {invocation.name, *arguments.chain}.intersection(PROPOSERS):
        raise UsageError(f"`{invocation.name}` makes no commits to push.", "Leave out `--push`.")
    swallowed = (
        key for key, value in arguments.values.items() if value.endswith("?") and key != kind.free_text
    )
    if kind.free_text not in arguments.values and (key := next(swallowed, "")):
        raise UsageError(f"The question reads as part of `{key}`.", "Put it on a line of its own.")
    if "fail-on" in arguments.values:
        raise UsageError(
            "A comment cannot change what blocks.", "Use `dismiss` or `override`, which are recorded."
        )
    if arguments.text("iterations").lower() == "unlimited":
        raise UsageError("`unlimited` is only for the command line.", "Give a number of iterations.")
    return SlashCommand(invocation.name, comment, arguments, full, push=push)


def _command(invocation: CommandText, comment: CommentEvent) -> SlashCommand:
    asks = invocation.name in _HELP or invocation.text.strip().lower() in _HELP[1:]
    name = "help" if asks else invocation.name
    if name == "help":
        return SlashCommand(name, comment)
    if name == "loop":
        raise UsageError(
            "`loop` does not start from a comment.",
            f"Use `{TRIGGER} plan --chain loop`, or the command line.",
        )
    if name not in COMMANDS:
        guess = nearest(name, COMMANDS)
        advice = f"Did you mean `{TRIGGER} {guess}`?" if guess else SEE_HELP
        raise UsageError(f"There is no command `{clip(name, 40)}`.", advice)
    if name in (*STANDALONE, *MODEL_GATES):
        return _with_arguments(invocation, comment)
    if name == "ask":
        if not invocation.text.strip():
            raise UsageError("`ask` needs a question.", f"Write `{TRIGGER} ask` and what you want to know.")
        return SlashCommand(name, comment, text=invocation.text.strip())
    if name in (*RULINGS, *_TEACHING):
        # Below other text it could be a copy of someone else's, in a form of quotation that we do not know.
        if not invocation.first:
            raise UsageError(
                f"`{name}` counts only at the start of a comment.",
                f"If you meant it, write a comment that begins with `{TRIGGER} {name}`.",
            )
        return SlashCommand(
            name,
            comment,
            text=one_line(" ".join(line for line in invocation.text.split("\n") if line[:1] != ">")),
        )
    own = ("full",) if name == "review" else ()
    flags, words = split_flags(invocation.text, own, own)
    return SlashCommand(
        name, comment, full=bool(own) and (flags.get("full", "").lower() == "true" or words == ["full"])
    )


def read_command(comment: CommentEvent) -> SlashCommand | None:
    """None if the comment only mentions a command."""
    invocation = find_command(comment.body)
    if invocation is None:
        return None
    command = _command(invocation, comment)
    scoped = command.name in STANDALONE or (command.arguments and command.arguments.scope)
    if command.name not in (*MEMORY_COMMANDS, "cancel", "help") and not (scoped or comment.on_pull):
        scope = "Name some files, as in `--scope src/**`, or comment" if command.arguments else "Comment"
        verb = "is about" if command.name == "ask" else "judges"
        raise UsageError(
            f"`{command.name}` {verb} a change, and an issue has none.", f"{scope} on a pull request."
        )
    if command.name == "override" and not command.text:
        raise UsageError(
            "`override` needs a reason.", f"Write `{TRIGGER} override` and why it is safe to merge."
        )
    return command
