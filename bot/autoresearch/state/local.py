"""Review state for runs that do not post: a file in the cache folder. Losing it costs only money."""

from pathlib import Path

from autoresearch.state.review import ReviewState
from autoresearch.values import digest


class LocalReviewStore:
    def __init__(self, cache: Path, *key: object) -> None:
        self._file = cache / "reviews" / f"{digest(*key)}.json"

    def load(self) -> ReviewState:
        return ReviewState.load(self._file)

    def save(self, state: ReviewState) -> None:
        state.save(self._file)
