"""Finds a slash command in a comment, and splits it as a shell would have."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile

from markdown_it import MarkdownIt

from autoresearch.commands.near_misses import option_meant
from autoresearch.errors import UsageError
from autoresearch.pull_request.comments.copied_mail import find_copied_mail
from autoresearch.text.markdown import LONGEST_MARKDOWN
from autoresearch.text.plaintext import clip

TRIGGER = "/autoresearch"
SEE_HELP = f"`{TRIGGER} help` lists the commands."

_MARKDOWN = MarkdownIt("zero", {"html": True}).enable(
    ["backticks", "blockquote", "code", "fence", "heading", "hr", "html_block", "html_inline", "list"]
)
_TAG = "\ue000"
_AS_TYPED = str.maketrans(
    dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2018\u2019\u201a", "'")
    | dict.fromkeys("\u00a0\u202f\u3000", " ")
    | dict.fromkeys(f"\ufeff\u200b{_TAG}", "")
)
_COMMAND = re.compile(rf"[ \t]*{TRIGGER}(?:[:,]?\s+|[:,]?$)(\S*)(.*)", re.IGNORECASE)
_QUOTING = re.compile(r"<(/?)(?:blockquote|code|pre|q)\b", re.IGNORECASE)
_IMAGE = re.compile(r"<img [^<>]*> *")
_SIGNATURE = re.compile(r"-- |Sent from my .{1,40}")
_SIGN_OFF = re.compile(rf"On .{{5,200}} wrote: *|{_SIGNATURE.pattern}")
_COURTESY = re.compile(r"(?:^|,?\s)(?:please|pls|thanks|thank you)[.!]*$", re.IGNORECASE)
_WORD = re.compile(r"""(?:`[^`]*`|(?<![^\s=])"[^"]*"|(?<![^\s=])'[^']*'(?!\w)|\S)+""")
_QUOTED = re.compile(r"""(["'`])(.*)\1""")
# Phones turn two hyphens into one long dash.
_FLAG = re.compile(r"(--|[\u2013\u2014]-?|-[\u2013\u2014])([a-z][\w-]*)(?:=(.*)|[.,;!?]*)", re.IGNORECASE)


@dataclass(frozen=True)
class CommandText:
    name: str
    text: str
    """The rest of the comment."""
    first: bool = True
    """Whether the comment starts with it."""


def nearest(word: str, choices: Collection[str]) -> str:
    return next(iter(get_close_matches(word[:40], list(choices), n=1)), "")


def _tagged(number: int, line: str) -> str:
    if _COMMAND.match(line):
        return line.replace("/", f"{_TAG}{number}{_TAG}", 1)
    return "" if _IMAGE.fullmatch(line) else line


def _command_lines(lines: list[str]) -> Iterator[int]:
    """Those that GitHub shows as plain text: outside quotes, list items, code and HTML comments."""
    tagged = (_tagged(number, line) for number, line in enumerate(lines))
    tags = quotes = 0
    for block in _MARKDOWN.parse("\n".join(tagged)):
        quotes += block.nesting * (block.tag == "blockquote")
        for token in block.children or (block,):
            if token.type.startswith("html_"):
                tags = max(tags + sum(-1 if end else 1 for end in _QUOTING.findall(token.content)), 0)
            elif token.type == "text" and not (tags or quotes):
                numbers = map(int, token.content.split(_TAG)[1::2])
                yield from (number for number in numbers if block.level == 1 or lines[number][0] == "/")


def without_copied_mail(body: str) -> str:
    lines = re.split(r"\r\n?|\n", body[:LONGEST_MARKDOWN].translate(_AS_TYPED))
    own = takewhile(lambda line: not _SIGNATURE.fullmatch(line), lines[: find_copied_mail(lines).start])
    return "\n".join(line for line in own if not _SIGN_OFF.fullmatch(line)).strip()


def find_command(body: str) -> CommandText | None:
    lines = re.split(r"\r\n?|\n", body.translate(_AS_TYPED))
    if not any(map(_COMMAND.match, lines)):
        return None
    if len(body) > LONGEST_MARKDOWN:
        raise UsageError(f"This comment is longer than {LONGEST_MARKDOWN:,} characters.", "Shorten it.")
    copy = find_copied_mail(lines)
    lines = lines[: copy.start]
    numbers = list(_command_lines(lines))
    if numbers and numbers[0] > copy.doubt:
        raise UsageError(
            "The command is below what may be the start of a quoted email.",
            "If it is your own, put it at the start of a comment.",
        )
    numbers = [number for number in numbers if number < copy.doubt]
    if len(numbers) > 1:
        raise UsageError("This comment holds more than one command.", "Give each a comment of its own.")
    found = _COMMAND.match(lines[numbers[0]]) if numbers else None
    if not found:
        return None
    rest = takewhile(lambda line: not _SIGN_OFF.fullmatch(line), lines[numbers[0] + 1 :])
    text = _COURTESY.sub("", "\n".join([_COURTESY.sub("", found[2].strip()), *rest]).rstrip()).rstrip()
    return CommandText(found[1].lower().rstrip(".,:!"), text, not any(map(str.strip, lines[: numbers[0]])))


def _unquoted(word: str) -> str:
    found = _QUOTED.fullmatch(word)
    return found[2] if found and found[1] not in found[2] else word


def _take_flags(line: str, keys: Collection[str], switches: Collection[str], flags: dict[str, str]) -> str:
    """Moves the line's flags into `flags`, and returns what is left of it."""
    rest, words = [], iter(_WORD.findall(line))
    for word in words:
        found = _FLAG.fullmatch(word)
        name = found[2].lower().replace("_", "-") if found else ""
        guess = (option_meant(name, keys) or nearest(name, keys)) if name else ""
        if not found or (found[1] != "--" and not guess):
            rest.append(word)
            continue
        if name not in keys:
            advice = (
                f"Did you mean `--{guess}`?" if guess else "If it is part of your text, put it in backticks."
            )
            raise UsageError(f"There is no flag `--{clip(name, 40)}` here.", advice)
        value = found[3] if found[3] is not None else "true" if name in switches else next(words, "")
        if not value or _FLAG.fullmatch(value):
            raise UsageError(f"`--{name}` needs a value.", f"Write it as `--{name} VALUE`.")
        while name == "chain" and value.endswith(",") and (more := next(words, "")):
            value += more
        earlier = f"{flags[name]}\n" if name == "scope" and name in flags else ""
        flags[name] = earlier + _unquoted(value)
    return " ".join(rest)


def split_flags(
    text: str, keys: Collection[str], switches: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """Flags count on the command's own line, and on the lines straight after it that start with one."""
    flags: dict[str, str] = {}
    first, *others = text.split("\n")
    first = _take_flags(first, keys, switches, flags)
    if flagged := list(takewhile(lambda line: _FLAG.match(line.lstrip()), others)):
        left = [first, *(_take_flags(line, keys, switches, flags) for line in flagged)]
        first, others = " ".join(filter(None, left)), others[len(flagged) :]
    # `Depth: deep Goal: speed` is two keys. A question that has `mode:` in its middle is none.
    keyed = first.partition(":")[0].lower().replace("_", "-") in keys
    *words, last = map(_unquoted, _WORD.findall(first) if keyed else [first])
    return flags, [*words, "\n".join([last, *others])]
