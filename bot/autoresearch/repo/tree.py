"""The files of one commit, read from objects and never from the work tree."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autoresearch.repo.git import Git, path_from
from autoresearch.repo.left_out import LeftOut
from autoresearch.repo.notebooks import is_notebook, without_outputs
from autoresearch.repo.paths import join_path
from autoresearch.repo.symbols.languages import is_source
from autoresearch.text.decoding import decode_source, is_utf_16
from autoresearch.text.masking import mask_secrets
from autoresearch.text.redaction import redact

REGULAR_MODES = ("100644", "100755")


_RUNS_AS_TEXT = re.compile(r"(?:\.(?:php|sh|bash|zsh|ps1|bat|pl|lua|sql|html?|ya?ml)|Makefile|Dockerfile)$")
MAX_DOCUMENT_BYTES = 20_000_000
# A control character before any comment or string has begun, as in a video segment named `.ts`.
_NO_PROGRAM = re.compile(rb"""[^/#"'`<\n]{0,16}?[\0-\x08\x0e-\x1a]""")


def is_binary(path: str, data: bytes) -> bool:
    """Code counts as text even with a NUL in it, or one NUL would hide any change."""
    if is_utf_16(data):
        head = data[:8000].decode("utf-16", "replace")
    elif (
        b"\0" not in data[:8000]
        or _RUNS_AS_TEXT.search(path)
        or data.startswith(b"#!")
        or (is_source(path) and not _NO_PROGRAM.match(data))
    ):
        return False
    else:
        head = data[:8000].decode(errors="replace")
    return head.count("\0") + head.count("\ufffd") > len(head) // 20


def _split(text: str) -> list[str]:
    # Not splitlines(): git, and so every line number, knows only "\n".
    return text.removesuffix("\n").split("\n") if text else []


@dataclass(frozen=True)
class Document:
    """A file's text in three forms with the same line numbers."""

    text: str

    @classmethod
    def of(cls, data: bytes) -> "Document":
        return cls(decode_source(data).replace("\r\n", "\n"))

    @cached_property
    def lines(self) -> list[str]:
        return _split(self.text)

    @cached_property
    def masked(self) -> list[str]:
        """What a model may see."""
        return _split(mask_secrets(self.text))

    @cached_property
    def redacted(self) -> list[str]:
        """What we may write."""
        return _split(redact(self.text))


class Tree:
    def __init__(self, git: Git, oid: str, left_out: LeftOut | None = None) -> None:
        self.git = git
        self.oid = oid
        self.left_out = left_out or LeftOut(git)
        """For a tree that stems from the user's work tree."""
        self.document = lru_cache(maxsize=64)(self._document)

    def at(self, oid: str) -> "Tree":
        """A tree or commit that was made from this one, with the same files left out."""
        return Tree(self.git, self.git.made_from.get(oid, oid), self.left_out)

    @cached_property
    def runnable(self) -> str:
        """The id of the tree to check out, which has the files that are left out too."""
        return self.left_out.added_to(self.oid)

    @cached_property
    def _entries(self) -> list[tuple[str, str, str]]:
        """Each path with its mode and its object."""
        listed = self.git.run("ls-tree", "-r", "-z", "--full-tree", self.oid).split(b"\0")[:-1]
        parts = (entry.partition(b"\t") for entry in listed)
        return [(path_from(path), about[:6].decode(), about.split()[2].decode()) for about, _, path in parts]

    @cached_property
    def blobs(self) -> dict[str, str]:
        """The regular files. Links are left out, so nothing is ever read through one."""
        return {path: oid for path, mode, oid in self._entries if mode in REGULAR_MODES}

    @cached_property
    def links(self) -> dict[str, str]:
        """Where each symbolic link leads, from the root."""
        links = ((path, self.git.blob(oid, 4096)[1]) for path, mode, oid in self._entries if mode == "120000")
        return {p: join_path(posixpath.dirname(p), path_from(to)) for p, to in links}

    def differences(self, other: "Tree") -> set[str]:
        """As `changed_paths`, with links, submodules and changes of mode."""
        return {path for path, _, _ in set(self._entries) ^ set(other._entries)}

    def index_entries(self, paths: Collection[str]) -> bytes:
        """For `with_entries`: makes another tree as this one is at those paths, whatever they hold."""
        removals = "".join(f"0 {'0' * len(self.oid)}\t{path}\0" for path in paths)
        held = "".join(f"{mode} {oid}\t{path}\0" for path, mode, oid in self._entries if path in paths)
        return (removals + held).encode()

    def changed_paths(self, other: "Tree") -> list[str]:
        return sorted({path for path, _ in self.blobs.items() ^ other.blobs.items()})

    def text(self, path: str) -> str:
        """Empty if there is no text file at that path."""
        return document.text if (document := self.document(path)) else ""

    def _document(self, path: str) -> Document | None:
        """None for a file that is missing, binary or too large."""
        if path not in self.blobs:
            return None
        size, data = self.git.blob(self.blobs[path], MAX_DOCUMENT_BYTES)
        if size > MAX_DOCUMENT_BYTES or is_binary(path, data):
            return None
        document = Document.of(data)
        return Document(without_outputs(document.text)) if is_notebook(path) else document
