"""Fits a reply to a limit in bytes, by rendering it again with less in it."""

from collections.abc import Iterable, Iterator


def fits(text: str, limit: int) -> bool:
    return len(text.encode()) <= limit


def first_that_fits(pages: Iterable[str], limit: int) -> str | None:
    return next((page for page in pages if fits(page, limit)), None)


def cut_to(text: str, limit: int) -> str:
    return text.encode()[: max(limit, 0)].decode(errors="ignore")


def dwindling(size: int) -> Iterator[int]:
    """From `size` down to 0, by a quarter each time."""
    while size:
        yield size
        size = size * 3 // 4
    yield 0


def cut_middle(text: str, length: int) -> str:
    """Keeps that many characters at each end."""
    return text if len(text) <= 2 * length else f"{text[:length]}\n(the middle is left out)\n{text[-length:]}"
