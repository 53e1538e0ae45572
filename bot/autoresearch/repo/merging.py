"""Works out what a pull request's tests run on: the base branch's tip, and the result of merging."""

import re
from dataclasses import replace

from autoresearch.errors import UnavailableError
from autoresearch.repo.commits import IDENTITY
from autoresearch.repo.git import Git, GitError, path_from
from autoresearch.repo.history import BaseBranch, alone_in, is_shallow, merge_base, required_commit
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import between
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import listed

_MERGE_TREE_SINCE = (2, 38)
_MOST_NAMED = 5
# Ways in which a project reads its own tags or history, or has its CI fetch them.
_USES_HISTORY = (
    r"""git(["', ]|\[)+(describe|tag|rev-list|log)|["']describe["'], *["']-|fetch-depth: *["']?0|fetch-tags"""
    r"|setuptools[_-](scm|git)|(hatch|flit)[_-](vcs|scm)|dynamic-versioning|versioneer|versioningit|dunamai"
    r"""|source *= *["'](scm|vcs)|pbr *= *True|git-version|vergen|git-describe|git-rev-sync|nebula.release"""
)
_NOT_PROSE = (":/", ":(top,exclude)*.md", ":(top,exclude)*.rst")


class ConflictError(UnavailableError):
    pass


def merge(git: Git, base: str, head: str, branch: str) -> str:
    """A commit that merges the two, as GitHub would. No ref moves."""
    if tuple(map(int, re.findall(r"\d+", git.text("version"))[:2])) < _MERGE_TREE_SINCE:
        raise GitError("This git is too old to merge the change with its base.", "Install git 2.38 or newer.")
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    tree, *conflicts = git.run("merge-tree", *options, base, head, ok=(0, 1)).rstrip(b"\0").split(b"\0")
    if conflicts:
        paths = listed(list(map(path_from, conflicts)), _MOST_NAMED)
        raise ConflictError(
            f"The change conflicts with `{branch}` in {paths}.",
            f"Merge `{branch}` into it, resolve the conflicts, and push.",
        )
    arguments = ("--no-gpg-sign", "-p", base, "-p", head, "-m", f"Merge {head} into {base}", tree.decode())
    return git.text("commit-tree", *arguments, env=IDENTITY)


def _queue_start(git: Git, branch: BaseBranch, group: str) -> str:
    """The group's own base is the entry before it, which may never pass."""
    ref = f"refs/autoresearch/queue/{branch.name}"
    with alone_in(git):
        branch.remote.fetch(git, f"+refs/heads/{branch.name}:{ref}")
        return merge_base(git, required_commit(git, ref), group, branch.remote)


def as_merged(target: ReviewTarget, onto: str = "") -> ReviewTarget:
    """`onto` stands in for the base branch's tip. A local change stays as it is."""
    git, branch, change = target.head.git, target.base_branch, target.change
    if branch is None or not (change.files or branch.queued):
        return target
    base = _queue_start(git, branch, change.head) if branch.queued else onto or target.rules.oid
    # A group that has been merged meanwhile keeps the base that it had.
    if base in (change.base, change.head):
        return target
    head = change.head if branch.queued else merge(git, base, change.head, branch.name)
    merged = between(target, replace(change, base=base, head=head), Tree(git, base), Tree(git, head))
    return replace(merged, merged_head="" if branch.queued else change.head)


def fetch_tags(target: ReviewTarget) -> None:
    """With the whole history, if the project looks at either. A review fetches only recent commits."""
    git, branch = target.head.git, target.base_branch
    if branch and git.text(
        "grep", "-IlE", "-e", _USES_HISTORY, target.head.oid, target.base.oid, "--", *_NOT_PROSE, ok=(0, 1)
    ):
        with alone_in(git):
            depth = ["--unshallow"] if is_shallow(git) else []
            commits = (target.change.base, target.merged_head or target.change.head)
            branch.remote.fetch(git, *depth, "+refs/tags/*:refs/tags/*", *commits)
