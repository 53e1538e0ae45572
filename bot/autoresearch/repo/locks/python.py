"""The lock files of uv, Poetry and Pipenv."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from autoresearch.repo.locks.entries import (
    OFFICIAL,
    UNNAMED,
    LockEntry,
    origin_of,
)
from autoresearch.repo.manifests import python_package_name


def _file_hashes(files: Iterable[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for file in files:
        if "hash" in file:
            name = unquote(file.get("file") or file.get("url", "")).rpartition("/")[2]
            yield f"{file['hash'].partition(':')[0]} of {name}", file["hash"]
            yield UNNAMED, file["hash"]


def read_uv(text: str) -> Iterator[LockEntry]:
    lock = tomllib.loads(text)
    for entry in lock.get("package", lock.get("distribution", ())):
        source = entry.get("source", {})
        places = (
            [source] if isinstance(source, str) else [source.get(k, "") for k in ("registry", "git", "url")]
        )
        files = [entry.get("sdist", {}), *entry.get("wheels", ())]
        if any(places):
            origins = map(origin_of, [*places, *(file.get("url", "") for file in files)])
            yield LockEntry(entry["name"], entry.get("version", ""), origins, _file_hashes(files))


def read_poetry(text: str) -> Iterator[LockEntry]:
    lock = tomllib.loads(text)
    listed = {
        python_package_name(name): files for name, files in lock.get("metadata", {}).get("files", {}).items()
    }
    for entry in lock.get("package", ()):
        name, source = python_package_name(entry["name"]), entry.get("source", {})
        if source.get("type") not in ("directory", "file"):
            files = entry.get("files", listed.get(name, ()))
            yield LockEntry(
                name, entry["version"], [origin_of(source.get("url", "")) or OFFICIAL], _file_hashes(files)
            )


def read_pipfile(text: str) -> Iterator[LockEntry]:
    lock = json.loads(text)
    sources = lock.pop("_meta", {}).get("sources", [])
    indexes = {source.get("name"): source["url"] for source in sources}
    for group in lock.values():
        for name, entry in group.items():
            index = indexes.get(entry.get("index"), sources[0]["url"] if sources else "")
            origin = origin_of(entry.get("git") or entry.get("file") or index)
            hashes = [(UNNAMED, value) for value in entry.get("hashes", ())]
            yield LockEntry(python_package_name(name), entry.get("version", "").lstrip("="), [origin], hashes)
