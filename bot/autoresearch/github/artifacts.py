"""Downloads artifacts, and reads files from them in memory. Whoever ran the workflow chose every byte."""

import io
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

from autoresearch.github.api import Api

_MOST_ENTRIES = 100_000


class UnreadableArtifactError(Exception):
    """Its text completes "The artifact ..."."""


def artifacts_of(api: Api, root: str, run: Any, **filters: str) -> list[Any]:
    """An earlier attempt may have left one of the same name. Only the newest counts."""
    found = api.each(f"{root}/actions/runs/{run['id']}/artifacts", "artifacts", **filters)
    return list({each["name"]: each for each in sorted(found, key=lambda each: each["id"])}.values())


def read_artifact(
    api: Api, root: str, artifact: Any, wanted: Callable[[str], bool], limit: int
) -> dict[str, bytes]:
    """The wanted files, by name. `limit` is in bytes, both for the archive and for those files together."""
    if artifact["expired"]:
        raise UnreadableArtifactError("has expired")
    too_large = UnreadableArtifactError("is too large")
    archive = api.download(f"{root}/actions/artifacts/{artifact['id']}/zip", limit)
    if archive is None or archive.count(b"PK\1\2") > _MOST_ENTRIES:
        raise too_large
    files = {}
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            for member in opened.infolist():
                if member.filename.endswith("/") or not wanted(member.filename):
                    continue
                # With the other methods, zipfile expands a whole block however little is asked for.
                if (
                    member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                    or member.filename in files
                ):
                    raise zipfile.BadZipFile
                if (limit := limit - member.file_size) < 0:
                    raise too_large
                with opened.open(member) as file:
                    files[member.filename] = file.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError) as error:
        raise UnreadableArtifactError("is not a readable zip archive") from error
    return files
