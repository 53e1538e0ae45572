"""The commands that can follow one another in a chain. `--help` reads this, so it imports little."""

from collections import deque
from difflib import get_close_matches

from autoresearch.errors import UsageError

MODEL_GATES = ("predict", "security")
GATES = (*MODEL_GATES, "regression", "ship")
STANDALONE = ("reason", "debug", "fix", "loop", "plan", "scenario", "probe", "improve", "learn", "evals")
"""The commands that are not gates."""
PROPOSERS = ("fix", "loop", "learn")
"""Those that may propose commits."""
CHAINABLE = (*GATES, *STANDALONE)


def chain_of(text: str) -> tuple[str, ...]:
    names = text.lower().replace(",", " ").strip("[] ").split()
    for name in names:
        if name not in CHAINABLE:
            guess = get_close_matches(name[:40], CHAINABLE, n=1)
            advice = f"Did you mean `{guess[0]}`?" if guess else f"Choose from: {', '.join(CHAINABLE)}."
            raise UsageError(f"`{name[:40]}` is not a command to chain to.", advice)
    return tuple(names)


def gather_chain(words: list[str]) -> list[str]:
    """The words with `--chain a, b` and each `--a` turned into one `--chain=a,b`."""
    rest: list[str] = []
    targets: list[str] = []
    pending = deque(words)
    while pending:
        word = pending.popleft()
        flag, _, value = word.partition("=")
        if word == "--":
            return [*rest, *_flag(targets), word, *pending]
        if flag == "--chain":
            # The shell splits a list at a space on either side of a comma.
            while pending and (not value or value.endswith(",") or pending[0].startswith(",")):
                value += pending.popleft()
            if not chain_of(value):
                raise UsageError("`--chain` needs a value.", "Write it as `--chain debug,fix`.")
            targets.append(value)
        elif word.startswith("--") and word[2:] in CHAINABLE and word != "--evals":
            targets.append(word[2:])
        else:
            rest.append(word)
    return [*rest, *_flag(targets)]


def _flag(targets: list[str]) -> list[str]:
    return [f"--chain={','.join(targets)}"] if targets else []
