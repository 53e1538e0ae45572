"""Writes a tree to a folder as the project's own CI would have it: with its submodules and LFS files."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.checkout import check_out, init_like
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.lfs import Pointer, download, fill_in, pointers_in
from autoresearch.repo.manifests import is_workflow
from autoresearch.repo.remote import Remote
from autoresearch.repo.submodules import Submodule, on_same_server, submodules_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.text.redaction import redact

_DEEPEST = 8
# Hosts bill for LFS traffic. Past this, files that the tests are unlikely to need stay where they are.
_CHEAP_BYTES = 50_000_000
_NOT_WANTED = "It is large, lies outside the tests' folders, and no workflow of the project mentions LFS."
_MENTIONS_LFS = re.compile(r"\blfs\b(?!: *false)")
_UNTRUSTED = "Only the change names its address, which is on another server."


@dataclass(frozen=True)
class _Origin:
    """Where the superproject, or one of its submodules, comes from."""

    remote: Remote
    git_folder: Path
    """Its repository on this machine, which need not exist."""
    prefix: str = ""
    """Its path from the root, with a final slash."""
    trusted: bool = True
    """Whether its address may be visited with the user's credentials."""
    depth: int = 0


class TreeWriter:
    def __init__(self, target: ReviewTarget, store: Path, cleanup: ExitStack, *, confined: bool) -> None:
        """If the change's code is `confined`, so are the addresses that it names."""
        self._target, self._folder, self._cleanup, self._confined = target, store, cleanup, confined
        self.missing: dict[str, str] = {}
        """The submodules and LFS files that could not be had, by path, each with a sentence on why."""

    @property
    def object_folders(self) -> tuple[Path, ...]:
        """Those that the submodules' checkouts borrow from."""
        return tuple(filter(Path.exists, [self._folder / "objects"]))

    @cached_property
    def _remote(self) -> Remote:
        git, branch = self._target.head.git, self._target.base_branch
        if branch:
            return branch.remote
        return Remote(git.text("config", "remote.origin.url", ok=(0, 1)) or str(git.folder))

    @cached_property
    def _store(self) -> Git:
        init_like(self._target.head.oid, self._folder, "--bare")
        return self._cleanup.enter_context(Git.bare(self._folder))

    def _store_for(self, trusted: bool) -> Git:
        home = dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(self._store.folder))
        anonymous = home | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
        return self._store if trusted else Git.bare(self._folder, anonymous)

    def write(self, commit: str, tree: Tree, folder: Path) -> None:
        check_out(tree.git, commit, tree.runnable, folder)
        if any(path.endswith((".gitmodules", ".gitattributes")) for path in tree.blobs):
            self._complete(tree, folder, _Origin(self._remote, tree.git.common_folder))

    def _complete(self, tree: Tree, folder: Path, origin: _Origin) -> None:
        self._add_large_files(tree, folder, origin)
        for path, submodule in submodules_of(tree, origin.remote.url).items():
            found = (
                self._fetch(path, submodule, origin)
                if origin.depth < _DEEPEST
                else "It is nested too deeply."
            )
            if isinstance(found, str):
                self.missing[origin.prefix + path] = redact(
                    f"The submodule `{origin.prefix}{path}` could not be fetched. {found}"
                )
            # A tree that was made by hand can have a link and a submodule of one name.
            elif (folder / path).resolve() == folder.resolve() / path:
                check_out(self._store, submodule.commit, submodule.commit, folder / path)
                self._complete(Tree(self._store, submodule.commit), folder / path, found)

    def _origins(self, path: str, submodule: Submodule, parent: _Origin) -> Iterator[_Origin]:
        """The address that the base gives it, and then the change's."""
        known = None if parent.depth else submodules_of(self._target.rules, parent.remote.url).get(path)
        # A name is a path below `modules`, and must not lead out of it.
        kept_at = parent.git_folder / "modules" / submodule.name.replace("..", "").lstrip("/")
        origin = replace(parent, git_folder=kept_at, prefix=f"{parent.prefix}{path}/", depth=parent.depth + 1)
        if known:
            token = self._remote.token if on_same_server(known.url, self._remote.url) else ""
            yield replace(origin, remote=Remote(known.url, token))
        if not (known and known.url == submodule.url) and (
            not self._confined or on_same_server(submodule.url, self._remote.url)
        ):
            yield replace(origin, remote=Remote(submodule.url), trusted=not self._confined)

    def _fetch(self, path: str, submodule: Submodule, parent: _Origin) -> _Origin | str:
        """Gets its commit into the store, or says why not."""
        why, git = _UNTRUSTED, self._target.head.git
        for origin in self._origins(path, submodule, parent):
            if self._store.commit(submodule.commit):
                return origin
            nearby = (origin.git_folder, git.folder / origin.prefix / ".git")
            here = [(Remote(str(place)), git.upload_options) for place in nearby if place.exists()]
            for remote, options in (*here, (origin.remote, ())):
                try:
                    remote.fetch(self._store_for(origin.trusted), *options, "--depth=1", submodule.commit)
                    return origin
                except GitError as error:
                    why = error.problem
                    if error.temporary and on_same_server(remote.url, self._remote.url):
                        git.outage = error
        return why

    def _wanted(self, pointers: list[Pointer]) -> list[Pointer]:
        rules, changed = self._target.rules, self._target.change.by_path
        workflows = (rules.text(path) for path in rules.blobs if is_workflow(path))
        if sum(pointer.size for pointer in pointers) <= _CHEAP_BYTES or any(
            map(_MENTIONS_LFS.search, workflows)
        ):
            return pointers
        return [pointer for pointer in pointers if is_test_file(pointer.path) or pointer.path in changed]

    def _lfs_server(self) -> str:
        rules = self._target.rules
        settings = [(), *([("--blob", rules.blobs[".lfsconfig"])] if ".lfsconfig" in rules.blobs else [])]
        return next(
            filter(None, (rules.git.text("config", *of, "lfs.url", ok=(0, 1)) for of in settings)), ""
        )

    def _add_large_files(self, tree: Tree, folder: Path, origin: _Origin) -> None:
        def find(pointer: Pointer) -> Path | None:
            return next(filter(Path.is_file, map(pointer.within, (origin.git_folder, self._folder))), None)

        pointers = pointers_in(tree, folder)
        absent = [p for p in pointers if not (find(p) or origin.prefix + p.path in self.missing)]
        wanted, why = set(self._wanted(absent)) if absent else set(), ""
        if wanted:
            server = "" if origin.depth else self._lfs_server()
            why = download(tree.git, self._store_for(origin.trusted), wanted, origin.remote, server)
        for pointer in (pointer for pointer in absent if not find(pointer)):
            path, reason = origin.prefix + pointer.path, why if pointer in wanted else _NOT_WANTED
            self.missing[path] = redact(f"The Git LFS file `{path}` was not downloaded. {reason}")
        fill_in(folder, pointers, find)
