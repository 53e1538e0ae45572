"""Turns sound pages into a commit. No file of the user's is touched."""

import posixpath
from collections.abc import Mapping, Sequence

from autoresearch.commands.learn.author import PageSpec
from autoresearch.commands.learn.library import Library
from autoresearch.commands.learn.markers import add_marker
from autoresearch.commands.learn.references import title_of
from autoresearch.commands.learn.validation import MARKDOWN
from autoresearch.commands.result import Proposal
from autoresearch.repo.commits import commit_of, commit_tree
from autoresearch.text.markdown import inline
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact
from autoresearch.workspace.edits import apply_edits

WIKI = "wiki"
INDEX = f"{WIKI}/index.md"


def index_page(library: Library, written: Mapping[str, str]) -> dict[str, str]:
    """The wiki's index, if it is ours to write and would change."""
    pages = {**library.pages, **written}
    lines = [
        f"- [{inline(redact(title_of(pages[path]) or path))}](<{posixpath.basename(path)}>)\n"
        for path in sorted(pages)
        if posixpath.dirname(path) == WIKI and path != INDEX and not set(path) & set("<>\\\n")
    ]
    text, earlier = f"# Wiki\n\n{''.join(lines)}", library.own.get(INDEX)
    unchanged = earlier.text == text if earlier else not lines
    return {} if unchanged or library.objection(INDEX) else {INDEX: text}


def propose(library: Library, pages: Mapping[str, str], specs: Sequence[PageSpec]) -> Proposal | None:
    """One commit, since the pages link to one another."""
    tree, planned = library.tree, {page.path: page.sources for page in specs}
    edits = []
    for path, text in pages.items():
        named = {*planned.get(path, ()), *library.validator.cited(path, text)}
        sources = sorted(name for name in named if not name.lower().endswith(MARKDOWN))
        edits.append(library.edit(path, add_marker(path, text, sources, tree.blobs)))
    if all(edit.old == edit.new for edit in edits):
        return None
    base = commit_of(tree, library.target.change.head)
    message = f"Write {count(len(pages), 'page')} of documentation\n\n" + "".join(f"{p}\n" for p in pages)
    return Proposal(base, commit_tree(apply_edits(tree, edits), base, redact(message)))
