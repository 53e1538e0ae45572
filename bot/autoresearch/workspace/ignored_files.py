"""Explains a failure that comes of a file which git ignores, such as data or a generated module."""

import os
import re
import shlex
from pathlib import Path

from autoresearch.ecosystems.missing_imports import missing_imports
from autoresearch.repo.git import Git
from autoresearch.text.plaintext import one_line
from autoresearch.workspace.checkout import Checkout

_MISSING = re.compile(
    r"no such file|not ?found|ENOENT|(?:not|n't) (?:exist|find|open|access|stat|read)|unable to open",
    re.IGNORECASE,
)
_NAME = re.compile(r"""'([^']+)'|"([^"]+)"|([\w./@+-]*\w)""")
_LAST_LINES, _LONGEST_LINE, _MOST_PATHS = 120, 1000, 20


def _paths_in(output: str, root: Path) -> list[Path]:
    """From the root: those that it says are missing, and that the work tree has."""
    names = (
        "".join(found)
        for line in output.split("\n")
        if _MISSING.search(line)
        for found in _NAME.findall(line)
    )
    paths = dict.fromkeys(Path(os.path.normpath(root / name)) for name in names)
    return [path.relative_to(root) for path in paths if root in path.parents and os.path.lexists(path)]


def _ignored_part(git: Git, path: Path) -> Path | None:
    """The outermost."""
    for part in (*list(reversed(path.parents))[1:], path):
        if git.run("check-ignore", "-z", "--stdin", stdin=b"./%s\0" % bytes(part), ok=(0, 1, 128)):
            return part
    return None


def ignored_and_missing(checkout: Checkout, output: str) -> str:
    """Sentences that name the file and the remedy. Empty if the command did not miss such a file."""
    git = checkout.files.git
    output = "\n".join(line[:_LONGEST_LINE] for line in output.split("\n")[-_LAST_LINES:])
    imported = [Path(path) for each in missing_imports(output, checkout.files.blobs) for path in each.paths]
    paths = [*_paths_in(output, git.folder), *(path for path in imported if ".." not in path.parts)]
    # What the user has is the better guess at a module's suffix.
    for path in sorted(paths, key=lambda path: not os.path.lexists(git.folder / path))[:_MOST_PATHS]:
        if os.path.lexists(checkout.tree / path) or not (part := _ignored_part(git, path)):
            continue
        remedy = "Have `regression.setup` make it, as by building or installing the project."
        if os.path.lexists(git.folder / path):
            flag = shlex.join(["--mount", os.path.relpath(git.folder / part)])
            remedy = f"Add `{flag}` to expose it read-only, or have `regression.setup` make it."
        return one_line(f"Git ignores `{path}`, so the run's checkout does not have it. {remedy}")
    return ""
