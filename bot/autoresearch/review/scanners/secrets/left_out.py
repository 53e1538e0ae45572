"""Looks for secrets in the untracked files that are no part of the change."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from autoresearch.repo.git import MAX_FILE_BYTES, Blob
from autoresearch.repo.left_out import LeftOut
from autoresearch.repo.tree import Document
from autoresearch.repo.untracked import read_start
from autoresearch.review.scanners.secrets.additions import added_secrets
from autoresearch.review.scanners.secrets.clues import KEYWORD, URL_PASSWORD
from autoresearch.review.scanners.secrets.contents import as_text
from autoresearch.review.scanners.secrets.kinds import ENTROPY, Secret
from autoresearch.text.masking import mask_credentials

_MOST_LINES, _SHORTEST_VALUE = 1_000, 8
_SETTING = re.compile(
    r"""(?:[_.-]key(?:_base)?|apikey|secret|token|pass(?:word|wd|phrase)?|pwd|credentials?|salt)
        ["']?[ \t]{0,8}[:=][ \t]{0,8}["']?([^\s"']{8,4096}+)""",
    re.VERBOSE | re.IGNORECASE,
)


class Found(NamedTuple):
    secrets: list[Secret]
    values: set[str]
    """Theirs, and all that a name such as `SIGNING_KEY` is set to, however it looks."""


def _suspect_lines(document: Document) -> dict[int, str]:
    """The scanner is slow on a table with an id in every row."""
    pairs = enumerate(
        zip(document.text.split("\n"), mask_credentials(document.text).split("\n"), strict=True)
    )
    suspects = (
        (number, line)
        for number, (line, masked) in pairs
        if line != masked
        or "-----" in line
        or any(clue.search(line) for clue in (KEYWORD, URL_PASSWORD, _SETTING))
    )
    return dict(islice(suspects, _MOST_LINES))


def _found(path: str, data: bytes) -> Found:
    lines = _suspect_lines(as_text(path, Blob(len(data), data)))
    text = "\n".join(lines.get(number, "") for number in range(max(lines, default=0) + 1))
    # Data is full of random-looking strings, so those do not count.
    secrets = [secret for secret in added_secrets(path, Document(text), []) if secret.kind is not ENTROPY]
    # The scanner's guesses include `TOKEN_ENCODING=base64`.
    pieces = {piece for s in secrets for piece in s.pieces or [s.value] if len(piece) >= _SHORTEST_VALUE}
    return Found(secrets, pieces.union(islice((found[1] for found in _SETTING.finditer(text)), _MOST_LINES)))


@lru_cache(maxsize=1)
def search(left_out: LeftOut) -> dict[str, Found]:
    return {path: _found(path, read_start(file, MAX_FILE_BYTES)) for path, file in left_out.files.items()}
