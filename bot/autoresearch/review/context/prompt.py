"""Builds the prefix that every call on one batch of files shares."""

from collections.abc import Sequence

from autoresearch.model.prompts import Prefix
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.context.guidelines import guidelines_for
from autoresearch.review.context.tools import repository_tools
from autoresearch.text.plaintext import clip
from autoresearch.text.templates import Templates

PROMPTS = Templates("autoresearch.review", "prompts")
_DESCRIPTION_CHARACTERS = 4_000
_OTHER_FILES_NAMED = 40


def _named(file: FileChange) -> str:
    return f"{file.path} (was {file.old_path})" if file.kind == "renamed" else file.path


def context(
    target: ReviewTarget,
    paths: Sequence[str],
    code: str = "",
    callers: str = "",
    related: str = "",
    facts: str = "",
) -> str:
    change = target.change
    instructions: dict[str, list[str]] = {}
    for path in paths:
        for text in target.instructions(path):
            instructions.setdefault(text, []).append(path)
    shown = set(paths)
    others = [] if change.scope else [_named(file) for file in change.files if file.path not in shown]
    return PROMPTS.render(
        "context.md.j2",
        whole_files=bool(change.scope),
        title=change.title,
        description=clip(change.description, _DESCRIPTION_CHARACTERS),
        guidelines=guidelines_for(target, paths),
        instructions=instructions,
        others=others[:_OTHER_FILES_NAMED],
        unnamed=max(len(others) - _OTHER_FILES_NAMED, 0),
        code=code,
        callers=callers,
        related=related,
        facts=facts,
    )


def prefix(target: ReviewTarget, text: str) -> Prefix[ReviewAnswer]:
    return Prefix(
        system=PROMPTS.render("system.md.j2"),
        context=text,
        answer=ReviewAnswer,
        tools=repository_tools(target),
        tools_version=f"{target.base.oid}..{target.head.oid}",
    )
