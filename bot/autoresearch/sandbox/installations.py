"""Knows an installed toolchain by a landmark, and which parts of it a program needs.

Only the listed parts are taken: never the whole folder, which may also be a project or hold a registry's
token.
"""

import os
import re
from pathlib import Path

USUAL_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_FURTHER_PARTS = {
    "pyvenv.cfg": ("pyvenv.cfg",),
    "lib/python3*/os.py": (),
    "lib/python3*/site-packages": (),
    "lib/pypy3*/os.py": (),
    "conda-meta": ("conda-meta", "condabin", "compiler_compat", "*-conda-*", "go", "ssl/*cert.pem"),
    "libexec/*env-exec": ("shims", "versions", "version", "plugins", "*env.d"),  # pyenv and its kin
    "shims": ("shims", "versions", "version"),
    "installs/../shims": (
        "shims",
        "plugins",
        "migrations",
        "installs/.mise*",
        "installs/*/.mise*",
    ),  # asdf and mise
    "asdf.sh": ("defaults", "version.txt"),
    "layout.v*": ("layout.v*", "tools/user", "tools/shared", "tools/inventory"),  # Volta
    "include/node": (),
    "lib/node_modules": (),
    "pkg/tool": ("src", "pkg", "api", "misc", "VERSION", "go.env"),  # Go
    "toolchains/*/lib/rustlib": ("toolchains", "settings.toml", "update-hashes", "downloads", "tmp"),
    "lib/rustlib": (),
    "lib/ruby": (),
    "lib/jvm.cfg": ("conf", "jmods", "release"),
    "boot/plexus-classworlds*": ("boot", "conf/logging"),  # Maven
    "lib/gradle-launcher*": (),
    "host/fxr": ("dotnet", "host", "sdk", "sdk-manifests", "shared", "packs"),
    "Cellar": ("Cellar", "opt"),
}
# Where a version manager keeps its versions, each an installation of its own.
_VERSIONS = ("installs/*/[!.]*", "tools/image/*/*")
# All that can be told from the user's own files where the prefix is the home folder itself.
_PARTS_AT_HOME = ("lib/python3*", "lib/node_modules", "lib/ruby", "include/node", "include/python3*")
# Nix and Guix name a package by a hash, and keep nothing else in its folder.
_IN_A_STORE = re.compile(r"[0-9a-z]{32}-.+")


def real_path(path: Path) -> Path:
    """Unlike `resolve`, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def is_personal(path: Path, home: Path) -> bool:
    """Whether it is too wide ever to be shown whole."""
    holds_home = (home / ".local").is_relative_to(path) or path in (home / ".local/share", home / ".config")
    return holds_home or ".git" in path.parts or path == Path("/tmp")


def _within(prefix: Path, patterns: set[str], home: Path) -> list[Path]:
    root = real_path(prefix)
    parts = (part for pattern in sorted(patterns) for part in prefix.glob(pattern))
    return [
        p for p in parts if real_path(p).parent.is_relative_to(root) and not is_personal(real_path(p), home)
    ]


def parts_of(prefix: Path, home: Path) -> list[Path]:
    """None if it is no installation."""
    root = real_path(prefix)
    if home.is_relative_to(root):
        return _within(prefix, set(_PARTS_AT_HOME), home) if root == home else []
    if _IN_A_STORE.fullmatch(root.name) or (root.name == "node_modules" and root.parent.name != "lib"):
        return [prefix]
    kinds = [further for landmark, further in _FURTHER_PARTS.items() if any(prefix.glob(landmark))]
    if not kinds:
        return []
    parts = _within(prefix, set(USUAL_PARTS).union(*kinds), home)
    for version in (path for pattern in _VERSIONS for path in prefix.glob(pattern)):
        is_inside = real_path(version).is_relative_to(root) and real_path(version) != root
        parts += (parts_of(version, home) if real_path(version) != root else []) or [version] * is_inside
    return parts


def parts_beside(program: Path, home: Path) -> list[Path]:
    """For a program of no known kind, in a `bin` folder: the libraries that were installed with it."""
    prefix = program.parent.parent
    if program.parent.name != "bin" or is_personal(real_path(prefix), home) or (prefix / ".git").exists():
        return []
    libraries = {"lib", "lib64", "libexec", f"share/{program.name}*", "package.json", "dist"}
    parts = _within(prefix, libraries, home)
    return [program.parent, *parts] if parts else []
