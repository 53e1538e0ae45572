"""What a lock file pins: each package's version, where it comes from, and its hashes."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import yaml

from autoresearch.repo.tree import Tree

MAX_LOCK_BYTES = 50_000_000
OFFICIAL = "the official registry"
OTHER_PACKAGE = "the package "
"""How an origin starts if it is the official registry's copy of a package with another name."""
UNNAMED = "files"
"""The kind of hash that stands for any one of a release's files."""

_OFFICIAL_HOSTS = {
    *("registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "rubygems.org", "index.crates.io"),
    *("pypi.org", "pypi.python.org", "files.pythonhosted.org"),
}
_CRATES_INDEX = "registry+https://github.com/rust-lang/crates.io-index"
# Anyone can publish on these, so the host alone does not say whose code it is.
_FORGE = re.compile(r"(?:(?:api|codeload)\.)?(github\.com|gitlab\.com|bitbucket\.org)")
_GITLAB_API = re.compile(r"^api/v4/projects/")
_COMMIT = re.compile(r"\b[0-9a-f]{40}\b")
_PNPM_KEY = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)[@/]([^(_]+)")
_GEM = re.compile(r" +(\S+) \(([^)]+)\)(?: (\S+))?")
_MAX_DEPTH = 50


class UnreadableLockError(Exception):
    """Its text is a sentence on why."""


class _Locked(NamedTuple):
    name: str
    version: str
    origins: Iterable[str] = ()
    hashes: Iterable[tuple[str, str]] = ()


@dataclass
class Pin:
    origins: set[str] = field(default_factory=set)
    """Empty where the file leaves it to the package manager's settings."""
    hashes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By kind, such as an algorithm or a file's name. Only hashes of one kind can be compared."""


Pins = dict[tuple[str, str], Pin]
"""By name and version."""


def _origin(address: str) -> str:
    if not address or address == _CRATES_INDEX:
        return address and OFFICIAL
    address = re.sub(r"^[a-z]{1,10}\+", "", address).replace("\\", "/")
    address = re.sub(r"^git@([^:/]+):", r"ssh://\1/", re.sub(r"^github:", "https://github.com/", address))
    url = urlsplit(address)
    if not url.hostname:
        return address.partition("#")[0]
    host = url.hostname
    if forge := _FORGE.fullmatch(host):
        steps = _GITLAB_API.sub("", unquote(url.path).lower().lstrip("/").removeprefix("repos/")).split("/")
        return "/".join([forge[1], *steps[:2], *(step for step in steps if step == "..")]).removesuffix(
            ".git"
        )
    return OFFICIAL if host in _OFFICIAL_HOSTS else host


def _node_entry(name: str, version: str, address: str, integrity: str) -> _Locked:
    origin = _origin(address)
    path = unquote(urlsplit(address).path)
    if origin == OFFICIAL and (not path.startswith(f"/{name}/-/") or "/../" in path):
        # The official registry also serves everyone else's packages.
        origin = OTHER_PACKAGE + path.partition("/-/")[0].lstrip("/")
    if origin != OFFICIAL and "/-/" not in path and _COMMIT.search(address):
        # Following a branch changes the commit and keeps the version.
        return _Locked(name, version, [origin])
    hashes = [(kind, value) for kind, _, value in (word.partition("-") for word in integrity.split())]
    if fragment := address.partition("#")[2]:
        hashes.append(("fragment", fragment))
    return _Locked(name, version, [origin], hashes)


def _npm(text: str) -> Iterator[_Locked]:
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


def _pnpm(text: str) -> Iterator[_Locked]:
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


def _berry(text: str) -> Iterator[_Locked]:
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


def _yarn(text: str) -> Iterator[_Locked]:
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


def _file_hashes(files: Iterable[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for file in files:
        if "hash" in file:
            name = unquote(file.get("file") or file.get("url", "")).rpartition("/")[2]
            yield f"{file['hash'].partition(':')[0]} of {name}", file["hash"]
            yield UNNAMED, file["hash"]


def _uv(text: str) -> Iterator[_Locked]:
    lock = tomllib.loads(text)
    for entry in lock.get("package", lock.get("distribution", ())):
        source = entry.get("source", {})
        places = (
            [source] if isinstance(source, str) else [source.get(k, "") for k in ("registry", "git", "url")]
        )
        files = [entry.get("sdist", {}), *entry.get("wheels", ())]
        if any(places):
            origins = map(_origin, [*places, *(file.get("url", "") for file in files)])
            yield _Locked(entry["name"], entry.get("version", ""), origins, _file_hashes(files))


def _python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _poetry(text: str) -> Iterator[_Locked]:
    lock = tomllib.loads(text)
    listed = {_python_name(name): files for name, files in lock.get("metadata", {}).get("files", {}).items()}
    for entry in lock.get("package", ()):
        name, source = _python_name(entry["name"]), entry.get("source", {})
        if source.get("type") not in ("directory", "file"):
            files = entry.get("files", listed.get(name, ()))
            yield _Locked(
                name, entry["version"], [_origin(source.get("url", "")) or OFFICIAL], _file_hashes(files)
            )


def _pipfile(text: str) -> Iterator[_Locked]:
    lock = json.loads(text)
    sources = lock.pop("_meta", {}).get("sources", [])
    indexes = {source.get("name"): source["url"] for source in sources}
    for group in lock.values():
        for name, entry in group.items():
            index = indexes.get(entry.get("index"), sources[0]["url"] if sources else "")
            origin = _origin(entry.get("git") or entry.get("file") or index)
            hashes = [(UNNAMED, value) for value in entry.get("hashes", ())]
            yield _Locked(_python_name(name), entry.get("version", "").lstrip("="), [origin], hashes)


def _cargo(text: str) -> Iterator[_Locked]:
    lock = tomllib.loads(text)
    for entry in lock.get("package", ()):
        if source := entry.get("source"):
            name, version = entry["name"], entry["version"]
            checksum = entry.get("checksum") or lock.get("metadata", {}).get(
                f"checksum {name} {version} ({source})"
            )
            yield _Locked(
                name, version, [_origin(source)], [("sha256", checksum)] if checksum != "<none>" else []
            )


def _go(text: str) -> Iterator[_Locked]:
    for line in filter(str.strip, text.splitlines()):
        name, version, checksum = line.split()
        kind = checksum.partition(":")[0] + version.partition("/")[2]
        yield _Locked(name, version.partition("/")[0], hashes=[(kind, checksum)])


def _composer(text: str) -> Iterator[_Locked]:
    lock = json.loads(text)
    for entry in [*(lock.get("packages") or ()), *(lock.get("packages-dev") or ())]:
        version = entry["version"]
        ways = [way for key in ("source", "dist") if (way := entry.get(key)) and way.get("type") != "path"]
        hashes = [(kind, way.get(kind)) for way in ways for kind in ("reference", "shasum")]
        hashes += [("reference", commit) for way in ways for commit in _COMMIT.findall(way["url"])]
        is_branch = version.startswith("dev-") or version.endswith("-dev")
        yield _Locked(
            entry["name"], version, [_origin(way["url"]) for way in ways], [] if is_branch else hashes
        )


def _bundler(text: str) -> Iterator[_Locked]:
    section, remotes = "", list[str]()
    for line in text.splitlines():
        gem = _GEM.fullmatch(line.rstrip())
        if line[:1].strip():
            section, remotes = line.strip(), []
        elif line.startswith("  remote: "):
            remotes = [*remotes[-9:], _origin(line.split()[1])]
        elif gem and section == "CHECKSUMS":
            sums = (word.partition("=") for word in (gem[3] or "").split(","))
            yield _Locked(gem[1], gem[2], hashes=[(kind, value) for kind, _, value in sums])
        elif gem and section in ("GEM", "GIT") and not line.startswith("     "):
            yield _Locked(gem[1], gem[2], remotes)


_READERS: dict[str, Callable[[str], Iterator[_Locked]]] = {
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), _npm),
    **dict.fromkeys(("go.sum", "go.work.sum"), _go),
    **dict.fromkeys(("Gemfile.lock", "gems.locked"), _bundler),
    "yarn.lock": _yarn,
    "pnpm-lock.yaml": _pnpm,
    "uv.lock": _uv,
    "poetry.lock": _poetry,
    "Pipfile.lock": _pipfile,
    "Cargo.lock": _cargo,
    "composer.lock": _composer,
}


def is_readable_lock(path: str) -> bool:
    return path.rpartition("/")[2] in _READERS


def lock_text(tree: Tree, path: str) -> str:
    size, data = tree.git.blob(tree.blobs[path])
    if size > MAX_LOCK_BYTES:
        raise UnreadableLockError(f"It is over the limit of {MAX_LOCK_BYTES:,} bytes for a lock file.")
    if size > len(data):
        data = tree.git.run("cat-file", "blob", tree.blobs[path])
    return data.decode("utf-8-sig", "replace")


def read_pins(path: str, text: str) -> Pins:
    pins: Pins = defaultdict(Pin)
    try:
        for entry in _READERS[path.rpartition("/")[2]](text):
            pin = pins[str(entry.name), str(entry.version)]
            pin.origins.update(filter(None, entry.origins))
            for kind, value in entry.hashes:
                if value:
                    pin.hashes[kind].add(value)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, yaml.YAMLError) as error:
        raise UnreadableLockError(
            "It is not a valid lock file. Have its package manager write it again."
        ) from error
    return dict(pins)
