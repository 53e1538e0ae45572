"""One package of a lock file, and where it comes from."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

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
COMMIT = re.compile(r"\b[0-9a-f]{40}\b")


class LockEntry(NamedTuple):
    name: str
    version: str
    origins: Iterable[str] = ()
    hashes: Iterable[tuple[str, str]] = ()


def origin_of(address: str) -> str:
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
