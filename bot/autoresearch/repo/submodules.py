"""Reads which submodules a tree has, and where they come from."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from autoresearch.repo.git import path_from
from autoresearch.repo.paths import join_path
from autoresearch.repo.tree import Tree

_SSH = re.compile(r"(?:ssh://)?[\w.-]+@([\w.-]+)[:/](.+)")


@dataclass(frozen=True)
class Submodule:
    name: str
    commit: str
    url: str


def _absolute(url: str, origin: str) -> str:
    if url.startswith(("./", "../")):
        start, separator, path = origin.rpartition(":")
        return f"{start}{separator}{join_path(path, url)}"
    # A job has a token and no SSH key, so the repository's own server is reached as the repository was.
    ssh, home = _SSH.fullmatch(url), urlsplit(origin)
    if ssh and home.scheme == "https" and ssh[1] == home.hostname:
        return f"https://{home.netloc}/{ssh[2]}"
    return url


def on_same_server(url: str, origin: str) -> bool:
    start = re.match(r"https?://[^/]+/", origin)
    return bool(start and url.startswith(start[0]))


def submodules_of(tree: Tree, origin: str) -> dict[str, Submodule]:
    """By path. Those that `git submodule update` would pass over are left out."""
    if ".gitmodules" not in tree.blobs:
        return {}
    listed = tree.git.text(
        "config", "-z", "--list", "--no-includes", "--blob", tree.blobs[".gitmodules"], ok=(0, 128)
    )
    values = dict(entry.partition("\n")[::2] for entry in listed.split("\0"))
    names = {
        path.rstrip("/"): key.removesuffix(".path") for key, path in values.items() if key.endswith(".path")
    }
    found = {}
    for entry in tree.git.run("ls-tree", "-r", "-d", "-z", "--full-tree", tree.oid).split(b"\0")[:-1]:
        about, _, raw = entry.partition(b"\t")
        _, kind, commit = about.decode().split()
        if (
            kind == "commit"
            and (key := names.get(path := path_from(raw)))
            and values.get(f"{key}.update") != "none"
        ):
            url = _absolute(values.get(f"{key}.url", ""), origin)
            found[path] = Submodule(key.removeprefix("submodule."), commit, url)
    return found
