"""Editing a simple shell command without changing the meaning of the words that stay."""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autoresearch.ecosystems.results import REPORT

WORD = re.compile(r"""2>&1|(?!#)(?:[^\s'"\\;&|<>()`]|\\.|'[^']*+'|"(?:[^"\\`]|\\.)*+")++""")
ASSIGNMENT = re.compile(r"\w+=")
# After any other word, a runner's name could be a mere argument, as in `make pytest`.
LAUNCHER = re.compile(
    r"-m|--|--no-install|--experimental-vm-modules|bunx|cross-env|env|exec|node|npx|pnpm|run|yarn|\w+=.*"
)


@dataclass(frozen=True)
class RunnerCommand:
    """Words are kept as they were written, so that variables and patterns still expand."""

    runner: str
    head: list[str]
    """The words up to the runner's name, and that too."""
    arguments: list[str]


def invocation(command: str) -> RunnerCommand | None:
    """None unless this is one simple command, which starts a known runner."""
    command = command.strip()
    if WORD.sub("", command).strip(" \t"):
        return None
    words = WORD.findall(command)
    for place, word in enumerate(words):
        name = unquote(word).rpartition("/")[2].removesuffix(".js").replace("py.test", "pytest")
        if ASSIGNMENT.match(word) or (place and not LAUNCHER.fullmatch(words[place - 1])):
            continue
        end = place + 1
        if name in ("go", "cargo") and words[end : end + 1] == ["test"]:
            return RunnerCommand(name, words[: end + 1], words[end + 1 :])
        if name in ("pytest", "jest", "vitest") or (name == "node" and "--test" in words[end:]):
            return RunnerCommand(name, words[:end], words[end:])
    return None


def options(words: Sequence[str], valued: str, *, lists: str = "") -> list[list[str]]:
    """Each option with its values, and no positional arguments.

    `valued` matches the options that take the next word, and `lists` those that take many.
    """
    groups: list[list[str]] = []
    wanted = 0
    for word in words:
        if unquote(word).startswith("-") or word == "2>&1":
            groups.append([word])
            many = re.fullmatch(lists, word.partition("=")[0])
            wanted = len(words) if many else int(bool(re.fullmatch(valued, word)))
        elif wanted:
            groups[-1].append(word)
            wanted -= 1
    return groups


def without(words: Sequence[str], names: Collection[str]) -> list[str]:
    """The words, less the named options and their one value each."""
    return [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if previous not in names and word.partition("=")[0] not in names
    ]


def unquote(word: str) -> str:
    return "".join(shlex.split(word))


def quote(text: str) -> str:
    # Text with a brace is always put in single quotes. An empty pair breaks the marker, unseen by the shell.
    return shlex.quote(text).replace(REPORT, "{''" + REPORT[1:])
