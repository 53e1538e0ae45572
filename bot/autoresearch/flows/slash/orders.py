"""Turns a comment into an order: a command, with its arguments checked."""

from dataclasses import dataclass

from autoresearch.core import family
from autoresearch.core.arguments import EVALS_KEYS, Arguments
from autoresearch.core.errors import UsageError
from autoresearch.core.family import CHAINABLE, MODEL_GATES, PROPOSERS
from autoresearch.core.jobs import Remark
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.slash import SEE_HELP, TRIGGER, Invocation, find_invocation, nearest, split_flags
from autoresearch.flows.errands import grammar

ERRANDS = tuple(name for name in family.ERRANDS if name != "loop")
ASKS_MODEL = ("review", *MODEL_GATES)
RULINGS = ("dismiss", "override")
_NEED_A_PULL = ("review", "regression", "ship", *RULINGS)
_HELP = ("", "help", "--help", "\u2014help", "-h", "?")
COMMANDS = (*ERRANDS, *MODEL_GATES, *_NEED_A_PULL, "cancel", "help")


@dataclass(frozen=True)
class Order:
    name: str
    arguments: Arguments | None = None
    full: bool = False
    text: str = ""
    """What follows `dismiss` or `override`."""
    push: bool = False
    """Whether the commenter has approved a new branch."""

    @property
    def records(self) -> bool:
        """Whether it changes the pull request's review. The others only answer."""
        asks = self.arguments and (
            self.arguments.scope or self.arguments.chain or self.arguments.evals is not None
        )
        return self.name in (*MODEL_GATES, *_NEED_A_PULL) and not asks


def _with_arguments(invocation: Invocation) -> Order:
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
    return Order(invocation.name, arguments, full, push=push)


def _order(invocation: Invocation) -> Order:
    asks = invocation.name in _HELP or invocation.text.strip().lower() in _HELP[1:]
    name = "help" if asks else invocation.name
    if name == "help":
        return Order(name)
    if name == "loop":
        raise UsageError(
            "`loop` does not start from a comment.",
            f"Use `{TRIGGER} plan --chain loop`, or the command line.",
        )
    if name not in COMMANDS:
        guess = nearest(name, COMMANDS)
        advice = f"Did you mean `{TRIGGER} {guess}`?" if guess else SEE_HELP
        raise UsageError(f"There is no command `{clipped(name, 40)}`.", advice)
    if name in (*ERRANDS, *MODEL_GATES):
        return _with_arguments(invocation)
    if name in RULINGS:
        # Below other text it could be a copy of someone else's, in a form of quotation that we do not know.
        if not invocation.first:
            raise UsageError(
                f"`{name}` counts only at the start of a comment.",
                f"If you meant it, write a comment that begins with `{TRIGGER} {name}`.",
            )
        return Order(
            name, text=one_line(" ".join(line for line in invocation.text.split("\n") if line[:1] != ">"))
        )
    own = ("full",) if name == "review" else ()
    flags, words = split_flags(invocation.text, own, own)
    return Order(name, full=bool(own) and (flags.get("full", "").lower() == "true" or words == ["full"]))


def read_order(remark: Remark) -> Order | None:
    """None if the comment only mentions a command."""
    invocation = find_invocation(remark.body)
    if invocation is None:
        return None
    order = _order(invocation)
    scoped = order.name in ERRANDS or (order.arguments and order.arguments.scope)
    if order.name not in ("cancel", "help") and not (scoped or remark.on_pull):
        scope = "Name some files, as in `--scope src/**`, or comment" if order.arguments else "Comment"
        raise UsageError(
            f"`{order.name}` judges a change, and an issue has none.", f"{scope} on a pull request."
        )
    if order.name == "override" and not order.text:
        raise UsageError(
            "`override` needs a reason.", f"Write `{TRIGGER} override` and why it is safe to merge."
        )
    return order
