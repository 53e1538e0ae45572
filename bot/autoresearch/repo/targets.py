"""Builds what is to be reviewed from git objects."""

from dataclasses import replace
from pathlib import Path

from autoresearch.errors import UsageError
from autoresearch.repo.changes import read_files
from autoresearch.repo.configuration import read_settings, stand_in_settings
from autoresearch.repo.diff import Change
from autoresearch.repo.shared_settings import SharedSettingsError
from autoresearch.repo.symbols.index import SymbolIndex
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import empty_tree
from autoresearch.settings.file import SETTINGS_AND_COPY
from autoresearch.text import globs
from autoresearch.text.plaintext import list_names
from autoresearch.text.redaction import redact

_FIX_THE_BASE = "A review uses the base's settings, so first merge a change that edits only that file."


def symbol_index(cache: Path | None) -> SymbolIndex:
    return SymbolIndex(cache / "symbols" if cache else None)


def read_target(
    about: Change, head: Tree, rules: Tree, index: SymbolIndex, rules_are: str = "", *, lenient: bool = False
) -> ReviewTarget:
    """`about` is the change without its files. `rules_are` says in messages where the settings were read.

    With `lenient`, broken settings are reported in the target, so that a maintainer can still override.
    """
    base = Tree(head.git, about.base)
    head.git.prefetch(base.oid, about.head, head.oid, rules.oid, commits=f"{about.base}..{about.head}")
    touched = base.changed_paths(head)
    settings_only = bool(touched) and not about.scope and all(path in SETTINGS_AND_COPY for path in touched)
    try:
        settings, broken = read_settings(rules, rules_are), ""
    except UsageError as error:
        # Otherwise no pull request could fix broken settings.
        if rules_are and not isinstance(error, SharedSettingsError):
            error = UsageError(error.problem, f"{error.remedy} {_FIX_THE_BASE}")
        if not (settings_only or lenient):
            raise error
        settings, broken = stand_in_settings(rules), "" if settings_only else redact(str(error))
    target = ReviewTarget(about, base, head, rules, settings, index, broken_settings=broken)
    return _with_files(target, settings_only)


def _with_files(target: ReviewTarget, settings_only: bool = False) -> ReviewTarget:
    files = read_files(target.base, target.head, target.rules, target.settings.paths, target.change.scope)
    # Links and submodules are not among the blobs.
    if settings_only := settings_only and all(file.path in SETTINGS_AND_COPY for file in files):
        files = tuple(replace(file, skipped="settings, which are validated instead") for file in files)
    return replace(target, change=replace(target.change, files=files), settings_only=settings_only)


def tree_target(commit: str, tree: Tree, index: SymbolIndex, rules_are: str = "") -> ReviewTarget:
    """A tree as it stands, with no change."""
    tree.git.prefetch(*filter(None, (commit, tree.oid)))
    return ReviewTarget(Change(commit, commit, ()), tree, tree, tree, read_settings(tree, rules_are), index)


def scoped_target(target: ReviewTarget, scope: tuple[str, ...]) -> ReviewTarget:
    """Whole files of the target's head, as if a change had added them."""
    tree, empty = target.head, empty_tree(target.head.git)
    change = Change(empty, target.change.head, (), scope=scope)
    target = _with_files(replace(target, change=change, base=Tree(tree.git, empty)))
    if not target.change.files:
        if left_out := [path for path in tree.left_out.files if globs.matches(scope, path)]:
            raise UsageError(
                f"The scope holds only untracked files that stay on this machine: {list_names(left_out, 5)}.",
                "Use `git add` on those that are to be reviewed.",
            )
        raise UsageError(
            f"No file matches {', '.join(scope)}.",
            "Give patterns from the repository's root, such as 'src/**/*.py'.",
        )
    return target


def between(target: ReviewTarget, change: Change, base: Tree, head: Tree) -> ReviewTarget:
    """Another change under the same settings. `change` is without its files."""
    return _with_files(replace(target, change=change, base=base, head=head))
