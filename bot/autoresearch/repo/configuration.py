"""Reads a tree's settings and guideline files."""

from autoresearch.errors import UsageError
from autoresearch.repo.tree import Tree, is_binary, without_guessing
from autoresearch.settings.file import SETTINGS_PATHS, parse_settings
from autoresearch.settings.schema import Settings

MAX_SETTINGS_BYTES = 2_000_000


def read_settings(tree: Tree, where: str = "") -> Settings:
    """`where` says in messages which version of the file is meant, such as "on main"."""
    present = [path for path in SETTINGS_PATHS if path in tree.blobs]
    if not present:
        return Settings()
    if len(present) > 1:
        raise UsageError(f"There are two settings files: {' and '.join(present)}.", "Keep one of them.")
    source = f"{present[0]} {where}".strip()
    size, data = tree.git.blob(tree.blobs[present[0]], MAX_SETTINGS_BYTES)
    if size > MAX_SETTINGS_BYTES:
        problem = f"{source} has {size:,} bytes, which is over the limit of {MAX_SETTINGS_BYTES:,}."
        raise UsageError(problem, "Shorten it. Long guidance belongs in a guideline file.")
    if is_binary("", data):
        raise UsageError(f"{source} is not UTF-8 text.", "Save it as UTF-8.")
    # A wrong guess at the encoding would silently change a command or a path.
    return parse_settings(without_guessing(data).replace("\r\n", "\n"), source)


def guideline_paths(tree: Tree, names: tuple[str, ...], path: str) -> list[str]:
    """The guideline files that bear on a path: those in the root, then in each folder down to it."""
    parts = path.split("/")[:-1]
    folders = ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts) + 1)]
    return [folder + name for folder in folders for name in names if folder + name in tree.blobs]
