"""What the model is shown of the project."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from autoresearch.ecosystems.registry import ecosystem_of, is_test_file
from autoresearch.repo.search import lines_with
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context import prompt
from autoresearch.review.context.excerpts import changed_lines, heading, numbered
from autoresearch.review.verify.proof.hypotheses import Spot
from autoresearch.review.verify.proof.runner import has_base
from autoresearch.review.verify.proof.set_up import is_set_up
from autoresearch.review.verify.proof.tripwires import can_be_judged
from autoresearch.text import globs
from autoresearch.text.plaintext import clipped
from autoresearch.text.templates import Templates
from autoresearch.workspace.workspace import Workspace

PROMPTS = Templates(__package__, "prompts")
_CHANGE_CHARACTERS = 40_000
_TOLD_CHARACTERS = 12_000
_FILES_NAMED = 100
_MARGIN, _WIDEST_MARGIN = 12, 80
_EXAMPLE_LINES = 70


def _nearest_the_root(paths: Iterable[str]) -> list[str]:
    return sorted(sorted(paths, key=lambda path: (path.count("/"), path))[:_FILES_NAMED])


def _change(target: ReviewTarget) -> tuple[list[str], str]:
    """The files that fit, with code before tests and documents, and their hunks."""
    files = [file for file in target.change.files if file.reviewable] if has_base(target) else []
    shown: dict[str, str] = {}
    room = _CHANGE_CHARACTERS
    for file in sorted(files, key=lambda file: (not can_be_judged(file.path), is_test_file(file.path))):
        if room > 0:
            shown[file.path] = clipped("\n".join([heading(file), *changed_lines(target, file)]), room)
            room -= len(shown[file.path])
    return list(shown), "\n\n".join(shown.values())


def context(workspace: Workspace, told: Mapping[str, str], scope: tuple[str, ...]) -> str:
    """`told` is what people have said, by heading."""
    target = workspace.target
    code = [path for path in target.head.blobs if can_be_judged(path)]
    sources = (p for p in code if not is_test_file(p) and (not scope or globs.matches(scope, p)))
    return PROMPTS.render(
        "project.md.j2",
        told={name: clipped(text, _TOLD_CHARACTERS) for name, text in told.items() if text},
        commands=workspace.plan.tests,
        scope=scope,
        sources=_nearest_the_root(sources),
        tests=_nearest_the_root(filter(is_test_file, code)),
        has_base=has_base(target),
        change=prompt.context(target, *_change(target)),
    )


def _lines(target: ReviewTarget, path: str, start: int, end: int) -> str:
    document = target.document(path)
    start = max(start, 1)
    lines = document.masked[start - 1 : end] if document else []
    return "\n".join(numbered(number, text) for number, text in enumerate(lines, start))


def code_around(target: ReviewTarget, spot: Spot | None) -> str:
    if spot is None:
        return ""
    around = target.outline(spot.path).enclosing(spot.line)
    start, end = (around.start, around.end) if around else (spot.line, spot.line)
    start, end = max(start, spot.line - _WIDEST_MARGIN), min(end, spot.line + _WIDEST_MARGIN)
    return _lines(target, spot.path, start - _MARGIN, end + _MARGIN)


def neighbour(target: ReviewTarget, spot: Spot | None) -> tuple[str, str]:
    """The path and the opening of the test file that is most likely to be about that code."""
    source = PurePosixPath(spot.path if spot else "")
    around = target.outline(spot.path).enclosing(spot.line) if spot else None
    name = around.qualified.partition(".")[0] if around else ""
    hits = lines_with(target.head, name, whole_word=True, limit=2_000) if name else ()
    mentions = Counter(path for path, _ in hits)

    def closeness(path: str) -> tuple[object, ...]:
        return (
            ecosystem_of(path) == ecosystem_of(str(source)),
            source.stem.strip("_") in PurePosixPath(path).stem,
            mentions[path],
            len(set(PurePosixPath(path).parents) & set(source.parents)),
        )

    tests = (p for p in target.head.blobs if can_be_judged(p) and is_test_file(p) and not is_set_up(p))
    path = max(tests, key=closeness, default="")
    return path, _lines(target, path, 1, _EXAMPLE_LINES)
