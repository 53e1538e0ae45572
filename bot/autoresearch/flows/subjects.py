"""Builds what is to be reviewed from git objects."""

from dataclasses import replace

from autoresearch.core import globs
from autoresearch.core.changes import Change
from autoresearch.core.errors import UsageError
from autoresearch.core.plaintext import listed
from autoresearch.core.product import Proposal
from autoresearch.core.settings import Settings
from autoresearch.core.settings_file import SETTINGS_PATHS
from autoresearch.evidence.subject import Subject
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.repo.changes import read_files
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.symbols import SymbolIndex
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import empty_tree


def read_subject(
    about: Change,
    head: Tree,
    rules: Tree,
    rules_are: str,
    runtime: Runtime,
    options: Options,
    base: Tree | None = None,
) -> Subject:
    """`about` is the change without its files. `rules_are` says in messages where the settings were read."""
    base = base or Tree(head.git, about.base)
    touched = base.blobs.items() ^ head.blobs.items()
    settings_only = bool(touched) and not about.scope and all(path in SETTINGS_PATHS for path, _ in touched)
    try:
        settings = read_settings(rules, rules_are)
    except UsageError:
        # Otherwise no pull request could mend broken settings.
        if not settings_only:
            raise
        settings = Settings()
    settings = options.adjust(settings)
    files = read_files(base, head, rules, settings.paths, about.scope)
    # Links and submodules are not among the blobs.
    if settings_only := settings_only and all(file.path in SETTINGS_PATHS for file in files):
        files = tuple(replace(file, skipped="settings, which are validated instead") for file in files)
    index = SymbolIndex(runtime.cache / "symbols" if options.incremental and runtime.lasting else None)
    return Subject(replace(about, files=files), base, head, rules, settings, index, settings_only)


def scoped_subject(
    scope: tuple[str, ...], commit: str, tree: Tree, rules: Tree, runtime: Runtime, options: Options
) -> Subject:
    """Whole files, as if the change had added them."""
    subject = read_subject(
        Change(empty_tree(tree.git), commit, (), scope=scope), tree, rules, "", runtime, options
    )
    if not subject.change.files:
        if left_out := [path for path in tree.left_out.files if globs.matches(scope, path)]:
            raise UsageError(
                f"The scope holds only untracked files that stay on this machine: {listed(left_out, 5)}.",
                "Use `git add` on those that are to be reviewed.",
            )
        raise UsageError(
            f"No file matches {', '.join(scope)}.",
            "Give patterns from the repository's root, such as 'src/**/*.py'.",
        )
    return subject


def commit_subject(commit: str, tree: Tree, runtime: Runtime) -> Subject:
    """A commit as it stands, with no change."""
    return read_subject(Change(commit, commit, ()), tree, tree, f"at {commit[:7]}", runtime, Options(), tree)


def advanced(subject: Subject, proposal: Proposal, runtime: Runtime) -> Subject:
    """The subject with the proposed commits on top. If it had no change, they are the change."""
    change = subject.change
    about = replace(change, base=change.base if change.files else proposal.base, head=proposal.tip, files=())
    options = Options(adjust=lambda _: subject.settings)
    base = subject.base if change.files else subject.head.at(proposal.base)
    return read_subject(about, subject.head.at(proposal.tip), subject.rules, "", runtime, options, base)
