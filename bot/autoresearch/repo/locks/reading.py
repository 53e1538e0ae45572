"""Reads a lock file with the reader for its name."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import yaml

from autoresearch.repo.locks.entries import LockEntry
from autoresearch.repo.locks.javascript import read_npm, read_pnpm, read_yarn
from autoresearch.repo.locks.other_languages import read_bundler, read_cargo, read_composer, read_go
from autoresearch.repo.locks.python import read_pipfile, read_poetry, read_uv
from autoresearch.repo.tree import Tree
from autoresearch.text.decoding import decode_unicode

MAX_LOCK_BYTES = 50_000_000


class UnreadableLockError(Exception):
    """Its text is a sentence on why."""


@dataclass
class Pin:
    origins: set[str] = field(default_factory=set)
    """Empty where the file leaves it to the package manager's settings."""
    hashes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By kind, such as an algorithm or a file's name. Only hashes of one kind can be compared."""


Pins = dict[tuple[str, str], Pin]
"""By name and version."""


_READERS: dict[str, Callable[[str], Iterator[LockEntry]]] = {
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), read_npm),
    **dict.fromkeys(("go.sum", "go.work.sum"), read_go),
    **dict.fromkeys(("Gemfile.lock", "gems.locked"), read_bundler),
    "yarn.lock": read_yarn,
    "pnpm-lock.yaml": read_pnpm,
    "uv.lock": read_uv,
    "poetry.lock": read_poetry,
    "Pipfile.lock": read_pipfile,
    "Cargo.lock": read_cargo,
    "composer.lock": read_composer,
}


def is_readable_lock(path: str) -> bool:
    return path.rpartition("/")[2] in _READERS


def lock_text(tree: Tree, path: str) -> str:
    size, data = tree.git.blob(tree.blobs[path])
    if size > MAX_LOCK_BYTES:
        raise UnreadableLockError(f"It is over the limit of {MAX_LOCK_BYTES:,} bytes for a lock file.")
    if size > len(data):
        data = tree.git.run("cat-file", "blob", tree.blobs[path])
    return decode_unicode(data)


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
