"""The existing test that the model is shown, to follow in its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import PurePosixPath

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.excerpts import excerpt
from autoresearch.review.verify.proof.cited import CitedCode
from autoresearch.review.verify.proof.tripwires import can_be_judged
from autoresearch.workspace.file_runs import FileRunner
from autoresearch.workspace.nearby import definitions_at, nearby_tests

_OPENING_LINES, _TEST_LINES, _FIXTURE_LINES = 60, 45, 25
_LEAD_IN = 4
_MOST_FIXTURES = 4
# Where pytest finds fixtures that a test does not import.
_SHARED_FIXTURES = "conftest.py"


@dataclass(frozen=True)
class Example:
    path: str
    text: str
    """Its imports, and the part that is nearest to the cited code."""
    works: bool
    """Whether it was run here, and did not fail."""
    fixtures: tuple[tuple[str, str], ...]
    """The path and the code of those that it uses without importing them."""


def _nearest_line(target: ReviewTarget, path: str, names: set[str]) -> int:
    """Of a test that the change adds, or else of one that uses those names."""
    file = None if target.change.scope else target.change.by_path.get(path)
    added = (line.new for line in file.lines("+") if line.new) if file else ()
    lines = enumerate(target.head.text(path).split("\n"), 1)
    using = (number for number, text in lines if not names.isdisjoint(re.findall(r"\w+", text)))
    return next((number for number in chain(added, using) if number > _OPENING_LINES), 0)


def _fixtures(target: ReviewTarget, path: str, shown: str) -> Iterator[tuple[str, str]]:
    words = set(re.findall(r"\w+", shown))
    for shared in (str(folder / _SHARED_FIXTURES) for folder in PurePosixPath(path).parents):
        for each in target.outline(shared).definitions if path.endswith(".py") else ():
            if each.kind == "function" and each.qualified in words:
                yield shared, excerpt(target, shared, each.start, min(each.end, each.start + _FIXTURE_LINES))


def find_example(target: ReviewTarget, files: FileRunner, cited: CitedCode | None) -> Example | None:
    """The nearest test file that works here. Trying it sets the project up, and shows how to run a file."""
    changed = [path for path in target.change.by_path if can_be_judged(path) and not is_test_file(path)]
    sources = [cited.path] if cited else changed[:1]
    names = definitions_at(target, cited.path, [cited.line]) if cited else set()
    nearest = [path for path in nearby_tests(target, sources, names) if can_be_judged(path)]
    working = files.find_example(nearest, next(iter(sources), ""))
    if not (path := working or next(iter(nearest), "")):
        return None
    text = excerpt(target, path, 1, _OPENING_LINES)
    if line := _nearest_line(target, path, names):
        around = target.outline(path).enclosing(line)
        start = max(
            around.start if around and line - around.start < _TEST_LINES else line - _LEAD_IN,
            _OPENING_LINES + 1,
        )
        text += f"\n...\n{excerpt(target, path, start, start + _TEST_LINES)}"
    return Example(path, text, bool(working), tuple(islice(_fixtures(target, path, text), _MOST_FIXTURES)))
