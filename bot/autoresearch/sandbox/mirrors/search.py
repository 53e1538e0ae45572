"""Finds the mirrors that a user has named, and tells when one is why `setup` failed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from autoresearch.sandbox.mirrors.addresses import without_credentials
from autoresearch.sandbox.mirrors.filter import MirrorFilter
from autoresearch.sandbox.mirrors.formats import UNREADABLE, Table
from autoresearch.sandbox.mirrors.local import package_files
from autoresearch.sandbox.mirrors.managers import settings_files, variables

_REFUSED = re.compile(
    r"\bE40[137]\b|_40[137]\b|\b40[137]\W{1,3}(?:Unauthorized|Forbidden|Client Error|Proxy Auth)"
    r"|(?:HTTP|status|code|error|got| -)\W{1,3}40[137]\b|^User for \S+:|\bUnauthorized\b"
    r"|authentication (?:is )?required|Invalid authentication|no token found for"
    r"|require a credential-provider",
    re.IGNORECASE | re.MULTILINE,
)
# Many registries hide a private package from a stranger, and pip does not pass a refusal on.
_NOT_FOUND = re.compile(
    r"No matching distribution|not found in the (?:package )?registry|E404|_404\b|\b404\b|: Not found"
    r"|Could not (?:find|resolve) (?:gem|artifact|dependencies)|no matching package|t find package",
    re.IGNORECASE,
)
_NEVER = "which the sandbox is never given"


@dataclass(frozen=True)
class Mirrors:
    env: Mapping[str, str]
    files: Mapping[str, str]
    """Settings for the sandbox's home folder, by their path in it."""
    servers: tuple[str, ...]
    certificates: tuple[Path, ...]
    folders: tuple[tuple[Path, bool], ...]
    """The mirrors on this machine, each with whether it is flat."""
    withheld: tuple[str, ...]
    """The hosts for which the user has a credential."""

    def readable(self, home: Path) -> list[Path]:
        """What `setup` must be shown."""
        packages = (package_files(folder, home, flat=flat) for folder, flat in self.folders)
        return [*self.certificates, *chain.from_iterable(packages)]

    def cause_of(self, output: str) -> str:
        """Completes "`setup` exited with status 1", if a missing credential is the cause or may be."""
        hosts = dict.fromkeys([*self.withheld, *(without_credentials(url)[1] for url in self.servers)])
        named = [host for host in hosts if host and host in output]
        if _REFUSED.search(output):
            which = " or ".join(f"`{host}`" for host in (named or self.withheld)[:3])
            mirror = f"the mirror at {which}" if which else "a server"
            return f"because {mirror} wants a credential, {_NEVER}"
        if self.withheld and _NOT_FOUND.search(output):
            host = next((host for host in named if host in self.withheld), self.withheld[0])
            return f"perhaps because the mirror at `{host}` wants a credential, {_NEVER}"
        return ""


def _merged(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}
    return [*later, *earlier] if isinstance(earlier, list) and isinstance(later, list) else later


def _maven_proxies(settings: Table) -> list[str]:
    """Maven alone gives a host and its port apart."""
    proxies = (proxy for group in settings.get("proxies", ()) for proxy in group["proxy"] if "host" in proxy)
    return [f"{proxy['host'][0]}:{proxy.get('port', ['8080'])[0]}" for proxy in proxies]


def find_mirrors(env: Mapping[str, str], home: Path) -> Mirrors:
    """A file that cannot be read names nothing, as its own package manager could not use it either."""
    mirror_filter, files = MirrorFilter(env, home), {}
    shape = variables(mirror_filter)
    # One at a time, since a token among them need not be for any mirror.
    kept = {name: mirror_filter.keep({name: value}, shape) for name, value in env.items()}
    for file in settings_files(mirror_filter):
        settings: Table = {}
        for source in dict.fromkeys(file.sources):
            mirror_filter.folder = source.absolute().parent
            with suppress(*UNREADABLE):
                data = file.format.read(source.read_text(encoding="utf-8-sig", errors="replace"))
                settings = _merged(settings, mirror_filter.keep(data, file.shape) or {})
        if settings and isinstance(settings, dict):
            files[file.name] = file.format.write(settings)
            mirror_filter.servers += _maven_proxies(settings)
    return Mirrors(
        env={name: table[name] for name, table in kept.items() if table},
        files=files,
        servers=tuple(dict.fromkeys(mirror_filter.servers)),
        certificates=tuple(dict.fromkeys(mirror_filter.certificate_files)),
        folders=tuple(dict.fromkeys(mirror_filter.folders)),
        withheld=tuple(dict.fromkeys(filter(None, mirror_filter.withheld))),
    )
