"""Finds text in a tree with git grep, so that the repository is never parsed whole."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from autoresearch.repo.git import path_from
from autoresearch.repo.tree import Tree

_GREP = ("grep", "--no-color", "--no-column")
# git tries each pattern on each line. Past this many names, one pass over every call is quicker.
_FEW_NAMES = 40
_ANY_CALL = ("-E", "-e", r"[A-Za-z_][A-Za-z0-9_]*\(")


def _grep(tree: Tree, *args: str) -> Iterator[tuple[str, int, bytes]]:
    options = ("--no-recurse-submodules", "--full-name", "--text", "-z", "-n", "-o")
    for hit in tree.git.lines(*_GREP, *options, *args, tree.oid, "--"):
        name, *rest = hit.split(b"\0", 2)
        if len(rest) == 2 and rest[0].isdigit():
            yield path_from(name[len(tree.oid) + 1 :]), int(rest[0]), rest[1]


def lines_with(tree: Tree, text: str, *, whole_word: bool, limit: int) -> list[tuple[str, int]]:
    hits = _grep(tree, "-F", *(["-w"] if whole_word else []), "-e", text)
    return list(dict.fromkeys((path, line) for path, line, _ in islice(hits, limit)))


def files_using(tree: Tree, names: Collection[str], limit: int) -> dict[str, list[str]]:
    """For each name, up to `limit` files that mention it."""
    if not names:
        return {}
    each_name = ("-F", "-w", *(arg for name in sorted(names) for arg in ("-e", name)))
    wanted = {name.encode(): name for name in names}
    found: dict[str, list[str]] = defaultdict(list)
    for path, _, text in _grep(tree, *(each_name if len(names) <= _FEW_NAMES else _ANY_CALL)):
        name = wanted.get(text.rstrip(b"(\n"))
        if name and len(found[name]) < limit and path not in found[name]:
            found[name].append(path)
    return found


def values_in(tree: Tree, values: Collection[str], *, whole_word: bool = True) -> set[str]:
    """Those that stand in the tree. They go by standard input, which no one else can read."""
    if not values:
        return set()
    arguments = (*_GREP, "-FIhow" if whole_word else "-FIho", "--no-line-number", "-f", "-")
    found = tree.git.run(*arguments, tree.oid, "--", stdin="\n".join(values).encode(), ok=(0, 1))
    return set(found.decode(errors="replace").split("\n"))


def files_mentioning(tree: Tree, names: Collection[str]) -> set[str]:
    """Those that have any of these as a whole word."""
    if not names:
        return set()
    patterns = "\n".join(sorted(names)).encode(errors="surrogateescape")
    options = ("--no-recurse-submodules", "--full-name", "--text", "-z", "-l", "-F", "-w")
    found = tree.git.run(*_GREP, *options, "-f", "-", tree.oid, "--", stdin=patterns, ok=(0, 1))
    return {path_from(name[len(tree.oid) + 1 :]) for name in found.split(b"\0")[:-1]}
