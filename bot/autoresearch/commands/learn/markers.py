"""The hidden first line by which learn knows a page for its own, and untouched since."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

from autoresearch.values import digest

OPENING = "<!-- autoresearch learn "
_MARKER = re.compile(rf"{OPENING}v1 hash=(\w+) state=(\w+) sources=(\S*) -->\n\n")


@dataclass(frozen=True)
class OwnPage:
    path: str
    text: str
    """Without the marker."""
    sources: tuple[str, ...]
    state: str

    def is_behind(self, blobs: Mapping[str, str]) -> bool:
        return self.state != _state(self.sources, blobs)


def _state(sources: Sequence[str], blobs: Mapping[str, str]) -> str:
    return digest([blobs.get(path) for path in sources], length=12)


def _hash(path: str, text: str) -> str:
    """With the path, since a page that someone has moved or copied is theirs."""
    return digest(path, text, length=16)


def add_marker(path: str, text: str, sources: Sequence[str], blobs: Mapping[str, str]) -> str:
    names = ",".join(map(quote, sources))
    return (
        f"{OPENING}v1 hash={_hash(path, text)} state={_state(sources, blobs)} sources={names} -->\n\n{text}"
    )


def own_page(path: str, whole: str) -> OwnPage | None:
    """None if we did not write it, if it has been edited, or if a later version marked it."""
    found = _MARKER.match(whole)
    if not found or found[1] != _hash(path, text := whole[found.end() :]):
        return None
    return OwnPage(path, text, tuple(map(unquote, filter(None, found[3].split(",")))), found[2])
