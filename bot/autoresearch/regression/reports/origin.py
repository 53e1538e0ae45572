"""Works out which folder a report's tests ran in. In a monorepo its paths start there."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import islice

from autoresearch.ecosystems.committed_tree import CommittedTree
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.results import MAX_DEPTH

_TAG = re.compile(r"<test(?:case|suite) ([^<>]*+)")
_ATTRIBUTE = re.compile(r'(?<!\w)(name|classname|file)="([^"]{1,1000}+)"')
_SAMPLE = 200


def _paths(written: str) -> Iterator[str]:
    """As it is, or as pytest's name of a module, perhaps with classes after it."""
    if "." in written:
        yield written.replace("\\", "/")
    parts = written.split(".", MAX_DEPTH)
    yield from filter(is_test_file, (f"{'/'.join(parts[:end])}.py" for end in range(len(parts), 0, -1)))


def folder_of_run(name: str, text: str, tree: CommittedTree) -> str:
    """The one that has most of its files; then most of its tests; then the one in the report's name."""
    files, tests = Counter[str](), Counter[str]()
    for tag in islice(_TAG.finditer(text), _SAMPLE):
        given = {key: unescape(value) for key, value in _ATTRIBUTE.findall(tag[1])}
        title = given.get("name", "").rpartition(" > ")[2].partition("[")[0]
        paths = _paths(given.get("classname") or given.get("name", ""))
        path = next(filter(tree.ending_in, (given.get("file", ""), *paths)), "")
        found = tree.ending_in(path)
        for each in found:
            folder = each.removesuffix(path).rstrip("/") or "."
            files[folder] += 1
            tests[folder] += len(found) > 1 and title in tree.read(each)
    words = set(re.findall(r"[^\W_]+", name))

    def fit(folder: str) -> tuple[int, ...]:
        return (
            files[folder],
            tests[folder],
            len(words.intersection(re.findall(r"[^\W_]+", folder))),
            -len(folder),
        )

    return max(sorted(files), key=fit, default=".")
