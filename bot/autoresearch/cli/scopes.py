"""Keeps a pattern that the shell expanded, as in an unquoted `--scope src/*.py`, as one scope."""

import os


def gather_scope(words: list[str]) -> list[str]:
    """Paths that directly follow a scope's path join it. As free text, they would go unexamined."""
    gathered: list[str] = []
    for word in words:
        expanded = gathered[-2:-1] == ["--scope"] and os.path.lexists(gathered[-1]) and os.path.lexists(word)
        gathered += ["--scope", word] if expanded else [word]
    return gathered
