"""What it takes to show a mirror that is a folder, or a file of certificates, and nothing beside it."""

import html
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from autoresearch.sandbox.installations import is_personal, real_path

_PACKAGE = re.compile(r".+(?:\.whl|\.egg|-\d[^/]*\.(?:tar\.\w+|tgz|zip))(?:\.metadata)?")
_PAGE = re.compile(r".+\.html?")
_LINK = re.compile(r"""href=["']?([^"'\s>]+)""")
_MOST_FILES = 1000


def holds_no_key(path: Path) -> bool:
    try:
        files = [file for file in path.iterdir() if not file.is_symlink()] if path.is_dir() else [path]
        return not any(b"PRIVATE KEY" in file.read_bytes() for file in files)
    except OSError:
        return False


def _linked(entry: Path) -> Iterator[Path]:
    """The packages that a page or a symbolic link leads to."""
    if _PAGE.fullmatch(entry.name):
        with suppress(OSError, ValueError):
            for link in _LINK.findall(entry.read_text(errors="replace")):
                url = urlsplit(urljoin(entry.as_uri(), html.unescape(link)))
                if url.scheme == "file" and _PACKAGE.fullmatch(url.path):
                    yield Path(unquote(url.path))
    elif entry.is_symlink() and _PACKAGE.fullmatch(entry.name):
        yield real_path(entry)


def _packages_in(folder: Path, home: Path) -> list[Path]:
    """A folder that holds anything else, as one of downloads does, is not shown whole."""
    try:
        names = sorted(entry.name for entry in os.scandir(folder))
    except OSError:
        return []
    packages = [folder / name for name in names if _PACKAGE.fullmatch(name) or name == "index.html"]
    whole = len(packages) == len(names) or len(packages) > _MOST_FILES
    return [folder] if whole and not is_personal(real_path(folder), home) else packages[:_MOST_FILES]


@cache
def package_files(path: Path, home: Path, *, flat: bool) -> list[Path]:
    """A `flat` mirror is one folder of packages, or one page of links. Any other is a tree."""
    if not os.access(path, os.R_OK):
        return []
    if path.is_file():
        shown = entries = [path] if _PAGE.fullmatch(path.name) or _PACKAGE.fullmatch(path.name) else []
    elif flat:
        shown, entries = _packages_in(path, home), list(path.iterdir())
    elif is_personal(real_path(path), home):
        return []
    else:
        shown, entries = [path], list(islice(path.glob("*/*"), 5 * _MOST_FILES))
    elsewhere = {file.parent for entry in entries for file in _linked(entry) if not file.is_relative_to(path)}
    return [*shown, *chain.from_iterable(_packages_in(folder, home) for folder in sorted(elsewhere))][
        : 2 * _MOST_FILES
    ]
