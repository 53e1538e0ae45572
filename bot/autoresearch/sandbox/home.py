"""Furnishes the sandbox's home folder with what toolchains and package managers look for in the user's."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearch.sandbox.mirrors.formats import TOML, UNREADABLE


@dataclass(frozen=True)
class HomeContents:
    """Both are by their path in the sandbox's home folder."""

    files: dict[str, str]
    links: dict[str, Path]


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _mise_versions(env: Mapping[str, str], home: Path) -> str:
    """Its settings also hold variables, and a tool's options may hold a token."""
    folder = Path(env.get("MISE_CONFIG_DIR") or Path(env.get("XDG_CONFIG_HOME") or home / ".config", "mise"))
    with suppress(*UNREADABLE, AttributeError):
        tools = TOML.read(_text(Path(env.get("MISE_GLOBAL_CONFIG_FILE") or folder / "config.toml"))).get(
            "tools", {}
        )
        versions = {
            name: [each.get("version", "") if isinstance(each, dict) else each for each in listed]
            for name, given in tools.items()
            for listed in [given if isinstance(given, list) else [given]]
        }
        return TOML.write({"tools": versions}) if versions else ""
    return ""


def toolchain_contents(env: Mapping[str, str], home: Path) -> HomeContents:
    """Which versions the user has chosen, what Corepack has downloaded, and what `pip --user` installed."""
    corepack = Path(
        env.get("COREPACK_HOME") or Path(env.get("XDG_CACHE_HOME") or home / ".cache", "node/corepack")
    )
    files = {
        ".tool-versions": _text(home / ".tool-versions"),
        ".asdfrc": "legacy_version_file = yes\n"
        * ("legacy_version_file=yes" in _text(home / ".asdfrc").replace(" ", "")),
        ".config/mise/config.toml": _mise_versions(env, home),
        ".cache/node/corepack/lastKnownGood.json": _text(corepack / "lastKnownGood.json"),
    }
    links: dict[str, Path] = {}
    with suppress(OSError):
        # One by one, so that Corepack can still download another beside them.
        links |= {
            f".cache/node/corepack/{path.relative_to(corepack)}": path for path in corepack.glob("v1/*/*")
        }
        if str(home / ".local/bin") in os.get_exec_path(env):
            links |= {str(path.relative_to(home)): path for path in home.glob(".local/lib/python3*")}
    return HomeContents({name: text for name, text in files.items() if text}, links)


def create_home(home: Path, files: Mapping[str, str], links: Iterable[tuple[str, Path]]) -> None:
    """It is made elsewhere and moved into place, so no link that a command has left is ever followed."""
    made = Path(tempfile.mkdtemp(dir=home.parent))
    for name, text in files.items():
        (made / name).parent.mkdir(parents=True, exist_ok=True)
        (made / name).write_text(text, encoding="utf-8")
    for name, target in sorted(links):
        link = made / name
        if not (os.path.lexists(link) or any((made / above).is_symlink() for above in Path(name).parents)):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
    # Another command in the same room may have come first.
    with suppress(OSError):
        made.rename(home)
