"""The repository's pages and code as they stand, and whose each page is."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from autoresearch.commands.learn.markers import OPENING, OwnPage, own_page
from autoresearch.commands.learn.validation import MARKDOWN, Validator
from autoresearch.domain.proofs import Edit
from autoresearch.repo.exclusions import Exclusions
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.settings.schema import PathSettings
from autoresearch.text import globs
from autoresearch.workspace.edits import EditError, apply_edits


@dataclass(frozen=True)
class Library:
    target: ReviewTarget
    scope: tuple[str, ...]

    @property
    def tree(self) -> Tree:
        return self.target.head

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.tree)

    def in_scope(self, *paths: str) -> bool:
        return not self.scope or any(globs.matches(self.scope, path) for path in paths)

    def _included(self, paths: Iterable[str], settings: PathSettings) -> list[str]:
        paths = list(paths)
        exclusions = Exclusions(self.target.rules, settings, paths)
        return [path for path in paths if not exclusions.reason(path)]

    @cached_property
    def files(self) -> list[str]:
        """Those to be documented."""
        return self._included(filter(self.in_scope, self.tree.blobs), self.target.settings.paths)

    @cached_property
    def pages(self) -> dict[str, str]:
        """`paths.ignore` does not count here, as it often keeps the docs out of reviews."""
        paths = self._included((p for p in self.tree.blobs if p.lower().endswith(MARKDOWN)), PathSettings())
        return {path: document.text for path in paths if (document := self.tree.document(path))}

    @cached_property
    def own(self) -> dict[str, OwnPage]:
        return {path: page for path, text in self.pages.items() if (page := own_page(path, text))}

    @property
    def edited(self) -> list[str]:
        return [path for path, text in self.pages.items() if OPENING in text[:2000] and path not in self.own]

    @cached_property
    def stale(self) -> list[OwnPage]:
        """Our pages whose sources have changed, or whose references have broken."""
        pages = {path: page for path, page in self.own.items() if self.in_scope(path, *page.sources)}
        broken = {
            flaw.page for flaw in self.validator.flaws({p: page.text for p, page in pages.items()}, pages)
        }
        return [page for path, page in pages.items() if path in broken or page.is_behind(self.tree.blobs)]

    def edit(self, path: str, whole: str) -> Edit:
        return Edit(path=path, old=self.pages[path] if path in self.own else "", new=whole)

    def objection(self, path: str) -> str:
        """Why no page may be written there."""
        if path in self.edited:
            return "someone has edited it"
        # On some systems, names that differ in case are one file.
        if path not in self.own and path.casefold() in map(str.casefold, self.tree.blobs):
            return "learn did not write it"
        if path.rpartition("/")[2].casefold() in map(str.casefold, self.target.settings.guidelines):
            return "it would guide reviews"
        try:
            apply_edits(self.tree, [self.edit(path, "")])
        except EditError:
            return "it cannot be written as a plain file"
        return ""
