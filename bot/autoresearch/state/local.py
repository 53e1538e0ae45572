"""Review state for runs that do not post: a file in the cache folder.

Losing it costs money, and brings back the findings that were dismissed on this machine.
"""

from contextlib import suppress
from pathlib import Path
from typing import Self

from autoresearch.state.review import ReviewState
from autoresearch.values import digest


def _pointer(cache: Path, repository: Path) -> Path:
    return cache / "reviews" / f"{digest(str(repository))}.latest"


class LocalReviewStore:
    def __init__(self, cache: Path, *key: object) -> None:
        self._cache, self._file = cache, cache / "reviews" / f"{digest(*key)}.json"

    @classmethod
    def latest(cls, cache: Path, repository: Path) -> Self | None:
        store = cls(cache)
        with suppress(OSError, ValueError):
            store._file = store._file.with_name(_pointer(cache, repository).read_text(encoding="ascii"))
        return store if store._file.exists() else None

    def mark_latest(self, repository: Path) -> None:
        with suppress(OSError):
            _pointer(self._cache, repository).write_text(self._file.name, encoding="ascii")

    def load(self) -> ReviewState:
        return ReviewState.load(self._file)

    def save(self, state: ReviewState) -> None:
        state.save(self._file)
