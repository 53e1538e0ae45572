"""Works out what a pull request's tests run on: the base branch's tip, and the result of merging."""

from dataclasses import replace

from autoresearch.errors import UnavailableError
from autoresearch.folders import scratch_folder
from autoresearch.repo.checkout import AS_COMMITTED
from autoresearch.repo.commits import IDENTITY
from autoresearch.repo.git import Git, path_from
from autoresearch.repo.git_version import git_version
from autoresearch.repo.history import BaseBranch, is_shallow, merge_base, required_commit
from autoresearch.repo.index import scratch_index
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import between
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import list_names
from autoresearch.values import digest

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


def _merge_in_memory(git: Git, base: str, head: str) -> tuple[bytes, list[bytes]]:
    """The tree, and the paths that conflict."""
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    tree, *conflicts = git.run("merge-tree", *options, base, head, ok=(0, 1)).rstrip(b"\0").split(b"\0")
    return tree, conflicts


def _merge_on_disk(git: Git, base: str, head: str) -> tuple[bytes, list[bytes]]:
    """The same, for the older git of many container images. It writes only the files that are merged."""
    ancestors = git.text("merge-base", "--all", base, head).split()
    with scratch_folder() as folder, scratch_index(git) as run:
        run("read-tree", base)
        where = (*AS_COMMITTED, f"--work-tree={folder}")
        run(*where, "merge-recursive", *ancestors, "--", base, head, ok=(0, 1))
        unmerged = run("ls-files", "--unmerged", "-z").split(b"\0")[:-1]
        conflicts = sorted({entry.partition(b"\t")[2] for entry in unmerged})
        return b"" if conflicts else run("write-tree").strip(), conflicts


def merge(git: Git, base: str, head: str, branch: str) -> str:
    """A commit that merges the two, as GitHub would. No ref moves."""
    how = _merge_in_memory if git_version() >= _MERGE_TREE_SINCE else _merge_on_disk
    tree, conflicts = how(git, base, head)
    if conflicts:
        paths = list_names(list(map(path_from, conflicts)), _MOST_NAMED)
        raise ConflictError(
            f"The change conflicts with `{branch}` in {paths}.",
            f"Merge `{branch}` into it, resolve the conflicts, and push.",
        )
    arguments = ("--no-gpg-sign", "-p", base, "-p", head, "-m", f"Merge {head} into {base}", tree.decode())
    return git.text("commit-tree", *arguments, env=IDENTITY)


def _queue_start(git: Git, branch: BaseBranch, group: str) -> str:
    """The group's own base is the entry before it, which may never pass."""
    ref = f"refs/autoresearch/queue/{digest(branch.name)}"

    def fetch(shared: Git) -> str:
        branch.remote.fetch(shared, f"+refs/heads/{branch.name}:{ref}")
        return merge_base(shared, required_commit(shared, ref), group, branch.remote)

    return git.fetching(fetch)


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
    commits = (target.change.base, target.merged_head or target.change.head)

    def fetch(shared: Git) -> None:
        assert branch
        depth = ["--unshallow"] if is_shallow(shared) else []
        branch.remote.fetch(shared, *depth, "+refs/tags/*:refs/tags/*", *commits)
        # Damage that only the project's own git came upon would pass for a failing test.
        shared.run("rev-list", "--quiet", "--objects", "--tags", *commits, "--")

    if branch and git.text(
        "grep", "-IlE", "-e", _USES_HISTORY, target.head.oid, target.base.oid, "--", *_NOT_PROSE, ok=(0, 1)
    ):
        git.fetching(fetch)
