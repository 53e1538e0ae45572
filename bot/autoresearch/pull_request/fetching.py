"""Fetches a pull request, or a repository's default branch, and reads it as a review target."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autoresearch.github.pulls import Pull
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.history import Remote, is_shallow, merge_base, required_commit
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import read_target, symbol_index, tree_target
from autoresearch.repo.tree import Tree
from autoresearch.values import digest


@contextmanager
def _alone_in(git: Git) -> Iterator[None]:
    """The App's jobs share a clone, and two fetches at once would trip over each other's lock files."""
    from filelock import lock_descriptor  # slow to import

    # The folder itself is locked, since a lock file would litter the user's checkout.
    descriptor = os.open(git.folder, os.O_RDONLY)
    try:
        lock_descriptor(descriptor)
        # Only a killed git leaves these. A checkout of the user's keeps its own in .git, out of reach.
        if (git.folder / "HEAD").exists() and not (git.folder / ".git").exists():
            for stale in (*git.folder.glob("*.lock"), *git.folder.glob("refs/**/*.lock")):
                stale.unlink()
        yield
    finally:
        os.close(descriptor)


def cached_clone(cache: Path, url: str) -> Git:
    folder = cache / "clones" / digest(url)
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    with _alone_in(git):
        git.run("init", "--quiet", "--bare", "--template=", ".")
    return git


def _depth(git: Git) -> list[str]:
    return ["--depth=50"] if is_shallow(git) or not git.text("for-each-ref", "--count=1") else []


def fetch_target(
    git: Git, pull: Pull, token: str, cache: Path | None, *, lenient: bool = False
) -> ReviewTarget:
    remote, refs = Remote(pull.clone_url, token), f"refs/autoresearch/{pull.address.number}"
    with _alone_in(git):
        depth, base = _depth(git), pull.base
        if pull.is_open and not pull.queued:
            # `base.sha` lags behind the branch, and would miss settings that were fixed since the last push.
            head = [] if git.commit(pull.head) else [f"+{pull.head}:{refs}/head"]
            with suppress(GitError):
                remote.fetch(git, *depth, f"+refs/heads/{pull.base_ref}:{refs}/base", *head)
                base = git.commit(f"{refs}/base") or base
        wanted = (("base", base), ("head", pull.head))
        if missing := [f"+{sha}:{refs}/{name}" for name, sha in wanted if not git.commit(sha)]:
            remote.fetch(git, *depth, *missing)
        about = Change(merge_base(git, base, pull.head, remote), pull.head, (), pull.title, pull.description)
    return read_target(
        about,
        Tree(git, pull.head),
        Tree(git, base),
        symbol_index(cache),
        f"on {pull.base_ref}",
        lenient=lenient,
    )


def fetch_branch(git: Git, remote: Remote, branch: str, cache: Path | None) -> ReviewTarget:
    """The branch as it stands, with no change."""
    ref = "refs/autoresearch/default"
    with _alone_in(git):
        remote.fetch(git, *_depth(git), f"+refs/heads/{branch}:{ref}")
        commit = required_commit(git, ref)
    return tree_target(commit, Tree(git, commit), symbol_index(cache), f"at {commit[:7]}")
