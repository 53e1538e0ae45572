"""Finds the section of the troubleshooting page that explains a message, by the messages that it quotes.

The page ships with the package, as no web address would work for every installation. A pointer is added
only as a message is shown, so none is ever stored.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_QUOTE = re.compile(r"^> (.+)\n", re.MULTILINE)
# In a comment, GitHub would keep each line break within a paragraph.
_WRAP = re.compile(r"(?<!\n)\n(?!\n|- |\d\. ) *")
_MOST_TOPICS = 2


@dataclass(frozen=True)
class HelpTopic:
    title: str
    quotes: tuple[str, ...]
    advice: str
    """Markdown."""

    @property
    def name(self) -> str:
        """The section's anchor on the page."""
        return self.title.lower().replace(" ", "-")


def _topic(section: str) -> HelpTopic:
    title, _, text = section.partition("\n")
    return HelpTopic(title, tuple(_QUOTE.findall(text)), _WRAP.sub(" ", _QUOTE.sub("", text).strip()))


@cache
def topics() -> dict[str, HelpTopic]:
    page = (files(__package__) / "troubleshooting.md").read_text(encoding="utf-8")
    return {topic.name: topic for topic in map(_topic, page.split("\n## ")[1:])}


def _holds(message: str, quote: str) -> bool:
    for piece in filter(None, quote.split("…")):
        _, found, message = message.partition(piece)
        if not found:
            return False
    return True


def topics_for(*messages: str) -> list[HelpTopic]:
    matching = (t for m in messages for t in topics().values() if any(_holds(m, q) for q in t.quotes))
    return list(dict.fromkeys(matching))[:_MOST_TOPICS]


def help_lines(*messages: str) -> list[str]:
    """For a terminal or a log."""
    return [f"For help, run `autoresearch help {topic.name}`." for topic in topics_for(*messages)]


def folded_help(*messages: str) -> str:
    """For the end of some Markdown."""
    return "".join(
        f"\n\n<details><summary>Help: {topic.title}</summary>\n\n{topic.advice}\n\n</details>"
        for topic in topics_for(*messages)
    )
