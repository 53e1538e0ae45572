"""Reads a folder of reports."""

import os
from pathlib import Path

from autoresearch.domain.ci_reports import MAX_REPORT_BYTES, MAX_REPORT_FILES, CiReports
from autoresearch.errors import UsageError

_MOST_ENTRIES = 10 * MAX_REPORT_FILES


def read_folder(folder: Path) -> CiReports:
    """Its XML files, at any depth. A folder that is missing has none, and links are not followed."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.", "Name the folder that holds the reports.")
    files, unread, left, seen = dict[str, bytes](), list[str](), MAX_REPORT_BYTES, 0
    walk = os.walk(folder, onerror=lambda error: unread.append(error.filename)) if folder.exists() else ()
    for parent, folders, names in walk:
        seen += len(folders) + len(names)
        unread += filter(os.path.islink, (str(Path(parent, name)) for name in folders))
        for path in (Path(parent, name) for name in names if name.endswith(".xml")):
            if (data := _content(path, left + 1)) is None:
                unread.append(str(path))
            else:
                files[path.relative_to(folder).as_posix()], left = data, max(left - len(data), -1)
        if left < 0 or len(files) > MAX_REPORT_FILES or seen > _MOST_ENTRIES:
            raise UsageError(
                f"{folder} holds over {MAX_REPORT_FILES:,} reports, {MAX_REPORT_BYTES >> 20} MiB of them "
                f"or {_MOST_ENTRIES:,} files in all.",
                "Name a folder that has only the JUnit reports.",
            )
    remedy = "is a link or cannot be read. Put a plain copy in its place."
    return CiReports(files, tuple(f"`{path}` {remedy}" for path in unread))


def _content(path: Path, limit: int) -> bytes | None:
    if path.is_symlink() or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return file.read(limit)
    except OSError:
        return None
