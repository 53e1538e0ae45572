"""Lets through the settings that name a mirror, and notes what `setup` will need in order to reach it."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from autoresearch.sandbox.mirrors.addresses import expand, without_credentials
from autoresearch.sandbox.mirrors.local import holds_no_key
from autoresearch.text.masking import mask_secrets

Rule = Callable[[str], str]
"""What may be passed on of one value. Empty if nothing may."""
Shape = Rule | Mapping[str, "Shape"] | tuple["Shape", ...]
"""Which parts of some settings to keep: a rule, or shapes by a pattern for their keys, or a choice."""

_CREDENTIAL_KEY = re.compile(r"auth(?!enticate)|token|password|client-cert|keyring", re.IGNORECASE)
# A comma may also stand in a password.
_NEXT_PROXY = re.compile(r"([,|](?=\w+://|(?:direct|off)\b|[\w.-]+(?:[/,|]|$)))")


class MirrorFilter:
    def __init__(self, env: Mapping[str, str], home: Path) -> None:
        self.env, self.home = env, home
        self.folder = home
        """That of the file which is being read."""
        self.servers: list[str] = []
        self.certificate_files: list[Path] = []
        self.folders: list[tuple[Path, bool]] = []
        """The mirrors on this machine, each with whether it is flat."""
        self.withheld: list[str] = []
        """The hosts for which the user has a credential."""

    def _path(self, text: str) -> Path:
        return self.home / text[2:] if text.startswith("~/") else self.folder / text

    def plain(self, text: str) -> str:
        """A name, a switch or a list of hosts."""
        return text if "@" not in text and mask_secrets(text) == text else ""

    def address(self, text: str, *, flat: bool = False) -> str:
        text = expand(text.strip(), self.env)
        if text.startswith("file:"):
            self.folders.append((Path(unquote(urlsplit(text).path)), flat))
            return re.sub(r"^file://[^/]*@", "file://", text.partition("?")[0])
        if text.startswith(("/", "~/", "./", "../")):
            return self.directory(text, flat=flat)
        bare, host = without_credentials(text)
        if host and bare != text:
            self.withheld.append(host)
        if ":" in bare:
            self.servers.append(re.sub(r"^[\w-]+=|^\w+\+(?=http)", "", bare))
        return bare

    def directory(self, text: str, *, flat: bool = False) -> str:
        self.folders.append((path := self._path(text), flat))
        return str(path)

    def addresses(self, text: str) -> str:
        return " ".join(filter(None, map(self.address, text.split())))

    def links(self, text: str) -> str:
        return " ".join(filter(None, (self.address(word, flat=True) for word in text.split())))

    def go_proxies(self, text: str) -> str:
        words = [*_NEXT_PROXY.split(text.strip()), ""]
        kept = ((self.address(word), after) for word, after in zip(words[::2], words[1::2], strict=True))
        return "".join(word + after for word, after in kept if word).rstrip(",|")

    def go_checksums(self, text: str) -> str:
        """A database's name with its public key, and then perhaps its address."""
        name, _, address = text.strip().partition(" ")
        return "" if "@" in name else f"{name} {self.address(address) if address else ''}".strip()

    def certificates(self, text: str) -> str:
        """Unless a private key is kept with them."""
        path = self._path(expand(text, self.env))
        if not (text and holds_no_key(path)):
            return ""
        self.certificate_files.append(path)
        return str(path)

    def keep(self, data: Any, shape: Shape) -> Any:
        """None if nothing is left of it."""
        known = len(self.servers)
        if isinstance(data, list):
            return [kept for item in data if (kept := self.keep(item, shape)) is not None] or None
        if isinstance(shape, tuple):
            return next((kept for each in shape if (kept := self.keep(data, each)) is not None), None)
        if callable(shape):
            if isinstance(data, str):
                return shape(data) or None
            return data if isinstance(data, int) else None
        if not isinstance(data, dict):
            return None
        table = {
            key: kept
            for key, value in data.items()
            for pattern, inner in shape.items()
            if re.fullmatch(pattern, str(key)) and (kept := self.keep(value, inner)) is not None
        }
        if table.get("blocked") == ["true"]:
            # Maven's own settings bar plain HTTP with a mirror at 0.0.0.0, which must open no port.
            del self.servers[known:]
        for key in (str(key) for key in data if key not in table and _CREDENTIAL_KEY.search(str(key))):
            # npm names the host in the key. Elsewhere a credential stands beside its address.
            beside = [key[2:].partition("/")[0]] if key.startswith("//") else self.servers[known:]
            self.withheld += (without_credentials(address)[1] for address in beside)
        return table or None
