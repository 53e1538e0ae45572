"""Finds many fixed strings in a text, in time that does not grow with their number."""

from collections.abc import Iterable, Iterator

# Up to here, a search for each is quicker than one look at every position.
_FEW = 100
_LONGEST_START = 12


class Literals:
    def __init__(self, values: Iterable[str]) -> None:
        self.values = frozenset(filter(None, values))
        self._width = min([_LONGEST_START, *map(len, self.values)])
        self._lengths: dict[str, set[int]] = {}
        for value in self.values:
            self._lengths.setdefault(value[: self._width], set()).add(len(value))

    def occurrences(self, text: str) -> Iterator[tuple[int, str]]:
        """Where each starts. Those of one value come in order."""
        if len(self.values) <= _FEW:
            for value in self.values:
                start = text.find(value)
                while start >= 0:
                    yield start, value
                    start = text.find(value, start + len(value))
            return
        width, lengths = self._width, self._lengths
        for start in (at for at in range(len(text) - width + 1) if text[at : at + width] in lengths):
            for length in lengths[text[start : start + width]]:
                if len(value := text[start : start + length]) == length and value in self.values:
                    yield start, value

    def first_positions(self, text: str) -> dict[str, int]:
        positions: dict[str, int] = {}
        for start, value in self.occurrences(text):
            positions.setdefault(value, start)
        return positions


def stands_alone(text: str, start: int, value: str) -> bool:
    """A short value, such as a weak password, can be part of a name. A long one counts anywhere."""
    end = start + len(value)
    neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
    return len(value) >= 16 or not any(mark.isalnum() or mark == "_" for mark in neighbours)
