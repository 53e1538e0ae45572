"""Review state for runs that do not post: a file in the cache folder. Losing it costs only money."""

import os
from contextlib import suppress
from pathlib import Path

from autoresearch.state.review import ReviewState
from autoresearch.values import digest


class Memory:
    def __init__(self, cache: Path, *key: object) -> None:
        self._file = cache / "reviews" / f"{digest(*key)}.json"

    def recall(self) -> ReviewState:
        try:
            return ReviewState.model_validate_json(self._file.read_bytes())
        except (OSError, ValueError):
            return ReviewState()

    def keep(self, state: ReviewState) -> None:
        draft = self._file.with_suffix(f".{os.getpid()}.tmp")
        with suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(state.text, encoding="utf-8")
            draft.replace(self._file)
