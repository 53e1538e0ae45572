"""Turns a comment into an order: a command, with its arguments checked."""

from dataclasses import dataclass
from importlib import import_module

from autoresearch.core.arguments import Arguments
from autoresearch.core.errors import UsageError
from autoresearch.core.jobs import Remark
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.slash import SEE_HELP, TRIGGER, Invocation, find_invocation, nearest, split_flags

MODEL_GATES = ("predict", "security")
ERRANDS = ("reason",)
ASKS_MODEL = ("review", *MODEL_GATES)
RULINGS = ("dismiss", "override")
_NEED_A_PULL = ("review", "regression", "ship", *RULINGS)
COMMANDS = (*ERRANDS, *MODEL_GATES, *_NEED_A_PULL, "cancel", "help")


@dataclass(frozen=True)
class Order:
    name: str
    arguments: Arguments | None = None
    full: bool = False
    text: str = ""
    """What follows `dismiss` or `override`."""

    @property
    def records(self) -> bool:
        """Whether it changes the pull request's review. The others only answer."""
        return self.name in (*MODEL_GATES, *_NEED_A_PULL) and not (self.arguments and self.arguments.scope)


def grammar(command: str) -> type[Arguments]:
    module = import_module(f"autoresearch.commands.{command}.arguments")
    found: type[Arguments] = getattr(module, f"{command.capitalize()}Arguments")
    return found


def _with_arguments(invocation: Invocation) -> Order:
    kind, own = grammar(invocation.name), ("full",) if invocation.name in MODEL_GATES else ()
    flags, words = split_flags(invocation.text, (*kind.keys, *own), (*kind.switches, *own))
    full = bool(flags.pop("full", ""))
    arguments = kind.parse(flags, words)
    if "fail-on" in arguments.values:
        raise UsageError(
            "A comment cannot change what blocks.", "Use `dismiss` or `override`, which are recorded."
        )
    if arguments.values.get("iterations", "").strip().lower() == "unlimited":
        raise UsageError("`unlimited` is only for the command line.", "Give a number of iterations.")
    return Order(invocation.name, arguments, full)


def _order(invocation: Invocation) -> Order:
    name = "help" if invocation.name in ("", "--help", "-h") else invocation.name
    if name not in COMMANDS:
        guess = nearest(name, COMMANDS)
        advice = f"Did you mean `{TRIGGER} {guess}`?" if guess else SEE_HELP
        raise UsageError(f"There is no command `{clipped(name, 40)}`.", advice)
    if name in (*ERRANDS, *MODEL_GATES):
        return _with_arguments(invocation)
    if name in RULINGS:
        return Order(name, text=one_line(invocation.text))
    own = ("full",) if name == "review" else ()
    return Order(name, full="full" in split_flags(invocation.text, own, own)[0])


def read_order(remark: Remark) -> Order | None:
    """None if the comment only mentions a command."""
    invocation = find_invocation(remark.body)
    if invocation is None:
        return None
    order = _order(invocation)
    if order.records and not remark.on_pull:
        scope = "Name some files, as in `--scope src/**`, or comment" if order.arguments else "Comment"
        raise UsageError(
            f"`{order.name}` judges a change, and an issue has none.", f"{scope} on a pull request."
        )
    if order.name == "override" and not order.text:
        raise UsageError(
            "`override` needs a reason.", f"Write `{TRIGGER} override` and why it is safe to merge."
        )
    return order
