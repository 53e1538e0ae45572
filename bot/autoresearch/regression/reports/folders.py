"""Reads a folder of reports."""

import os
from pathlib import Path

from autoresearch.domain.ci_reports import MAX_REPORT_BYTES, MAX_REPORT_FILES, CiReports
from autoresearch.errors import UsageError

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz")
_MOST_ENTRIES = 10 * MAX_REPORT_FILES


def read_folder(folder: Path) -> CiReports:
    """Its XML files, at any depth, or itself if it is one. Links are not followed."""
    if not folder.exists():
        return CiReports({}, (f"`{folder}` does not exist. Correct the path, or download the reports.",))
    files, unread, left, seen = dict[str, bytes](), list[str](), MAX_REPORT_BYTES, 0
    walk = os.walk(folder, onerror=lambda error: unread.append(error.filename))
    top, packed = folder, list[str]()
    if not folder.is_dir():
        walk, top = iter([(str(folder.parent), [], [folder.name])]), folder.parent
    for parent, folders, names in walk:
        packed += (name for name in names if name.endswith(_ARCHIVES))
        seen += len(folders) + len(names)
        unread += filter(os.path.islink, (str(Path(parent, name)) for name in folders))
        for path in (Path(parent, name) for name in names if name.endswith(".xml")):
            if (data := _content(path, left + 1)) is None:
                unread.append(str(path))
            else:
                files[path.relative_to(top).as_posix()], left = data, max(left - len(data), -1)
        if left < 0 or len(files) > MAX_REPORT_FILES or seen > _MOST_ENTRIES:
            raise UsageError(
                f"{folder} holds over {MAX_REPORT_FILES:,} reports, {MAX_REPORT_BYTES >> 20} MiB of them "
                f"or {_MOST_ENTRIES:,} files in all.",
                "Name a folder that has only the JUnit reports.",
            )
    remedy = "is a link or cannot be read. Put a plain copy in its place."
    problems = [f"`{path}` {remedy}" for path in unread]
    if packed and not files:
        problems.append(f"`{folder}` has archives, such as `{packed[0]}`. Unpack each into its own folder.")
    return CiReports(files, tuple(problems))


def _content(path: Path, limit: int) -> bytes | None:
    if path.is_symlink() or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return file.read(limit)
    except OSError:
        return None
