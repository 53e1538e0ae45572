"""Paths within a repository. They are text with forward slashes, and `.` is the root."""

import posixpath


def join_path(folder: str, *parts: str) -> str:
    """With `.` and `..` worked out."""
    return posixpath.normpath(posixpath.join(folder, *parts))


def relative_path(path: str, folder: str) -> str:
    # From a made-up root, since `relpath` would otherwise ask for the working directory.
    return posixpath.relpath(f"/{path}", f"/{folder}")


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")
