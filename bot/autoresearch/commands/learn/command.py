"""Chooses the mode and the pages, and has them written or checked."""

from collections.abc import Sequence

from autoresearch.commands.learn.arguments import LearnArguments, Mode
from autoresearch.commands.learn.author import Author, Commission
from autoresearch.commands.learn.drafting import Drafting, Round
from autoresearch.commands.learn.library import Library
from autoresearch.commands.learn.publishing import INDEX, WIKI, index_page, propose
from autoresearch.commands.learn.record import Record
from autoresearch.commands.learn.report import product_of
from autoresearch.core.errors import UsageError
from autoresearch.core.plaintext import count
from autoresearch.core.product import Product
from autoresearch.lab.assignment import Assignment
from autoresearch.model.errors import ModelError

_SUMMARY = Commission(
    "summary.md",
    "A short summary: what the code does, its main parts, how they fit, and where to start reading.",
    (),
)


def _require(found: object, what: str, library: Library) -> None:
    if not found:
        where = f"matches {', '.join(library.scope)}" if library.scope else "was found"
        raise UsageError(f"No {what} {where}.", "Give a scope from the repository's root, such as 'src/**'.")


def _check(library: Library) -> Record:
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
    done = Round(len(flaws), "checked", f"Checked {count(len(pages), 'page')}")
    return Record(Mode.CHECK, flaws=flaws, rounds=[done], notes=notes, checked=len(pages))


def _stale(mode: Mode, library: Library) -> list[Commission]:
    return [
        Commission(
            page.path, "Keep this page true.", tuple(p for p in page.sources if p in library.tree.blobs)
        )
        for page in (() if mode is Mode.INIT else library.stale)
        if page.path != INDEX and (mode is Mode.UPDATE or page.path.startswith(f"{WIKI}/"))
    ]


def _permitted(
    mode: Mode, library: Library, wanted: Sequence[Commission]
) -> tuple[list[Commission], list[str]]:
    """With a note on each page that is left alone."""
    pages = {page.path: page for page in wanted if page.path != INDEX}
    edited = [] if mode is Mode.INIT else library.edited
    objections = {
        path: "it exists" if mode is Mode.INIT and path in library.own else library.objection(path)
        for path in (*pages, *edited)
    }
    notes = [f"Left `{path}` alone: {why}." for path, why in objections.items() if why]
    return [page for path, page in pages.items() if not objections[path]], notes


def _write(mode: Mode, arguments: LearnArguments, library: Library, assignment: Assignment) -> Record:
    _require(library.files, "file", library)
    author = Author(arguments, library, assignment)
    notes: list[str] = []
    if mode is Mode.SUMMARIZE:
        commissions = [_SUMMARY]
    else:
        wanted = _stale(mode, library)
        asked = arguments.topic or arguments.text("context") or arguments.text("source")
        if mode is not Mode.UPDATE or asked or assignment.handoff:
            assignment.progress(f"Scouting {count(len(library.files), 'file')}")
            wanted += author.scout(mode, WIKI if mode is Mode.WIKI else "docs")
        commissions, notes = _permitted(mode, library, wanted)
    if mode is Mode.UPDATE and not commissions:
        notes.append("No page of learn's own is out of date. `--mode init`, or a topic, adds pages.")
    drafting = Drafting(commissions, library.validator)
    drafting.run(author, arguments.limit, assignment)
    pages, flaws = drafting.sound(library.pages)
    rejected = {path: text for path, text in drafting.drafts.items() if path not in pages}
    if mode is Mode.WIKI or (mode is Mode.UPDATE and INDEX in library.own):
        pages |= index_page(library, pages)
    proposal = None if mode is Mode.SUMMARIZE else propose(library, pages, commissions)
    return Record(
        mode, pages, rejected, flaws, drafting.rounds, notes, error=drafting.error, proposal=proposal
    )


def run(arguments: LearnArguments, assignment: Assignment) -> Product:
    library = Library(assignment.laboratory().subject, arguments.scope)
    mode = arguments.mode or (Mode.UPDATE if library.own else Mode.INIT)
    try:
        record = _check(library) if mode is Mode.CHECK else _write(mode, arguments, library, assignment)
    except ModelError as error:
        record = Record(mode, error=error)
    return product_of(record, arguments.topic, library.scope, library.subject.change.head)
