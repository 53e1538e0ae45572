"""Editing a simple shell command without changing the meaning of the words that stay."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product

from autoresearch.ecosystems.interface import TestRunner
from autoresearch.ecosystems.results import REPORT, CaseResult
from autoresearch.ecosystems.scripts import ASSIGNMENT
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.repo.paths import join_path
from autoresearch.sandbox.shell_syntax import simple_command, unquote
from autoresearch.values import unique

# After any other word, a runner's name could be a mere argument, as in `make pytest`.
LAUNCHER = re.compile(
    r"-m|--|--no-install|--experimental-vm-modules|bunx|cross-env|env|exec|node|npx|pnpm|run|yarn|\w+=.*"
    r"|c8|nyc|--check-coverage=false|--expose[-_]gc|--no-warnings|--max[-_]old[-_]space[-_]size=\d+"
)


_CHANGES_FOLDER = re.compile(r"""\s*+cd ((?:[\w./@+-]|'[^']*+'|"[^"$`\\]*+")++) *+(?:&&|\n)\s*+""")


def in_folder(folder: str, script: str) -> str:
    if folder == "." or not script:
        return script
    inner, rest = split_folder(script)
    if "\n" not in script and not posixpath.isabs(inner):
        folder, script = join_path(folder, inner), rest
    return (
        f"cd {quote('./' * folder.startswith('-') + folder)}" + ("\n" if "\n" in script else " && ") + script
    )


def in_subshell(folder: str, script: str) -> str:
    """For a script after which others run, from where they were."""
    if folder == "." or not script:
        return script
    return f"({in_folder(folder, script)}" + ("\n)" if re.search("[#\n]", script) else ")")


def split_folder(script: str) -> tuple[str, str]:
    """The folder to which the script first changes, or ".", and the rest of it."""
    found = _CHANGES_FOLDER.match(script)
    return (posixpath.normpath(unquote(found[1])), script[found.end() :]) if found else (".", script)


@dataclass(frozen=True)
class RunnerCommand:
    """Words are kept as they were written, so that variables and patterns still expand."""

    runner: TestRunner
    head: list[str]
    """The words up to the runner's name, and that too."""
    arguments: list[str]


def invocation(command: str, runners: Sequence[TestRunner]) -> RunnerCommand | None:
    """None unless this is one simple command, which starts one of these runners, after any build steps."""
    for runner in runners:
        steps = re.match(runner.build_steps, command)
        if steps and (call := _simple_invocation(command[steps.end() :], [runner])):
            return replace(call, head=[steps[0].strip(), *call.head])
    return _simple_invocation(command, runners)


def _simple_invocation(command: str, runners: Iterable[TestRunner]) -> RunnerCommand | None:
    words = simple_command(command)
    for (place, word), runner in product(enumerate(words), runners):
        if ASSIGNMENT.match(word) or (place and not LAUNCHER.fullmatch(words[place - 1])):
            continue
        end = place + 1 + bool(runner.subcommand)
        if (
            re.fullmatch(runner.program, unquote(word).rpartition("/")[2])
            and "".join(words[place + 1 : end]) == runner.subcommand
            and runner.flag in ("", *words[end:])
        ):
            return RunnerCommand(runner, words[:end], words[end:])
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


def quote(text: str) -> str:
    # Text with a brace is always put in single quotes. An empty pair breaks the marker, unseen by the shell.
    return shlex.quote(text).replace(REPORT, "{''" + REPORT[1:])


def flags(words: Sequence[str], valued: str, *dropped: str, lists: str = "") -> list[str]:
    """As `options`, in one list and without those that are `dropped`."""
    return list(chain(*options(without(words, dropped), valued, lists=lists)))


def unless_reporting(words: Sequence[str], *more: str) -> tuple[str, ...]:
    return () if REPORT in " ".join(words) else more


def files_of(cases: Sequence[CaseResult], checkout: TestedTree) -> list[str]:
    """Those that this tree has, or none if any test's file is unknown."""
    files = unique(case.file for case in cases)
    return list(filter(checkout.locate, files)) if all(files) else []


def escape_pattern(text: str) -> str:
    """Python's `re.escape` adds backslashes that other languages can refuse."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


def names_folder(script: str, folder: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(folder)}(?![\w.-])", script))
