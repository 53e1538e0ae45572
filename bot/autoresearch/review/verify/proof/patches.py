"""A fix as people read it."""

import difflib

from autoresearch.repo.tree import Tree
from autoresearch.text.redaction import redact

LONGEST_DIFF = 4_000


def diff_between(before: Tree, after: Tree) -> str:
    """Redacted. Empty if it is too long to show, since half a patch misleads."""
    lines: list[str] = []
    for path in before.changed_paths(after):
        old, new = (doc.redacted if (doc := tree.document(path)) else [] for tree in (before, after))
        origin = f"a/{path}" if path in before.blobs else "/dev/null"
        lines += difflib.unified_diff(old, new, redact(origin), redact(f"b/{path}"), lineterm="")
    text = "\n".join(lines)
    return text if len(text) <= LONGEST_DIFF else ""
