"""The questions that earlier replies put to a thread, and the check on who answered them."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch.commands.probe.answers import ThreadAnswer
from autoresearch.commands.thread import Post
from autoresearch.text.redaction import redact

# As templates/probe.md.j2 writes an open question.
_QUESTION = re.compile(r"^- \*\*Q(\d{1,6})( \(blocking\))?\.\*\* (.+)$", re.MULTILINE)
_ESCAPE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|\\(.)")


@dataclass(frozen=True)
class Asked:
    number: int
    text: str
    blocking: bool
    post: int
    """Where in the thread it was first asked."""

    @property
    def id(self) -> str:
        return f"Q{self.number}"


@dataclass(frozen=True)
class Settled:
    question: Asked
    author: str
    decision: str


def _unescape(text: str) -> str:
    return html.unescape(_ESCAPE.sub(lambda found: found[2] or found[0], text)).replace("\u200b", "").strip()


def asked_in(posts: Sequence[Post]) -> list[Asked]:
    asked: dict[str, Asked] = {}
    for at, post in enumerate(posts):
        for number, blocking, text in _QUESTION.findall(post.text) if post.ours else ():
            asked.setdefault(number, Asked(int(number), redact(_unescape(text)), bool(blocking), at))
    return list(asked.values())


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _said(post: Post, answer: ThreadAnswer) -> bool:
    """A quote-reply repeats our question and our suggestion, which are not the writer's words."""
    own = _plain("\n".join(line for line in post.text.split("\n") if not line.lstrip().startswith(">")))
    quote = _plain(answer.quote)
    by_them = not post.ours and post.author.casefold() == answer.author.strip("@ ").casefold()
    return by_them and bool(quote and re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", own))


def settled_by(
    answers: Sequence[ThreadAnswer], asked: Sequence[Asked], posts: Sequence[Post]
) -> list[Settled]:
    """An answer counts if that person wrote those words after the question. The latest stands."""
    settled = []
    for question in asked:
        given = [
            Settled(question, post.author, redact(answer.decision))
            for post in posts[question.post + 1 :]
            for answer in answers
            if answer.question.strip().upper() == question.id and _said(post, answer)
        ]
        settled += given[-1:]
    return settled
