"""Which files need no review. Every rule comes from the base, so a change cannot hide its own code."""

import re
from collections.abc import Collection

from autoresearch.repo.git import path_from
from autoresearch.repo.index import scratch_index
from autoresearch.repo.tree import Tree
from autoresearch.settings.schema import PathSettings
from autoresearch.text import globs

LOCK_FILES = (
    *("*.lock", "*.lockb", "*.lockfile", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml"),
    *(
        "go.sum",
        "go.work.sum",
        "packages.lock.json",
        "Package.resolved",
        ".terraform.lock.hcl",
        "pylock.toml",
    ),
)
_BUILT_IN = {
    "lock file": LOCK_FILES,
    "vendored": ("vendor/", "node_modules/", "third_party/", "bower_components/", "**/.yarn/releases/"),
    "generated": (
        *("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.snap", "*.pb.go", "*.pb.cc", "*.pb.h"),
        *("*_pb2.py", "*_pb2.pyi", "*_pb2_grpc.py", "*.designer.cs", "*.Designer.cs"),
    ),
}
_ATTRIBUTES = {"linguist-vendored": "vendored", "linguist-generated": "generated"}
_GENERATED_HEADER = re.compile(
    rb"^[^\w\n\"']{1,8}(?:Code generated .{0,200}DO NOT EDIT|@generated\b)", re.MULTILINE
)


def _attributes(base: Tree, paths: Collection[str]) -> dict[tuple[str, str], bool]:
    """What the base's .gitattributes files say, by path and reason."""
    if not any(path.endswith(".gitattributes") for path in base.blobs):
        return {}
    with scratch_index(base.git) as run:
        run("read-tree", base.oid)
        names = b"".join(path.encode() + b"\0" for path in paths)
        said = run("check-attr", "--cached", "-z", "--stdin", *_ATTRIBUTES, stdin=names)
    fields = [path_from(field) for field in said.split(b"\0")[:-1]]
    return {
        (path, _ATTRIBUTES[name]): value not in ("unset", "false")
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        if value != "unspecified"
    }


class Exclusions:
    def __init__(self, base: Tree, settings: PathSettings, paths: Collection[str]) -> None:
        self._base = base
        self._settings = settings
        self._attributes = _attributes(base, paths)

    def reason(self, path: str) -> str:
        """Why this path is left out, or nothing."""
        if self._settings.include and not globs.matches(self._settings.include, path):
            return "outside paths.include"
        if (ignored := globs.decide(self._settings.ignore, path)) is not None:
            return "in paths.ignore" if ignored else ""
        for reason, patterns in _BUILT_IN.items():
            if self._attributes.get((path, reason), globs.matches(patterns, path)):
                return reason
        if self._attributes.get((path, "generated"), True) and self._has_generated_header(path):
            return "generated"
        return ""

    def _has_generated_header(self, path: str) -> bool:
        oid = self._base.blobs.get(path)
        return oid is not None and bool(_GENERATED_HEADER.search(self._base.git.blob(oid).data[:1000]))
