"""Where the table comes from. A comment never leads to the file system."""

import posixpath
from pathlib import Path

from autoresearch.commands.context import CommandContext
from autoresearch.commands.evals.sheet import Sheet, find_sheet
from autoresearch.commands.result import redacted_line
from autoresearch.errors import UsageError
from autoresearch.repo.git import MAX_FILE_BYTES
from autoresearch.repo.tree import Tree
from autoresearch.text.decoding import decode_text

_ENDING = "-results.tsv"
_COLUMNS = "It needs a header with `iteration`, `metric` or `status`, and tabs, commas, semicolons or bars."


def _shown(name: str) -> str:
    return redacted_line(name, 200)


def _read(name: str, data: bytes) -> tuple[str, Sheet]:
    if len(data) >= MAX_FILE_BYTES:
        raise UsageError(f"`{_shown(name)}` has {MAX_FILE_BYTES:,} bytes or more.", "Give a part of it.")
    sheet = find_sheet(decode_text(data))
    if sheet is None:
        raise UsageError(f"There is no results table in `{_shown(name)}`.", _COLUMNS)
    return _shown(name), sheet


def _newest(folder: Path) -> Path:
    """A review's other gates have subfolders, so a run's own table is the one nearest the top."""
    for pattern in (f"*{_ENDING}", f"*/*{_ENDING}"):
        found = [path for path in folder.glob(pattern) if path.is_file()]
        if tables := [path for path in found if path.name != f"evals{_ENDING}" or path.parent == folder]:
            return max(tables, key=lambda path: (path.stat().st_mtime_ns, path))
    raise UsageError(
        f"There is no `*{_ENDING}` in {_shown(str(folder))}.",
        "Name a table, or run a command such as `loop`.",
    )


def _from_disk(source: str, root: Path) -> tuple[str, Sheet]:
    path = Path(source) if source else root / "autoresearch"
    try:
        path = _newest(path) if path.is_dir() or not source else path
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise UsageError(
            f"`{_shown(source)}` cannot be read: {error.strerror}.", "Name a results table or a run folder."
        ) from error
    return _read("/".join(path.parts[-2:]), data)


def _from_git(source: str, tree: Tree) -> tuple[str, Sheet] | None:
    path = posixpath.normpath(source.strip("`"))
    inside = [name for name in tree.blobs if name.startswith(f"{path}/") and name.endswith(_ENDING)]
    # Run folders' names hold their dates, and git keeps no others.
    path = max(inside, key=lambda name: name.removeprefix(path).partition("-")[2], default=path)
    return _read(path, tree.git.blob(tree.blobs[path]).data) if path in tree.blobs else None


def _from_comment(source: str, context: CommandContext) -> tuple[str, Sheet]:
    if source and context.target and (found := _from_git(source, context.target.head)):
        return found
    if len(source.split()) == 1:
        raise UsageError(
            f"The repository has no table at `{_shown(source)}`.",
            "Name a committed file, or paste the table.",
        )
    if sheet := find_sheet(source, pasted=True) or find_sheet(context.thread, pasted=True):
        return "the pasted table", sheet
    raise UsageError(
        "There is no results table in this thread.",
        "Paste one below the command, with its tabs or as a Markdown table, or name a committed file.",
    )


def find_table(source: str, context: CommandContext) -> tuple[str, Sheet]:
    """With a name for it."""
    if not source and (context.table or context.handoff):
        tool = context.handoff.tool if context.handoff else "last"
        if not context.table:
            raise UsageError(f"{tool} left no results table.", "Chain `evals` after a command that has one.")
        return _read(f"{tool}{_ENDING}", context.table.encode(errors="replace"))
    if context.from_comment:
        return _from_comment(source, context)
    return _from_disk(source, context.target.head.git.folder if context.target else Path())
