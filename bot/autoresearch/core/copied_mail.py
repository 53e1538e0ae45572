"""Finds where a reply by e-mail stops, and the mail that it answers begins.

Many mail clients copy that mail below the reply with no `>`, so its commands would pass for the replier's.
They introduce the copy in their user's language, so this goes by the shape of the introduction.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

_LONGEST_LINE = 500
# GitHub shows an address in a reply as ***@***.***.
_ADDRESS = r"[\w*.+-]@[\w*-]+\.[\w*]"
_FIELD = re.compile(r"[*_]{0,2}[^\W\d_][\w -]{0,20}[*_]{0,2} ?[:\uff1a]")
_SENDER = re.compile(rf"{_ADDRESS}[\w*.-]*[>\])]*$")
_ENGLISH_HEADER = re.compile(r"\W*From:.*\n\W*(?:Sent|Date|To|Subject):", re.IGNORECASE)
_GITHUB_SUBJECT = re.compile(r"[:\uff1a]\W{0,3} ?(?:\w{2,4}: ?)?\[[\w.-]+/[\w.-]+\] ")
_RULE = re.compile(
    r"-{2,} ?(?:original|forwarded|reply)(?: \w+)? ?-{2,}|begin forwarded message:", re.IGNORECASE
)
_WROTE = re.compile(r"On .{5,200}\swrote:$", re.DOTALL)
_YEAR_OR_TIME = re.compile(r"\b20\d\d(?!\d)|\d:\d\d")
_NOTIFICATION = re.compile(
    r"\S+ (?:left a comment \([\w.-]+/[\w.-]+#\d+\)|commented on this pull request\.)$"
)
_FENCE = re.compile(r"`{3,}[^`]*|~{3,}.*")
_FOOTER = re.compile(r"Reply to this email directly|You are receiving this because")


def _is_header(lines: Sequence[str]) -> bool:
    """From, Sent, To and Subject, in any language."""
    fields = list(takewhile(_FIELD.match, lines))
    names_a_mail = len(fields) >= 3 and (
        _SENDER.search(fields[0]) or any(map(_GITHUB_SUBJECT.search, fields))
    )
    return bool(names_a_mail or _ENGLISH_HEADER.match("\n".join(fields[:2])))


def _is_attribution(text: str) -> bool:
    """As in "On Monday, Ann <ann@example.com> wrote:", in any language."""
    is_dated = text.endswith((":", "\uff1a")) and _YEAR_OR_TIME.search(text) and re.search(_ADDRESS, text)
    return bool(is_dated or _WROTE.match(text))


def _starts_a_copy(lines: Sequence[str]) -> bool:
    """`lines` are the next few that are not blank. Where `>` marks the copy, the reply may go on below it."""
    if _is_header(lines) or _RULE.match(lines[0]) or _NOTIFICATION.match(lines[0]):
        return True
    # A long attribution is wrapped.
    taken = next((size for size in (1, 2) if _is_attribution("\n".join(lines[:size]))), 0)
    return bool(taken) and not "".join(lines[taken:]).startswith(">")


def without_copied_mail(lines: list[str]) -> list[str]:
    filled = {number: line.strip()[:_LONGEST_LINE] for number, line in enumerate(lines) if line.strip()}
    texts, fenced = list(filled.values()), False
    for index, (number, text) in enumerate(filled.items()):
        fenced ^= bool(_FENCE.fullmatch(text))
        if fenced or text.startswith((">", "/")):
            continue
        # Outlook draws a line above the header.
        start = index + (set(text) <= set("_-") and index + 1 < len(texts))
        if _starts_a_copy(texts[start : start + 6]):
            return lines[:number]
        if _FOOTER.match(text):
            # There is a copy above, and nothing shows where it starts. Only the first paragraph is sure.
            return list(takewhile(str.strip, lines[min(filled) : number]))
    return lines
