"""Finds where a reply by e-mail stops, and the mail that it answers begins.

Many mail clients copy that mail below the reply with no `>`, so its commands would pass for the replier's.
They introduce the copy in their user's language, so this goes by the shape of the introduction.
"""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

_LONGEST_LINE = 500
# GitHub shows an address in a reply as ***@***.***.
_ADDRESS = re.compile(r"[\w*.+-]@[\w*-]+\.[\w*]")
_SENDER = re.compile(rf"{_ADDRESS.pattern}[\w*.-]*[>\])]*$")
_FIELD = re.compile(r"[*_]{0,2}[^\W\d_][\w -]{0,20}[*_]{0,2} ?[:\uff1a]")
_ENGLISH_HEADER = re.compile(r"\W*From:.*\n\W*(?:Sent|Date|Subject):", re.IGNORECASE)
_GITHUB_SUBJECT = re.compile(r"[:\uff1a]\W{0,3} ?(?:\w{2,4}: ?)?\[[\w.-]+/[\w.-]+\] ")
_ORIGINAL = re.compile(
    r"""-{2,}\ ?(?i:original|forwarded|reply)(?:\ \w+)?\ ?-{2,} | Begin\ forwarded\ message:
      | \S+\ (?:left\ a\ comment\ \([\w.-]+/[\w.-]+\#\d+\)|commented\ on\ this\ pull\ request\.)$""",
    re.VERBOSE,
)
_TITLED_RULE = re.compile(r"-{4,} ?[^\W\d_].{0,200}?-{4}")
_YEAR, _TIME = re.compile(r"(?<!\d)20\d\d(?!\d)"), re.compile(r"\d:\d\d")
_FOOTER = re.compile(r"Reply to this email directly|You are receiving this because")
_FENCE = re.compile(r"`{3,}[^`]*|~{3,}.*")


class CopiedMail(NamedTuple):
    """Line numbers, from 0. They are past the last line where there is no such place."""

    start: int
    doubt: int
    """From here it may be a copy, or may be someone's own words."""


def _is_header(lines: Sequence[str]) -> bool:
    """From, Sent, To and Subject, in any language."""
    fields = list(takewhile(_FIELD.match, lines))
    names_a_mail = len(fields) >= 3 and (
        _SENDER.search(fields[0]) or any(map(_GITHUB_SUBJECT.search, fields))
    )
    return bool(names_a_mail or _ENGLISH_HEADER.match("\n".join(fields[:2])))


def _names_a_sender(text: str) -> bool:
    """As in "On 1 May 2026, Ann <ann@example.com> wrote:"."""
    return bool(_ADDRESS.search(text) and (_YEAR.search(text) or _TIME.search(text)))


def _may_name_a_sender(text: str) -> bool:
    return text.endswith("wrote:") or bool(_YEAR.search(text) and _TIME.search(text))


def _introduces(lines: Sequence[str], fits: Callable[[str], bool]) -> bool:
    """A long introduction is wrapped. Where `>` marks the copy, the reply may go on below it."""
    texts = {size: " ".join(lines[:size]) for size in (1, 2)}
    size = next((size for size, text in texts.items() if text.endswith((":", "\uff1a")) and fits(text)), 0)
    return bool(size) and not "".join(lines[size:]).startswith(">")


def _starts_a_copy(lines: Sequence[str]) -> bool:
    # Outlook draws a line above the header.
    lines = lines[1:] if lines[1:] and set(lines[0]) <= set("_-") else lines
    if _is_header(lines) or _ORIGINAL.match(lines[0]):
        return True
    # The reply's own last line must not be taken for the first half of an introduction.
    return _introduces(lines, _names_a_sender) and bool(_YEAR.search(lines[0]) or _ADDRESS.search(lines[0]))


def find_copied_mail(lines: Sequence[str]) -> CopiedMail:
    filled = {number: line.strip()[:_LONGEST_LINE] for number, line in enumerate(lines) if line.strip()}
    texts, fenced, doubt = list(filled.values()), False, len(lines)
    for index, (number, text) in enumerate(filled.items()):
        fenced ^= bool(_FENCE.fullmatch(text))
        if fenced or text.startswith((">", "/")):
            continue
        following = texts[index : index + 6]
        if _starts_a_copy(following):
            return CopiedMail(number, min(doubt, number))
        if _FOOTER.match(text):
            # There is a copy above, and nothing shows where it starts. Only the first paragraph is sure.
            own = min(filled) + len(list(takewhile(str.strip, lines[min(filled) : number])))
            return CopiedMail(own, min(doubt, own))
        if _TITLED_RULE.match(text) or _introduces(following, _may_name_a_sender):
            doubt = min(doubt, number)
    return CopiedMail(len(lines), doubt)
