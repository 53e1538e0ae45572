"""Chooses the mode and the pages, and has them written or checked."""

from collections.abc import Sequence

from autoresearch.commands.context import CommandContext
from autoresearch.commands.learn.arguments import LearnArguments, LearnMode
from autoresearch.commands.learn.author import Author, PageSpec
from autoresearch.commands.learn.drafting import Drafting, DraftRound
from autoresearch.commands.learn.library import Library
from autoresearch.commands.learn.publishing import INDEX, WIKI, index_page, propose
from autoresearch.commands.learn.report import LearnRecord, build_result
from autoresearch.commands.result import CommandResult
from autoresearch.errors import UsageError
from autoresearch.model.errors import ModelError
from autoresearch.progress import say
from autoresearch.text.plaintext import count

_SUMMARY = PageSpec(
    "summary.md",
    "A short summary: what the code does, its main parts, how they fit, and where to start reading.",
    (),
)


def _require(found: object, what: str, library: Library) -> None:
    if not found:
        where = f"matches {', '.join(library.scope)}" if library.scope else "was found"
        raise UsageError(f"No {what} {where}.", "Give a scope from the repository's root, such as 'src/**'.")


def _check(library: Library) -> LearnRecord:
    pages = {path: text for path, text in library.pages.items() if library.in_scope(path)}
    _require(pages, "Markdown page", library)
    own = [page for path, page in library.own.items() if path in pages]
    # Our marker is HTML. Blank lines in its place keep the line numbers.
    pages |= {page.path: f"\n\n{page.text}" for page in own}
    flaws = library.validator.flaws(pages, library.own)
    notes = [
        f"The code behind `{page.path}` has changed. `--mode update` rewrites it."
        for page in own
        if page.is_behind(library.tree.blobs)
    ]
    done = DraftRound(len(flaws), "checked", f"Checked {count(len(pages), 'page')}")
    return LearnRecord(LearnMode.CHECK, flaws=flaws, rounds=[done], notes=notes, checked=len(pages))


def _stale(mode: LearnMode, library: Library) -> list[PageSpec]:
    return [
        PageSpec(page.path, "Keep this page true.", tuple(p for p in page.sources if p in library.tree.blobs))
        for page in (() if mode is LearnMode.INIT else library.stale)
        if page.path != INDEX and (mode is LearnMode.UPDATE or page.path.startswith(f"{WIKI}/"))
    ]


def _permitted(
    mode: LearnMode, library: Library, wanted: Sequence[PageSpec]
) -> tuple[list[PageSpec], list[str]]:
    """With a note on each page that is left alone."""
    pages = {page.path: page for page in wanted if page.path != INDEX}
    edited = [] if mode is LearnMode.INIT else library.edited
    objections = {
        path: "it exists" if mode is LearnMode.INIT and path in library.own else library.objection(path)
        for path in (*pages, *edited)
    }
    notes = [f"Left `{path}` alone: {why}." for path, why in objections.items() if why]
    return [page for path, page in pages.items() if not objections[path]], notes


def _write(
    mode: LearnMode, arguments: LearnArguments, library: Library, context: CommandContext
) -> LearnRecord:
    _require(library.files, "file", library)
    author = Author(arguments, library, context)
    notes: list[str] = []
    if mode is LearnMode.SUMMARIZE:
        specs = [_SUMMARY]
    else:
        wanted = _stale(mode, library)
        asked = arguments.topic or arguments.text("context") or arguments.text("source")
        if mode is not LearnMode.UPDATE or asked or context.handoff:
            say(f"Scouting {count(len(library.files), 'file')}")
            wanted += author.scout(mode, WIKI if mode is LearnMode.WIKI else "docs")
        specs, notes = _permitted(mode, library, wanted)
    if mode is LearnMode.UPDATE and not specs:
        notes.append("No page that `learn` wrote is out of date. `--mode init`, or a topic, adds pages.")
    drafting = Drafting(specs, library.validator)
    drafting.run(author, arguments.limit, context)
    pages, flaws = drafting.sound(library.pages)
    rejected = {path: text for path, text in drafting.drafts.items() if path not in pages}
    if mode is LearnMode.WIKI or (mode is LearnMode.UPDATE and INDEX in library.own):
        pages |= index_page(library, pages)
    proposal = None if mode is LearnMode.SUMMARIZE else propose(library, pages, specs)
    return LearnRecord(
        mode, pages, rejected, flaws, drafting.rounds, notes, error=drafting.error, proposal=proposal
    )


def run(arguments: LearnArguments, context: CommandContext) -> CommandResult:
    library = Library(context.require_workspace().target, arguments.scope)
    mode = arguments.mode or (LearnMode.UPDATE if library.own else LearnMode.INIT)
    try:
        record = _check(library) if mode is LearnMode.CHECK else _write(mode, arguments, library, context)
    except ModelError as error:
        record = LearnRecord(mode, error=error)
    return build_result(record, arguments.topic, library.scope, context.commit)
