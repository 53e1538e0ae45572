"""Checks that what pages refer to exists. No model is asked, no code is run and no address is fetched."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autoresearch.commands.learn.references import PageReference, ReferenceKind, anchors, references
from autoresearch.repo.git import path_from
from autoresearch.repo.paths import join_path
from autoresearch.repo.tree import Tree
from autoresearch.text.redaction import redact

MARKDOWN = (".md", ".markdown")
_NOT_PAGES = tuple(f":(exclude,icase)*{ending}" for ending in MARKDOWN)
_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_LINES = re.compile(r"L?(\d{1,9})(?:[-:]L?(\d{1,9}))?")
_HISTORY = re.compile(r"(?:^|/)(?:change(?:log|s)|history|news|release)", re.IGNORECASE)
_anchors = lru_cache(maxsize=256)(anchors)


@dataclass(frozen=True)
class Flaw:
    page: str
    line: int
    target: str
    problem: str


def _words(symbol: str) -> list[str]:
    return re.findall(r"\w+", symbol)


def _near(page: str, target: str) -> str:
    return join_path("/" + posixpath.dirname(page), target).lstrip("/")


def _is_external(one: PageReference) -> bool:
    return one.kind is ReferenceKind.LINK and bool(_EXTERNAL.match(one.target))


def _wanted(one: PageReference) -> list[str]:
    """What the code must mention, if the reference is not to a file."""
    if one.kind is ReferenceKind.PATH:
        return [one.target.removeprefix("./").rstrip("/")]
    return _words(one.target) if one.kind in (ReferenceKind.CALL, ReferenceKind.NAME) else []


class Validator:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def _entries(self) -> set[str]:
        """Folders, links and submodules too."""
        listing = self._tree.git.run(
            "ls-tree", "-r", "-t", "-z", "--name-only", "--full-tree", self._tree.oid
        )
        return set(map(path_from, listing.split(b"\0")))

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        endings: dict[str, list[str]] = {}
        for entry in sorted(self._entries):
            parts = entry.split("/")
            for start in range(len(parts)):
                endings.setdefault("/".join(parts[start:]), []).append(entry)
        return endings

    def _mentioned(self, texts: Iterable[str], *where: str) -> set[str]:
        patterns = "\n".join(sorted({text for text in texts if text.isprintable() and text}))
        if not patterns:
            return set()
        options = ("--no-color", "--no-column", "--no-line-number", "-I", "-h", "-o", "-w", "-F", "-f", "-")
        hits = self._tree.git.run(
            "grep", *options, self._tree.oid, "--", *where, stdin=patterns.encode(), ok=(0, 1)
        )
        return set(hits.decode(errors="replace").split("\n"))

    def _paths(self, page: str, one: PageReference) -> list[str]:
        """People name a file from the page, from the root, or by its last few parts."""
        near = _near(page, one.target)
        by_ending = self._by_ending.get(posixpath.normpath(one.target), [])
        return [near, *by_ending] if near in self._entries else [*by_ending]

    def _holds(self, path: str, within: str) -> bool:
        text = self._tree.text(path)
        if lines := _LINES.fullmatch(within):
            return int(lines[1]) <= text.count("\n") + (not text.endswith("\n"))
        return set(_words(within)) <= set(_words(text))

    def _link(self, page: str, target: str, pages: Mapping[str, str], *, strict: bool) -> str:
        address, _, fragment = target.partition("#")
        address = address.partition("?")[0]
        path = _near(page, address) if address else page
        above = join_path(posixpath.dirname(page), address).startswith("..")
        # Such links lead to GitHub's own pages, or are filled in by a site's generator.
        elsewhere = (
            above or "{" in address or (address[:1] == "/" and path.split("/")[0] not in self._entries)
        )
        if elsewhere:
            return "leads out of the repository's files" if strict else ""
        spellings = [path] if strict else [path, f"{path.removesuffix('.html')}.md"]
        found = next((name for name in spellings if name in pages or name in self._entries), None)
        if found is None:
            return "leads to no file"
        if found.lower().endswith(MARKDOWN) and "?" not in target:
            known = fragment.lower() in _anchors(pages.get(found) or self._tree.text(found))
            return "" if known else "leads to no heading"
        past_the_end = _LINES.fullmatch(fragment) and not self._holds(found, fragment)
        return "leads past the file's end" if past_the_end else ""

    def _path(self, page: str, one: PageReference, known: Collection[str], *, strict: bool) -> str:
        if paths := self._paths(page, one):
            holds = not one.within or any(self._holds(path, one.within) for path in paths)
            return "" if holds else "is not in that file"
        first, slash, _ = one.target.removeprefix("./").partition("/")
        # On a person's page, a path is ours to judge only if it starts in one of the repository's folders.
        ours = slash and first != ".." and (first in self._entries or _near(page, first) in self._entries)
        return "is no file or folder" if (strict or ours) and _wanted(one)[0] not in known else ""

    def _problem(
        self, page: str, one: PageReference, pages: Mapping[str, str], known: Collection[str], *, strict: bool
    ) -> str:
        if _is_external(one):
            unknown = strict and one.target not in known
            return "is an address that the repository does not hold" if unknown else ""
        if one.kind is ReferenceKind.LINK:
            return self._link(page, one.target, pages, strict=strict)
        if one.kind is ReferenceKind.OVERLONG:
            return "starts a paragraph that is too long to check; split it"
        if one.kind is ReferenceKind.HTML:
            return "is HTML; write Markdown, or put it in backticks" if strict else ""
        if not strict and (one.kind is ReferenceKind.NAME or _HISTORY.search(page)):
            return ""
        if one.kind is ReferenceKind.PATH:
            return self._path(page, one, known, strict=strict)
        # A module's name need not stand in any file.
        missing = [word for word in _wanted(one) if word not in known and word not in self._modules]
        return "is nowhere in the code" if missing and one.target not in self._by_ending else ""

    @cached_property
    def _modules(self) -> set[str]:
        return {posixpath.basename(entry).partition(".")[0] for entry in self._entries}

    def flaws(
        self, pages: Mapping[str, str], strict: Collection[str], planned: Collection[str] = ()
    ) -> list[Flaw]:
        """The `strict` pages are a model's. `planned` ones may be linked to, though they do not exist yet."""
        found = [(page, one) for page, text in pages.items() for one in references(text)]
        known = self._mentioned((text for _, one in found for text in _wanted(one)), *_NOT_PAGES)
        known |= self._mentioned(one.target for page, one in found if page in strict and _is_external(one))
        linkable = {**dict.fromkeys(planned, ""), **pages}
        known |= {name for path in linkable for name in (path, posixpath.dirname(path))}
        return [
            Flaw(page, one.line, one.shown, problem)
            for page, one in found
            if (problem := self._problem(page, one, linkable, known, strict=page in strict))
        ]

    def cited(self, page: str, text: str) -> list[str]:
        """The files other than pages that it names."""
        named = (
            self._paths(page, one)
            for one in references(text)
            if one.kind in (ReferenceKind.PATH, ReferenceKind.LINK)
        )
        files = (paths[0] for paths in named if len(set(paths)) == 1)
        return [path for path in files if path in self._tree.blobs and not path.lower().endswith(MARKDOWN)]


def private_lines(page: str, text: str) -> list[Flaw]:
    return [
        Flaw(page, number, "", "holds a secret, or someone's address or number; leave it out")
        for number, line in enumerate(redact(text).split("\n"), 1)
        if "[REDACTED_" in line
    ]


def unlinked(page: str, text: str, absent: Collection[str]) -> str:
    """Links to the `absent` pages become their words."""

    def words(link: re.Match[str]) -> str:
        return link[1] if _near(page, link[2]) in absent else link[0]

    return re.sub(r"\[([^\[\]\n]*)\]\(([^()#\s]+)(?:#[^()\s]*)?\)", words, text)
