"""The prefix that all calls of an exploration share: the request, and a first look at the repository."""

from collections.abc import Mapping
from dataclasses import dataclass

from autoresearch.commands.context import CommandContext
from autoresearch.commands.prompting import (
    PROMPTS,
    clip_for_prompt,
    file_diff,
    file_names,
    join_within,
    listing,
)
from autoresearch.commands.saturation.arguments import SaturationArguments
from autoresearch.errors import UsageError
from autoresearch.model.prompts import A, Prefix
from autoresearch.repo.exclusions import Exclusions
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.tools import repository_tools
from autoresearch.text import globs

_CODE_CHARACTERS = 48_000
_DIFF_CHARACTERS = 24_000
_MOST_FILES, _MOST_LINES = 40, 400


@dataclass(frozen=True)
class ExplorationPrompt:
    target: ReviewTarget | None
    text: str
    code: str
    """The files that are shown, with their lines numbered."""

    def prefix(self, role: str, answer: type[A], web_searches: int = 0) -> Prefix[A]:
        system = PROMPTS.render("exploring.md.j2", role=role.strip(), tools=self.target is not None)
        tools, version = (repository_tools(self.target), self.target.head.oid) if self.target else ((), "")
        return Prefix(system, self.text, answer, tools, version, web_searches)


def _in_scope(target: ReviewTarget, scope: tuple[str, ...]) -> list[str]:
    paths = [path for path in target.head.blobs if not scope or globs.matches(scope, path)]
    if not paths:
        raise UsageError("No file matches the scope.", "Write it from the repository's root, as in `src/**`.")
    return sorted(paths, key=lambda path: (path.count("/"), path))


def _code(target: ReviewTarget, paths: list[str]) -> str:
    exclusions = Exclusions(target.rules, target.settings.paths, paths)
    wanted = (path for path in paths if not exclusions.reason(path))
    return join_within(_CODE_CHARACTERS, (listing(target.head, path, 1, _MOST_LINES) for path in wanted))


def build_prompt(
    arguments: SaturationArguments, context: CommandContext, more: Mapping[str, str]
) -> ExplorationPrompt:
    """`more` is further text of others', by heading. The caller bounds its length."""
    target = context.target if context.target and context.target.head.blobs else None
    given = {
        f"The {arguments.free_text}": clip_for_prompt(arguments.task),
        "More context": clip_for_prompt(arguments.text("context")),
        "What people have said about it": context.thread,
        **more,
    }
    code = ""
    if target:
        paths = _in_scope(target, arguments.scope)
        first = paths if arguments.scope else [path for path in paths if path.lower().startswith("readme")]
        code = _code(target, first[:_MOST_FILES])
        diffs = (file_diff(target, file) for file in target.change.files[:_MOST_FILES])
        given["The change under discussion"] = join_within(_DIFF_CHARACTERS, diffs)
        given["The files in scope" if arguments.scope else "The repository's files"] = file_names(paths)
    texts = {title: text for title, text in given.items() if text.strip()}
    return ExplorationPrompt(target, PROMPTS.render("request.md.j2", texts=texts, code=code), code)
