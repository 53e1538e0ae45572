"""The lock files of Cargo, Go, Composer and Bundler."""

import json
import re
import tomllib
from collections.abc import Iterator

from autoresearch.repo.locks.entries import (
    COMMIT,
    LockEntry,
    origin_of,
)

_GEM = re.compile(r" +(\S+) \(([^)]+)\)(?: (\S+))?")


def read_cargo(text: str) -> Iterator[LockEntry]:
    lock = tomllib.loads(text)
    for entry in lock.get("package", ()):
        if source := entry.get("source"):
            name, version = entry["name"], entry["version"]
            checksum = entry.get("checksum") or lock.get("metadata", {}).get(
                f"checksum {name} {version} ({source})"
            )
            yield LockEntry(
                name, version, [origin_of(source)], [("sha256", checksum)] if checksum != "<none>" else []
            )


def read_go(text: str) -> Iterator[LockEntry]:
    for line in filter(str.strip, text.splitlines()):
        name, version, checksum = line.split()
        kind = checksum.partition(":")[0] + version.partition("/")[2]
        yield LockEntry(name, version.partition("/")[0], hashes=[(kind, checksum)])


def read_composer(text: str) -> Iterator[LockEntry]:
    lock = json.loads(text)
    for entry in [*(lock.get("packages") or ()), *(lock.get("packages-dev") or ())]:
        version = entry["version"]
        ways = [way for key in ("source", "dist") if (way := entry.get(key)) and way.get("type") != "path"]
        hashes = [(kind, way.get(kind)) for way in ways for kind in ("reference", "shasum")]
        hashes += [("reference", commit) for way in ways for commit in COMMIT.findall(way["url"])]
        is_branch = version.startswith("dev-") or version.endswith("-dev")
        yield LockEntry(
            entry["name"], version, [origin_of(way["url"]) for way in ways], [] if is_branch else hashes
        )


def read_bundler(text: str) -> Iterator[LockEntry]:
    section, remotes = "", list[str]()
    for line in text.splitlines():
        gem = _GEM.fullmatch(line.rstrip())
        if line[:1].strip():
            section, remotes = line.strip(), []
        elif line.startswith("  remote: "):
            remotes = [*remotes[-9:], origin_of(line.split()[1])]
        elif gem and section == "CHECKSUMS":
            sums = (word.partition("=") for word in (gem[3] or "").split(","))
            yield LockEntry(gem[1], gem[2], hashes=[(kind, value) for kind, _, value in sums])
        elif gem and section in ("GEM", "GIT") and not line.startswith("     "):
            yield LockEntry(gem[1], gem[2], remotes)
