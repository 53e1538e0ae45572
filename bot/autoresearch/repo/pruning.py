"""Keeps a cache folder within an age and a size. It is safe beside runs that are using it."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autoresearch.folders import SCRATCH_PREFIX, remove_abandoned_scratch, remove_if_idle
from autoresearch.repo.shared_clone import SharedClone

KEEP_DAYS = 30
MOST_BYTES = 5_000_000_000
_DAY = 86_400
_HASH = "[0-9a-f]{32}"
# Where we put things, and the names that we give them. Nothing else is touched: AUTORESEARCH_CACHE_DIR could
# name a folder that has `logs` or `clones` of its owner's.
_FILES = {
    **dict.fromkeys(("answers", "backtests", "baselines"), rf"{_HASH}\.json"),
    "reviews": rf"{_HASH}\.(?:json|latest)",
    "shared-settings": _HASH,
    "logs": r"autoresearch-\w{8}\.log",
    "symbols/[0-9a-f][0-9a-f]": "[0-9a-f]{30}",
}
_FOLDER = rf"(?:{SCRATCH_PREFIX})?{_HASH}(?:-\d+)?"


class _CacheEntry(NamedTuple):
    used: float
    size: int
    path: Path


def _ours(cache: Path, place: str, name: str) -> list[Path]:
    return [path for path in cache.glob(f"{place}/*") if re.fullmatch(name, path.name)]


def _measured(files: Iterable[Path]) -> Iterator[_CacheEntry]:
    for path in files:
        with suppress(OSError):
            about = path.lstat()
            size = max(about.st_size, about.st_blocks * 512)
            yield _CacheEntry(max(about.st_atime, about.st_mtime), size, path)


def _entries(cache: Path) -> Iterator[_CacheEntry]:
    for place, name in _FILES.items():
        yield from _measured(_ours(cache, place, name))
    for folder in (one for place in ("clones", "fetched", "audits") for one in _ours(cache, place, _FOLDER)):
        files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
        with suppress(OSError):
            yield _CacheEntry(folder.stat().st_mtime, sum(file.size for file in _measured(files)), folder)


def prune(cache: Path, keep_days: float, most_bytes: float) -> None:
    """What was used longest ago goes first."""
    for folder in _ours(cache, "clones", _FOLDER):
        SharedClone.tidy(folder, keep_days)
    entries, oldest = sorted(_entries(cache)), time.time() - keep_days * _DAY
    total = sum(entry.size for entry in entries)
    for used, size, path in entries:
        if used >= oldest and total <= most_bytes:
            break
        with suppress(OSError):
            if path.is_dir() and not path.is_symlink():
                remove_if_idle(path)
            else:
                path.unlink()
        total -= 0 if path.exists() else size


def prune_daily(cache: Path) -> None:
    """On other runs it costs one look at one file. It never raises."""
    stamp = cache / "pruned"
    with suppress(OSError):
        if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _DAY:
            return
        stamp.touch()
        prune(cache, KEEP_DAYS, MOST_BYTES)
        remove_abandoned_scratch()
