"""Matches rules against Dockerfiles, Compose files and Kubernetes manifests.

They are read as text, since a template such as Helm's is not valid YAML.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import PurePosixPath

from autoresearch.review.scanners.matches import Match, Version
from autoresearch.review.scanners.syntax.catalogue import rules_for
from autoresearch.review.scanners.weaknesses import weakness

_DOCKERFILE = re.compile(r"(?:^|\.)(?:docker|container)file(?:$|[._-])", re.IGNORECASE)
_OTHER_FILES = (".md", ".rst", ".txt", ".dockerignore", ".json", ".html", ".rb", ".rs", ".sh", ".snap")
_MANIFEST = re.compile(
    r"^(?:services|apiVersion):|\b(?:containers|\w{0,20}[sS]ecurityContext):", re.MULTILINE
)
_COMMENT = re.compile(r"(?<!\S)#[^\n]*+")
_CONTINUATION = re.compile(r"\\[ \t]*+\n\s*+")


def _is_dockerfile(path: PurePosixPath) -> bool:
    return bool(_DOCKERFILE.search(path.name)) and path.suffix not in _OTHER_FILES


def applies(name: str) -> bool:
    path = PurePosixPath(name)
    is_yaml = path.suffix in (".yml", ".yaml") and not name.startswith(".github/workflows/")
    return is_yaml or _is_dockerfile(path)


def _blank(found: re.Match[str]) -> str:
    """Keeps the offsets of what follows."""
    return " " * len(found[0])


def matches(source: str, version: Version) -> Iterator[Match]:
    path, text = PurePosixPath(version.path), version.document.text
    if not (_is_dockerfile(path) or "compose" in path.name or _MANIFEST.search(text)):
        return
    breaks = [found.end() for found in re.finditer("\n", text)]
    text = _CONTINUATION.sub(_blank, _COMMENT.sub(_blank, text))
    for rule in rules_for("containers"):
        for found in re.finditer(rule.text, text, re.MULTILINE):
            first, last = (
                bisect_right(breaks, at) + 1 for at in (found.start("code"), found.end("code") - 1)
            )
            hit = weakness(rule.weakness or rule.rule).hit(source, rule.rule, version.path, first, last)
            yield Match(hit, found["code"], version.document)
