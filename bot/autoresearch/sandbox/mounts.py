"""Lays out the sandbox's file system, as arguments for bubblewrap."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autoresearch.sandbox.installations import USUAL_PARTS, real_path

_ETC = """alternatives ld.so.cache ld.so.conf ld.so.conf.d ld-musl-* passwd group nsswitch.conf hosts
    localtime timezone os-release debian_version protocols services mime.types fonts terminfo python3* perl
    php java-* maven/m2.conf maven/logging ssl/openssl.cnf crypto-policies ssl/certs ssl/cert.pem
    ca-certificates pki/ca-trust pki/java pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf"""
NAME_RESOLUTION = (Path("/etc/host.conf"), Path("/etc/gai.conf"))
_PRIVATE = (
    ".git",
    ".env",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    "credentials.toml",
    "etc/npmrc",
    "pip.conf",
)
_PRIVATE_ONE_DOWN = (".git", "etc/npmrc", "pip.conf")
_MOST_LINKS = 40
"""Linux follows no more."""


def system() -> list[Path]:
    """Not all of /usr, since container images keep their projects in /usr/src and /usr/app."""
    folders = [Path(prefix, part) for prefix in ("/", "/usr", "/usr/local") for part in USUAL_PARTS]
    folders.remove(Path("/share"))
    settings = [path for pattern in _ETC.split() for path in Path("/etc").glob(pattern)]
    folders.append(Path("/var/lib/gems"))
    return [*filter(Path.exists, folders), *Path("/usr").glob("*-linux-*"), *settings]


def _links(path: Path) -> Iterator[tuple[str, str]]:
    """The symbolic links that are passed on the way to a path."""
    for _ in range(_MOST_LINKS):
        link = next(filter(Path.is_symlink, [*reversed(path.parents), path]), None)
        if link is None:
            return
        yield str(real_path(link.parent) / link.name), str(link.readlink())
        path = link.parent / link.readlink() / path.relative_to(link)


def _private(folder: Path) -> Iterator[Path]:
    """Without `glob`, which would take most of the time that a sandbox needs to start."""
    try:
        with os.scandir(folder) as entries:
            below = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        below = []
    if folder.name == "Cellar":
        # Homebrew has a folder for each version of each package.
        below += map(str, folder.glob("*/*"))
    places = [f"{folder}/{name}" for name in _PRIVATE]
    places += [f"{child}/{name}" for name in _PRIVATE_ONE_DOWN for child in below]
    return map(Path, filter(os.path.exists, places))


def _masks(folder: Path) -> Iterator[str]:
    for path in _private(folder):
        # bubblewrap would follow a link, and what a link names is hidden unless it is shown by itself.
        if real_path(path) != path:
            continue
        if path.is_dir():
            yield from ("--tmpfs", str(path), "--remount-ro", str(path))
        else:
            yield from ("--ro-bind", "/dev/null", str(path))


@dataclass(frozen=True)
class View:
    """What it takes for a path to read the same inside as outside."""

    target: str
    links: tuple[tuple[str, str], ...]
    """Where each is, and what it says."""
    masks: tuple[str, ...]


def view(path: Path) -> View:
    target = real_path(path)
    return View(str(target), () if target == path else tuple(_links(path)), tuple(_masks(target)))


def showing(views: Sequence[View], room: Path) -> list[str]:
    """Read-only mounts, then the room, which covers any that fall within it."""
    writable = str(real_path(room))
    targets = {shown.target for shown in views}
    folders = tuple(f"{folder}/" for folder in (*targets, writable))
    arguments = []
    for target in sorted(targets):
        if not target.startswith(folders):
            arguments += ["--ro-bind-try", target, target]
    for shown in {shown.target: shown for shown in views}.values():
        if not shown.target.startswith(f"{writable}/"):
            arguments += shown.masks
    for link, text in sorted(set(_links(room)).union(*(shown.links for shown in views))):
        if not link.startswith(folders):
            arguments += ["--symlink", text, link]
    return [*arguments, "--bind", writable, writable]
