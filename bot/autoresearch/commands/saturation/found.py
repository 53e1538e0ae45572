"""What an exploration has found so far, and whether one more item adds to it."""

import re
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from autoresearch.commands.prompting import Described
from autoresearch.text.similarity import title_similarity
from autoresearch.values import Choice

CLOSE_TITLES = 0.8


class ItemKind(Choice):
    NEW = "new"
    EXTENSION = "extension"
    DUPLICATE = "duplicate"


class Item(Described):
    title: str
    kind: ItemKind
    """new; an extension, which varies a listed one in a way that matters; or a duplicate of a listed one."""
    of: str
    """The id of the listed one that it extends or repeats. Empty if it is new."""


T = TypeVar("T", bound=Item)


@dataclass(frozen=True)
class FoundItem(Generic[T]):
    id: str
    item: T
    extends: str = ""
    duplicates: tuple[T, ...] = ()
    """Its duplicates."""


def _words(title: str) -> list[str]:
    return re.findall(r"\w+|[<>=+]|-(?=\d)", title.casefold())


@dataclass(frozen=True)
class FoundItems(Generic[T]):
    letter: str
    """Ids are this and a number."""
    entries: tuple[FoundItem[T], ...] = ()

    def classify(self, item: T) -> tuple[ItemKind, str]:
        """Its kind, and the id that it belongs to. The model's word stands unless the titles belie it."""
        for entry in self.entries:
            if _words(entry.item.title) == _words(item.title):
                return ItemKind.DUPLICATE, entry.id
        named = item.of.strip().upper()
        if item.kind is not ItemKind.NEW and any(entry.id == named for entry in self.entries):
            return item.kind, named
        # One word can reverse a meaning, so a close title is kept. It only does not count as new.
        scores = {entry.id: title_similarity(entry.item.title, item.title) for entry in self.entries}
        closest = max(scores, key=scores.__getitem__, default="")
        if closest and scores[closest] >= CLOSE_TITLES:
            return ItemKind.EXTENSION, closest
        return ItemKind.NEW, ""

    def with_item(self, item: T) -> tuple[Self, ItemKind]:
        kind, original = self.classify(item)
        if kind is ItemKind.DUPLICATE:
            entries = tuple(
                replace(e, duplicates=(*e.duplicates, item)) if e.id == original else e for e in self.entries
            )
        else:
            entries = (*self.entries, FoundItem(f"{self.letter}{len(self.entries) + 1}", item, original))
        return replace(self, entries=entries), kind
