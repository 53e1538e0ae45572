"""The questions to the model: which pages, what each says, and how to mend one."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autoresearch.commands.context import CommandContext
from autoresearch.commands.learn.arguments import LearnArguments, LearnMode
from autoresearch.commands.learn.library import Library
from autoresearch.commands.learn.references import title_of
from autoresearch.commands.learn.validation import Flaw
from autoresearch.commands.prompting import Described, prefix_with_tools
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question
from autoresearch.repo.symbols.languages import is_source
from autoresearch.review.context.knowledge.knowledge import Knowledge
from autoresearch.text.plaintext import clip, printable
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+){0,7}")
_MOST_PAGES = {LearnMode.WIKI: 12}
_USUAL_PAGES = 6
_FILES_LISTED, _FILES_OUTLINED, _NAMES_EACH = 500, 300, 12
_REQUEST_CHARACTERS, _SOURCE_CHARACTERS, _FACT_CHARACTERS = 20_000, 60_000, 6_000


class Planned(Described):
    name: str
    """The file's name, in lower case with hyphens, without a folder or `.md`."""
    purpose: str
    """What a reader will be able to do after reading it."""
    sources: tuple[str, ...]
    """The repository's files that it is about, the most important first."""


class PagePlan(Described):
    pages: tuple[Planned, ...]


class Written(Described):
    text: str
    """The whole page in Markdown, starting with a `# Title`."""


@dataclass(frozen=True)
class PageSpec:
    path: str
    purpose: str
    sources: tuple[str, ...]


def _badly_named(plan: PagePlan) -> str | None:
    named = all(_NAME.fullmatch(page.name) and len(page.name) <= 80 for page in plan.pages)
    return None if named else "a `name` must be a few words in lower case, joined by hyphens"


def _untitled(page: Written) -> str | None:
    return None if page.text.lstrip().startswith("# ") else "`text` must start with a `# Title`"


def _request(text: str) -> str:
    return clip(text, _REQUEST_CHARACTERS)


def _context(arguments: LearnArguments, library: Library, context: CommandContext) -> str:
    files = sorted(library.files, key=lambda path: (not is_source(path), path.count("/"), path))
    outlines = {path: library.target.outline(path) for path in files[:_FILES_OUTLINED] if is_source(path)}
    names = {
        path: [one.name for one in outline.definitions if one.name == one.qualified and one.name[:1] != "_"]
        for path, outline in outlines.items()
    }
    source, handoff = arguments.text("source"), context.handoff
    document = library.tree.document(source.removeprefix("./"))
    handed = handoff and (
        handoff.converged_candidate.text if handoff.converged_candidate else handoff.outcome
    )
    return _PROMPTS.render(
        "context.md.j2",
        requests={
            "The topic": _request(arguments.topic),
            "Context": _request(arguments.text("context")),
            "Material to draw on": _request(f"{source}\n{document.text}" if document else source),
            "What the last command came to": _request(handed or ""),
            "The conversation": _request(context.thread),
        },
        files={path: names.get(path, [])[:_NAMES_EACH] for path in sorted(files[:_FILES_LISTED])},
        more=len(files[_FILES_LISTED:]),
        facts=Knowledge(outlines, {}).digest(outlines, _FACT_CHARACTERS),
        pages={p: _request(title_of(text))[:100] for p, text in list(library.pages.items())[:_FILES_LISTED]},
        own=library.own,
    )


class Author:
    def __init__(self, arguments: LearnArguments, library: Library, context: CommandContext) -> None:
        self._library, self._target, self._model = library, library.target, context.model
        self._context = _context(arguments, library, context)

    def scout(self, mode: LearnMode, folder: str) -> list[PageSpec]:
        most = _MOST_PAGES.get(mode, _USUAL_PAGES)
        prefix = prefix_with_tools(_PROMPTS.render("scout.md.j2"), self._context, PagePlan, self._target)
        text = _PROMPTS.render("plan.md.j2", mode=mode, folder=folder, most=most)
        plan = self._model.ask(prefix, Question("learn/scout", text, _badly_named))
        blobs = self._library.tree.blobs
        return [
            PageSpec(
                posixpath.join(folder, f"{page.name}.md"),
                page.purpose,
                tuple(path for name in page.sources if (path := name.removeprefix("./")) in blobs),
            )
            for page in plan.pages[:most]
        ]

    def _excerpts(self, sources: Sequence[str]) -> dict[str, str]:
        room, shown = _SOURCE_CHARACTERS, {}
        for path in sources:
            if room > 0 and (document := self._library.tree.document(path)):
                shown[path] = clip("\n".join(document.masked), min(room, _SOURCE_CHARACTERS // 3))
                room -= len(shown[path])
        return shown

    def write(
        self,
        number: int,
        due: Sequence[PageSpec],
        planned: Sequence[PageSpec],
        drafts: Mapping[str, str],
        flaws: Sequence[Flaw],
    ) -> list[str | ModelError]:
        """A page that has a draft is mended. One that has none is written, or brought up to date."""

        def question(page: PageSpec) -> Question[Written]:
            earlier = self._library.own.get(page.path)
            text = _PROMPTS.render(
                "page.md.j2",
                page=page,
                others=[other for other in planned if other != page],
                sources=self._excerpts(page.sources),
                earlier=drafts.get(page.path) or (earlier.text if earlier else ""),
                flaws=[flaw for flaw in flaws if flaw.page == page.path],
            )
            return Question(f"learn/{number}/{page.path}", text, _untitled)

        prefix = prefix_with_tools(_PROMPTS.render("writer.md.j2"), self._context, Written, self._target)
        return [
            answer if isinstance(answer, ModelError) else printable(answer.text).strip() + "\n"
            for answer in self._model.ask_all(prefix, list(map(question, due)))
        ]
