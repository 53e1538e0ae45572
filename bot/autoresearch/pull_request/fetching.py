"""Fetches a pull request, or a repository's default branch, and reads it as a review target."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autoresearch.github.pulls import Pull
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.history import BaseBranch, Remote, alone_in, is_shallow, merge_base, required_commit
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import read_target, symbol_index, tree_target
from autoresearch.repo.tree import Tree
from autoresearch.values import digest


def cached_clone(cache: Path, url: str) -> Git:
    folder = cache / "clones" / digest(url)
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    with alone_in(git):
        git.run("init", "--quiet", "--bare", "--template=", ".")
    return git


def _depth(git: Git) -> list[str]:
    return ["--depth=50"] if is_shallow(git) or not git.text("for-each-ref", "--count=1") else []


def fetch_target(
    git: Git, pull: Pull, token: str, cache: Path | None, *, lenient: bool = False
) -> ReviewTarget:
    remote, refs = Remote(pull.clone_url, token), f"refs/autoresearch/{pull.address.number}"
    with alone_in(git):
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
    target = read_target(
        about,
        Tree(git, pull.head),
        Tree(git, base),
        symbol_index(cache),
        f"on {pull.base_ref}",
        lenient=lenient,
    )
    return replace(target, base_branch=BaseBranch(remote, pull.base_ref, pull.queued))


def fetch_branch(git: Git, remote: Remote, branch: str, cache: Path | None) -> ReviewTarget:
    """The branch as it stands, with no change."""
    return fetch_commit(git, remote, f"refs/heads/{branch}", cache)


def fetch_commit(git: Git, remote: Remote, wanted: str, cache: Path | None) -> ReviewTarget:
    """`wanted` is its id, or a ref."""
    ref = "refs/autoresearch/default"
    with alone_in(git):
        remote.fetch(git, *_depth(git), f"+{wanted}:{ref}")
        commit = required_commit(git, ref)
    return tree_target(commit, Tree(git, commit), symbol_index(cache), f"at {commit[:7]}")
