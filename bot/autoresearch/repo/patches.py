"""Diffs pairs of blobs.

The blobs are put in two scratch trees under numbers for names. So one git process serves any number
of files, and no path, attribute or diff setting can change or confuse what unidiff is given.
"""

import re
from collections.abc import Sequence

from unidiff.patch import PatchSet

from autoresearch.repo.diff import DiffLine, Hunk
from autoresearch.repo.git import Git, GitError

_DIFF = (
    *("-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-p", "--text", "--no-renames"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
    *("-U3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
)
_FILE_START = re.compile(rb"^diff --git a/(\d+) b/\d+$", re.MULTILINE)


def _scratch_tree(git: Git, blobs: Sequence[str]) -> str:
    entries = "".join(f"100644 blob {oid}\t{number}\n" for number, oid in enumerate(blobs) if oid)
    return git.run("mktree", stdin=entries.encode()).decode().strip()


def _hunks(patch: bytes) -> tuple[Hunk, ...]:
    start = patch.find(b"\n@@ ")
    if start < 0:
        return ()
    (file,) = PatchSet("--- a/f\n+++ b/f" + patch[start:].decode(errors="replace"))
    return tuple(
        tuple(
            DiffLine(line.line_type, line.source_line_no, line.target_line_no, line.value.removesuffix("\n"))
            for line in hunk
            if line.line_type in ("+", "-", " ")
        )
        for hunk in file
    )


def diff_blobs(git: Git, pairs: Sequence[tuple[str, str]]) -> list[tuple[Hunk, ...]]:
    """The hunks from each old blob to its new one. An empty id stands for no file."""
    if not pairs:
        return []
    old, new = (_scratch_tree(git, side) for side in zip(*pairs, strict=True))
    _, *parts = _FILE_START.split(git.run(*_DIFF, old, new))
    patches = {int(number): patch for number, patch in zip(parts[::2], parts[1::2], strict=True)}
    if len(patches) != sum(before != after for before, after in pairs):
        raise GitError("git's diff left files out.", "Check git's configuration, and try again.")
    return [_hunks(patches.get(number, b"")) for number in range(len(pairs))]
