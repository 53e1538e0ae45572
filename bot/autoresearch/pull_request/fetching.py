"""Fetches a pull request, or a repository's default branch, and reads it as a review target."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autoresearch.errors import ExplainedError
from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull
from autoresearch.repo.clone import Clone
from autoresearch.repo.configuration import read_mode
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git
from autoresearch.repo.history import BaseBranch, is_shallow, merge_base, required_commit
from autoresearch.repo.remote import NoSuchRefError, Remote
from autoresearch.repo.shared_clone import SharedClone, clones_of
from autoresearch.repo.shared_settings import remote_tree, with_token
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import read_target, symbol_index, tree_target
from autoresearch.repo.tree import Tree
from autoresearch.settings.file import SETTINGS_AND_COPY
from autoresearch.settings.schema import Mode
from autoresearch.values import digest


def cached_clone(cache: Path, url: str, token_for: Callable[[str], str] | None = None) -> Clone:
    """`token_for` is for the App, whose usual token cannot read the repository with the shared settings."""
    git = Clone(cache, url)
    git.read_shared = with_token(url, token_for) if token_for else None
    return git


def _open(git: Clone, remote: Remote, like: str) -> None:
    git.read_shared = git.read_shared or with_token(remote.url, lambda _: remote.token)
    git.open(like=like)


def _confine_shared(git: Clone, remote: Remote, extends: str) -> None:
    """A stranger's `extends` must not have us show or confirm what another private repository holds."""
    trusted, public = git.read_shared, with_token(remote.url, lambda _: "")
    git.read_shared = lambda named: (trusted if trusted and named == extends else public)(named)


def _refs(pull: Pull) -> str:
    return f"refs/autoresearch/{pull.address.number}"


def forget_pull(cache: Path, pull: Pull) -> None:
    """Drops its refs, and at once their objects if no other run is using the clone."""
    for folder in clones_of(cache, pull.clone_url):
        if (folder / _refs(pull)).exists():
            SharedClone.forget(folder, _refs(pull))
            SharedClone.tidy(folder, math.inf)


def _depth(git: Git) -> list[str]:
    return ["--depth=50"] if is_shallow(git) or not git.text("for-each-ref", "--count=1") else []


def _fetch_missing(git: Git, remote: Remote, commits: dict[str, str]) -> None:
    """`commits` are by the ref that is to keep each."""
    if missing := [f"+{commit}:{ref}" for ref, commit in commits.items() if not git.commit(commit)]:
        remote.fetch(git, *_depth(git), *missing)
    for commit in commits.values():
        required_commit(git, commit)


def fetch_target(
    git: Clone, pull: Pull, token: str, cache: Path | None, *, lenient: bool = False
) -> ReviewTarget:
    remote, refs = Remote(pull.clone_url, token), _refs(pull)

    def fetch_tip(shared: Git) -> str:
        """`base.sha` lags behind the branch, and would miss settings that were fixed since the last push."""
        # It outlasts the pull request, so that the next one finds the branch's files here.
        tip = f"refs/autoresearch/branches/{digest(pull.base_ref)}"
        head = [] if shared.commit(pull.head) else [f"+{pull.head}:{refs}/head"]
        with suppress(NoSuchRefError):
            remote.fetch(shared, *_depth(shared), f"+refs/heads/{pull.base_ref}:{tip}", *head)
            return required_commit(shared, tip)
        return pull.base

    def fetch_history(shared: Git) -> str:
        _fetch_missing(shared, remote, {f"{refs}/base": base, f"{refs}/head": pull.head})
        return merge_base(shared, base, pull.head, remote)

    _open(git, remote, pull.head)
    base = git.fetching(fetch_tip) if pull.is_open and not pull.queued else pull.base
    about = Change(git.fetching(fetch_history), pull.head, (), pull.title, pull.description)
    target = read_target(
        about,
        Tree(git, pull.head),
        Tree(git, base),
        symbol_index(cache),
        f"on {pull.base_ref}",
        lenient=lenient,
    )
    if pull.from_fork:
        _confine_shared(git, remote, target.settings.extends)
    return replace(target, base_branch=BaseBranch(remote, pull.base_ref, pull.queued))


def mode_at(api: Api, clone_url: str, ref: str) -> Mode:
    with remote_tree(Remote(clone_url, api.token), ref, SETTINGS_AND_COPY) as tree:
        tree.git.read_shared = with_token(clone_url, api.token_for)
        return read_mode(tree)


def fetch_mode(api: Api, pull: Pull) -> Mode:
    """For a run that has broken down. A mode that cannot be read excuses nothing."""
    ref = pull.base if pull.queued else f"refs/heads/{pull.base_ref}"
    with suppress(ExplainedError):
        return mode_at(api, pull.clone_url, ref)
    return Mode.ENFORCE


def fetch_branch(git: Clone, remote: Remote, branch: str, cache: Path | None) -> ReviewTarget:
    """The branch as it stands, with no change."""
    ref = f"refs/heads/{branch}"
    if not (tip := remote.refs(git, ref).get(ref)):
        raise NoSuchRefError(f"The repository has no branch `{branch}`.", "Push a first commit to it.")
    return fetch_commit(git, remote, tip, cache)


def fetch_commit(git: Clone, remote: Remote, commit: str, cache: Path | None) -> ReviewTarget:
    _open(git, remote, commit)
    git.fetching(lambda shared: _fetch_missing(shared, remote, {"refs/autoresearch/default": commit}))
    return tree_target(commit, Tree(git, commit), symbol_index(cache), f"at {commit[:7]}")


def fetch_with_history(git: Clone, remote: Remote, commit: str) -> ReviewTarget:
    """For a clone that is new, and so not shallow."""
    git.open(like=commit)
    git.fetching(lambda shared: remote.fetch(shared, f"+{commit}:refs/autoresearch/default"))
    return fetch_commit(git, remote, commit, None)
