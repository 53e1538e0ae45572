"""Reading files that untrusted code could have written, or replaced with something else."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from autoresearch.text.decoding import decode_text

MAX_BYTES = 64_000_000
MAX_ENTRIES = 20_000


class Unreadable(Exception):
    """Its text completes "The report ..."."""


def read_plain(path: Path, limit: int) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except FileNotFoundError:
        raise Unreadable("was not written") from None
    except OSError:
        raise Unreadable("is not a plain, readable file") from None
    found = os.fstat(descriptor)
    if not stat.S_ISREG(found.st_mode) or found.st_size > limit:
        os.close(descriptor)
        raise Unreadable("is too large" if found.st_size > limit else "is not a plain, readable file")
    with os.fdopen(descriptor, "rb") as file:
        return decode_text(file.read(found.st_size))


def report_texts(report: Path) -> Iterator[str]:
    """The text of a report, or of each XML file if it is a folder."""
    if report.is_symlink() or report.parent.is_symlink():
        raise Unreadable("is a link")
    paths = _xml_files(report) if report.is_dir() else [report]
    if not paths:
        raise Unreadable("is a folder with no XML files")
    left = MAX_BYTES
    for path in paths:
        text = read_plain(path, left)
        left -= len(text)
        yield text


def _xml_files(report: Path) -> list[Path]:
    found, folders, seen = [], [report], 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if (seen := seen + 1) > MAX_ENTRIES:
                        raise Unreadable("is a folder with too many files")
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(Path(entry))
                    elif entry.name.endswith(".xml"):
                        found.append(Path(entry))
        except OSError:
            raise Unreadable("is a folder that cannot be read") from None
    return sorted(found)
