"""Path patterns, in .gitignore syntax."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

import bracex
from pathspec import GitIgnoreSpec

_LONGEST, _MOST = 1_000, 10_000
_TOO_MANY = f"There are more than {_MOST:,} patterns"
# A comma inside braces belongs to the pattern.
_ITEM = re.compile(r"(?:[^,{\n]|\{[^{}]*+\}|\{)++")
# pathspec hands these to `re`, which does not read them as git does.
_ODD_SET = re.compile(r"\[[!^]?\]?[^\]]*?(?:\[|&&|\|\||~~|--)")


@lru_cache(maxsize=256)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    # People write `./src` for a path from the root, which in this syntax is `/src`.
    return GitIgnoreSpec.from_lines(p[1:] if p.startswith("./") else p for p in patterns)


def split_list(text: str) -> list[str]:
    """Items with commas or line breaks between them, and perhaps bullets or quotes around."""
    items = (item.strip().removeprefix("- ").strip("\"'`") for item in _ITEM.findall(text))
    return [item for item in items if item]


def _expand_braces(pattern: str) -> Iterator[str]:
    """`*.{js,ts}`, which .gitignore syntax lacks."""
    if len(pattern) > _LONGEST:
        raise ValueError(f"A pattern is longer than {_LONGEST:,} characters")
    try:
        yield from bracex.iexpand(pattern, keep_escapes=True, limit=_MOST, return_empty=True)
    except (bracex.ExpansionLimitException, RecursionError):
        raise ValueError(_TOO_MANY) from None


def _check(pattern: str) -> str:
    if re.search(r"\\\w", pattern.replace("\\\\", "")):
        raise ValueError(f"`{pattern}` has a backslash; folders are separated by `/`")
    if _ODD_SET.search(re.sub(r"\\.", "x", pattern)):
        advice = r"write a range as `[0-9]`, and a bracket in a name as `\[`"
        raise ValueError(f"`{pattern}` has a set that cannot be read; {advice}")
    return "**" if pattern in (".", "./") else pattern


def globs_of(written: Iterable[str]) -> tuple[str, ...]:
    """The patterns that these stand for. Raises ValueError if one is malformed."""
    patterns = tuple(islice((_check(one) for each in written for one in _expand_braces(each)), _MOST + 1))
    if len(patterns) > _MOST:
        raise ValueError(_TOO_MANY)
    try:
        _spec(patterns)
    except re.error as error:
        raise ValueError(f"A pattern is malformed: {error.msg}") from error
    return patterns


def decide(patterns: tuple[str, ...], path: str) -> bool | None:
    """True if the path is matched, False if a `!pattern` takes it back, None if nothing mentions it."""
    return _spec(patterns).check_file(path).include


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return decide(patterns, path) is True
