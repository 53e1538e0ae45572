"""What the model is shown of the project."""

from collections.abc import Iterable, Mapping

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context import prompt
from autoresearch.review.context.excerpts import changed_lines, excerpt, heading
from autoresearch.review.verify.proof.cited import CitedCode
from autoresearch.review.verify.proof.tripwires import can_be_judged
from autoresearch.text import globs
from autoresearch.text.plaintext import clip
from autoresearch.text.templates import Templates
from autoresearch.workspace.workspace import Workspace

PROMPTS = Templates(__package__, "prompts")
_CHANGE_CHARACTERS = 40_000
_TOLD_CHARACTERS = 12_000
_FILES_NAMED = 100
_MARGIN, _WIDEST_MARGIN = 12, 80


def _nearest_the_root(paths: Iterable[str]) -> list[str]:
    return sorted(sorted(paths, key=lambda path: (path.count("/"), path))[:_FILES_NAMED])


def _change(target: ReviewTarget) -> tuple[list[str], str]:
    """The files that fit, with code before tests and documents, and their hunks."""
    files = [file for file in target.change.files if file.reviewable] if target.change.is_diff else []
    shown: dict[str, str] = {}
    room = _CHANGE_CHARACTERS
    for file in sorted(files, key=lambda file: (not can_be_judged(file.path), is_test_file(file.path))):
        if room > 0:
            shown[file.path] = clip("\n".join([heading(file), *changed_lines(target, file)]), room)
            room -= len(shown[file.path])
    return list(shown), "\n\n".join(shown.values())


def change_shown(target: ReviewTarget) -> str:
    return prompt.context(target, *_change(target))


def context(workspace: Workspace, told: Mapping[str, str], scope: tuple[str, ...]) -> str:
    """`told` is what people have said, by heading."""
    target = workspace.target
    code = [path for path in target.head.blobs if can_be_judged(path)]
    sources = (p for p in code if not is_test_file(p) and (not scope or globs.matches(scope, p)))
    return PROMPTS.render(
        "project.md.j2",
        told={name: clip(text, _TOLD_CHARACTERS) for name, text in told.items() if text},
        commands=workspace.head_plan.tests,
        scope=scope,
        sources=_nearest_the_root(sources),
        tests=_nearest_the_root(filter(is_test_file, code)),
        has_base=target.change.is_diff,
        change=change_shown(target),
    )


def code_around(target: ReviewTarget, cited: CitedCode | None) -> str:
    if cited is None:
        return ""
    around = target.outline(cited.path, cited.side).enclosing(cited.line)
    start, end = (around.start, max(around.end, cited.end_line)) if around else (cited.line, cited.end_line)
    start, end = max(start, cited.line - _WIDEST_MARGIN), min(end, cited.line + _WIDEST_MARGIN)
    return excerpt(target, cited.path, start - _MARGIN, end + _MARGIN, cited.side)
