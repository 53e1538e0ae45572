"""Looks for secrets in the untracked files that are no part of the change."""

from functools import lru_cache

from autoresearch.commands.security.scanners.secrets.additions import added_secrets, as_text
from autoresearch.commands.security.scanners.secrets.clues import KEYWORD, URL_PASSWORD
from autoresearch.commands.security.scanners.secrets.kinds import ENTROPY, Secret
from autoresearch.core.masking import mask_credentials
from autoresearch.repo.git import MAX_FILE_BYTES, Blob
from autoresearch.repo.left_out import LeftOut
from autoresearch.repo.tree import Document
from autoresearch.repo.untracked import read_start


def _suspect_lines(document: Document) -> Document:
    """The others are blanked. The scanner is slow on a table with an id in every row."""
    pairs = zip(document.text.split("\n"), mask_credentials(document.text).split("\n"), strict=True)
    return Document(
        "\n".join(
            line
            if line != masked or "-----" in line or KEYWORD.search(line) or URL_PASSWORD.search(line)
            else ""
            for line, masked in pairs
        )
    )


@lru_cache(maxsize=1)
def secrets_by_file(left_out: LeftOut) -> dict[str, list[Secret]]:
    """Data is full of random-looking strings, so those do not count."""
    found = {}
    for path, file in left_out.files.items():
        data = read_start(file, MAX_FILE_BYTES)
        secrets = added_secrets(path, _suspect_lines(as_text(path, Blob(len(data), data))), [])
        found[path] = [secret for secret in secrets if secret.kind is not ENTROPY]
    return found
