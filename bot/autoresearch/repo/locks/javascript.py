"""The lock files of npm, pnpm and Yarn."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml

from autoresearch.repo.locks.entries import (
    COMMIT,
    OFFICIAL,
    OTHER_PACKAGE,
    LockEntry,
    origin_of,
)

_PNPM_KEY = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)[@/]([^(_]+)")
_MAX_DEPTH = 50


def _node_entry(name: str, version: str, address: str, integrity: str) -> LockEntry:
    origin = origin_of(address)
    path = unquote(urlsplit(address).path)
    if origin == OFFICIAL and (not path.startswith(f"/{name}/-/") or "/../" in path):
        # The official registry also serves everyone else's packages.
        origin = OTHER_PACKAGE + path.partition("/-/")[0].lstrip("/")
    if origin != OFFICIAL and "/-/" not in path and COMMIT.search(address):
        # Following a branch changes the commit and keeps the version.
        return LockEntry(name, version, [origin])
    hashes = [(kind, value) for kind, _, value in (word.partition("-") for word in integrity.split())]
    if fragment := address.partition("#")[2]:
        hashes.append(("fragment", fragment))
    return LockEntry(name, version, [origin], hashes)


def read_npm(text: str) -> Iterator[LockEntry]:
    lock = json.loads(text)
    found = [(path.rpartition("node_modules/")[2], entry) for path, entry in lock.get("packages", {}).items()]
    waiting = [lock]
    while waiting:
        nested = waiting.pop().get("dependencies", {})
        found += nested.items()
        waiting += nested.values()
    for name, entry in found:
        if name and "version" in entry:
            yield _node_entry(
                name, entry["version"], entry.get("resolved") or "", entry.get("integrity") or ""
            )


def _yaml(text: str) -> Any:
    """PyYAML's fast loader crashes on deep nesting, and its other one takes a minute on a large file."""
    open_nodes: list[list[Any]] = [[]]
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.ScalarEvent):
            open_nodes[-1].append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([])
        elif isinstance(event, yaml.CollectionEndEvent):
            items = open_nodes.pop()
            is_list = isinstance(event, yaml.SequenceEndEvent)
            open_nodes[-1].append(items if is_list else dict(zip(items[::2], items[1::2], strict=True)))
        if isinstance(event, yaml.AliasEvent) or len(open_nodes) > _MAX_DEPTH:
            raise ValueError("No package manager writes this.")
    return open_nodes[0]


def read_pnpm(text: str) -> Iterator[LockEntry]:
    for document in _yaml(text):
        for key, entry in (document.get("packages") or {}).items():
            named, how = _PNPM_KEY.match(key), entry.get("resolution", {})
            name, version = named.groups() if named else (key, "")
            address = f"{how['repo']}#{how.get('commit')}" if "repo" in how else how.get("tarball", "")
            name, version = entry.get("name", name), entry.get("version", version)
            yield _node_entry(name, version, address, how.get("integrity", ""))


def _yarn_name(descriptors: str) -> str:
    first = descriptors.lstrip('"')
    return first[:1] + first[1:].partition("@")[0]


def _berry(text: str) -> Iterator[LockEntry]:
    (lock,) = _yaml(text)
    cache = lock.pop("__metadata").get("cacheKey", "")
    for key, entry in lock.items():
        name, resolution = _yarn_name(key), entry["resolution"]
        actual = _yarn_name(resolution)
        source = resolution[len(actual) + 1 :]
        if source.startswith(("patch:", "workspace:", "portal:", "link:", "file:")):
            continue
        if source.startswith("npm:"):
            archive = unquote(source.partition("__archiveUrl=")[2])
            source = archive or ("" if actual == name else f"https://registry.npmjs.org/{actual}/-/")
        # The checksum is of Yarn's own archive, which differs with the version of its cache.
        prefix, _, checksum = entry.get("checksum", "").rpartition("/")
        yield _node_entry(name, entry["version"], source, checksum and f"zip{prefix or cache}-{checksum}")


def read_yarn(text: str) -> Iterator[LockEntry]:
    if re.search(r"^__metadata:", text, re.MULTILINE):
        yield from _berry(text)
        return
    entries: list[tuple[str, dict[str, str]]] = []
    for line in text.splitlines():
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not line.startswith(" "):
            entries.append((_yarn_name(line), {}))
        elif not line.startswith("    "):
            key, _, value = line.strip().partition(" ")
            entries[-1][1][key.strip('":')] = value.strip(' "')
    for name, entry in entries:
        yield _node_entry(name, entry["version"], entry.get("resolved", ""), entry.get("integrity", ""))
