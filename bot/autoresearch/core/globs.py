"""Path patterns, in .gitignore syntax."""

from functools import lru_cache

from pathspec import GitIgnoreSpec


@lru_cache(maxsize=256)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    # People write `./src` for a path from the root, which in this syntax is `/src`.
    return GitIgnoreSpec.from_lines(p[1:] if p.startswith("./") else p for p in patterns)


def checked_glob(pattern: str) -> str:
    """The pattern itself. Raises ValueError if it is malformed."""
    _spec((pattern,))
    return pattern


def decide(patterns: tuple[str, ...], path: str) -> bool | None:
    """True if the path is matched, False if a `!pattern` takes it back, None if nothing mentions it."""
    return _spec(patterns).check_file(path).include


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return decide(patterns, path) is True
