"""Reviews a change, or whole files, in the user's own repository."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autoresearch.errors import UsageError
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git
from autoresearch.repo.history import (
    contains,
    default_remote,
    is_on_a_main_branch,
    merge_base,
    required_commit,
    usual_base,
)
from autoresearch.repo.staged import staged_base, staged_tree
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import read_target, scoped_target, symbol_index, tree_target
from autoresearch.repo.tree import Tree
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.review.work_tree import read_work_tree
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.file import SETTINGS_AND_COPY
from autoresearch.state.local import LocalReviewStore
from autoresearch.state.review import ReviewState

_MOST_NAMED = 10


def staleness(git: Git, ref: str, commit: str) -> list[str]:
    now = git.commit(ref)
    if now in (commit, None):
        return []
    paths = git.text("diff-tree", "-r", "--name-only", commit, str(now)).split("\n")
    named = ", ".join(f"`{path}`" for path in paths[:_MOST_NAMED] if path) or "none"
    return [
        f"Staleness warning: this describes {commit[:7]}, but {ref} moved to {str(now)[:7]} meanwhile. "
        f"Changed files: {named}{', and more' if len(paths) > _MOST_NAMED else ''}. Run it again."
    ]


def _commands(tree: Tree) -> object:
    """None if the settings cannot be read."""
    with suppress(UsageError):
        settings = read_settings(tree)
        return settings.regression, settings.ship.commands
    return None


def _has_foreign_commands(target: ReviewTarget) -> bool:
    """Whether the base brings commands of its own, and is on neither the user's branch nor the main one."""
    git, base = target.head.git, target.rules.oid
    if base == target.change.base or _commands(target.rules) == _commands(target.base):
        return False
    return not (contains(git, "HEAD", base) or is_on_a_main_branch(git, base))


def _branch(git: Git) -> str:
    """In full, since git shortens a name differently if a tag has it too."""
    return git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))


def _is_on_a_pull_request(git: Git) -> bool:
    """`gh pr checkout` has a fork's branch track the pull request's ref, or the fork's bare address."""
    if not (branch := _branch(git).removeprefix("refs/heads/")):
        return False
    remote = git.text("config", f"branch.{branch}.remote", ok=(0, 1))
    tracked = git.text("config", f"branch.{branch}.merge", ok=(0, 1))
    return tracked.startswith("refs/pull/") or ":" in remote


def _is_foreign(git: Git, head: str | None, commit: str) -> bool:
    if head and not contains(git, "HEAD", commit):
        return True
    return _is_on_a_pull_request(git) and not (head and is_on_a_main_branch(git, commit, but=_branch(git)))


def work_tree_target(git: Git, cache: Path | None) -> ReviewTarget:
    """The repository as it stands, uncommitted work included, with no change."""
    tree = read_work_tree(git)
    target = tree_target(git.commit("HEAD") or "", tree, symbol_index(cache))
    return replace(target, change=replace(target.change, base=tree.oid), foreign=_is_on_a_pull_request(git))


def change_target(
    git: Git, base: str | None, head: str | None, cache: Path | None, tree: Tree | None = None
) -> ReviewTarget:
    """With no `head` or `tree`, it is the work tree, uncommitted work included."""
    head_commit = required_commit(git, head or "HEAD")
    base = base or usual_base(git)
    base_commit = required_commit(git, base)
    fork = merge_base(git, base_commit, head_commit)
    messages = git.text(
        "log", "--no-show-signature", "--no-merges", "-20", "--format=%B", f"{fork}..{head_commit}", "--"
    )
    about = Change(base=fork, head=head_commit, files=(), description=messages)
    tree = tree or (Tree(git, head_commit) if head else read_work_tree(git))
    target = read_target(about, tree, Tree(git, base_commit), symbol_index(cache), f"on {base}")
    return replace(target, foreign=_has_foreign_commands(target) or _is_foreign(git, head, head_commit))


def _staged_target(git: Git, base: str | None, cache: Path | None) -> ReviewTarget:
    """With a `base`, the branch's commits are part of the change."""
    tree = staged_tree(git)
    if base:
        return change_target(git, base, None, cache, tree)
    start = staged_base(tree)
    about = Change(base=start, head=start, files=())
    target = read_target(about, tree, Tree(git, start), symbol_index(cache), "at HEAD")
    return replace(target, foreign=_is_on_a_pull_request(git))


def local_change(
    git: Git, base: str | None, head: str | None, options: ReviewOptions, cache: Path | None
) -> ReviewTarget:
    return _staged_target(git, base, cache) if options.staged else change_target(git, base, head, cache)


def files_target(git: Git, scope: tuple[str, ...], head: str | None, cache: Path | None) -> ReviewTarget:
    commit = required_commit(git, head or "HEAD")
    target = tree_target(commit, Tree(git, commit) if head else read_work_tree(git), symbol_index(cache))
    return replace(scoped_target(target, scope), foreign=_is_foreign(git, head, commit))


def branch_of(git: Git, name: str) -> str:
    """A commit id names no lasting line of work, so all of those share one record."""
    return git.text("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name, ok=(0, 128))


def local_store(
    target: ReviewTarget, base: str | None, head: str | None, options: ReviewOptions, cache: Path
) -> LocalReviewStore:
    """That of the same branch against the same base or scope."""
    git = target.head.git
    if options.staged:
        # Each commit is a change of its own.
        return LocalReviewStore(cache, str(git.folder), "staged", target.change.base)
    against = target.change.scope or branch_of(git, base or usual_base(git))
    alone = "predict" if options.command == "predict" else ""
    return LocalReviewStore(cache, str(git.folder), branch_of(git, head or "HEAD"), against, alone)


def _unpushed_settings(target: ReviewTarget) -> list[str]:
    """The usual base is the remote's branch, so a fix that is only on the user's own has no effect yet."""
    git = target.head.git
    local = (base := usual_base(git)).removeprefix(f"{default_remote(git)}/")
    if local == base or not git.commit(ref := f"refs/heads/{local}"):
        return []
    if not git.text("rev-list", "--max-count=1", ref, f"^{base}", "--", *SETTINGS_AND_COPY):
        return []
    return [
        f"The settings come from `{base}`, and your `{local}` has edits to them that are not pushed. "
        f"To use those, add `--base {local}`."
    ]


def review_local(
    target: ReviewTarget,
    base: str | None,
    head: str | None,
    options: ReviewOptions,
    models: ModelFactory,
    executors: Executors,
    cache: Path,
) -> ReviewRun:
    """Goes on from the last review."""
    store, alone = local_store(target, base, head, options, cache), options.command == "predict"
    # A full review looks at every file again, and still knows what is open. A plain `predict` starts afresh.
    state = store.load()
    if alone and not options.incremental:
        state = ReviewState(findings=tuple(finding for finding in state.findings if finding.dismissal))
    run = run_gates(target, state, options, models, executors, cache)
    if run.state != state:
        store.save(run.state)
    store.mark_latest(target.head.git.folder)
    if options.staged:
        return run
    notes = staleness(target.head.git, head or "HEAD", target.change.head)
    return run.noting(*notes, *([] if base else _unpushed_settings(target)))
