"""How alike two short texts are."""

import re

SIMILAR_TITLES = 0.5

_FILLER = frozenset(
    {"a", "an", "and", "are", "for", "in", "is", "it", "of", "on", "the", "to", "when", "with"}
)


def _words(title: str) -> set[str]:
    # Five letters stand in for a stem: "validates" and "validation" agree.
    return {word[:5] for word in re.findall(r"[^\W_]+", title.lower()) if word not in _FILLER}


def title_similarity(one: str, other: str) -> float:
    """The Dice coefficient of the titles' words, from 0 to 1."""
    first, second = _words(one), _words(other)
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0
