"""Finds the secrets on the lines that an edit adds."""

import re
from collections.abc import Iterator
from itertools import pairwise

from autoresearch.repo.git import Blob
from autoresearch.repo.tree import Document, is_binary, is_utf_16
from autoresearch.review.scanners.secrets.clues import may_hold_secret
from autoresearch.review.scanners.secrets.kinds import PRIVATE_KEY, Secret
from autoresearch.review.scanners.suppressions import covers_next_line

# A header alone is code that handles keys, so the key's text has to follow closely.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?=[^-]{0,40}?[A-Za-z0-9+/]{40}|\s+[\w-]+: )"
    r"((?:[^-]++|-(?!----))*+)"
)
_KEY_TEXT = re.compile(r"(?<!\\)[A-Za-z0-9+/]{40,}+=*")


def as_text(path: str, blob: Blob) -> Document:
    """Empty for a binary file."""
    return Document.of(blob.data if is_utf_16(blob.data) or not is_binary(path, blob.data) else b"")


def _private_keys(document: Document, earlier: list[Document]) -> Iterator[Secret]:
    for found in _PRIVATE_KEY.finditer(document.text):
        pieces = tuple(_KEY_TEXT.findall(found[1]))
        if not pieces:
            continue
        # Keys of one type may share their first lines.
        value = pieces[len(pieces) * 2 // 3]
        if not any(value in old.text for old in earlier):
            yield Secret(PRIVATE_KEY, value, document.text.count("\n", 0, found.start()) + 1, pieces)


def added_secrets(path: str, document: Document, earlier: list[Document]) -> Iterator[Secret]:
    keys = list(_private_keys(document, earlier))
    yield from keys
    pieces = [piece for key in keys for piece in key.pieces]
    # A line under a suppression comment is looked at again, in case the comment has gone.
    old = {
        line
        for version in earlier
        for above, line in pairwise(["", *version.lines])
        if not covers_next_line(above)
    }
    for number, line in enumerate(document.lines, 1):
        if line not in old and may_hold_secret(line):
            # Importing detect-secrets takes longer than scanning most changes.
            from autoresearch.review.scanners.secrets.detection import secrets_in

            for kind, value in secrets_in(path, line):
                if not any(piece in value for piece in pieces):
                    yield Secret(kind, value, number)
