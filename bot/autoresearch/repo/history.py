"""Finds the commits to compare, fetching as much history as that takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch.errors import UsageError
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.remote import Remote
from autoresearch.text.plaintext import list_names

_DEEPENINGS = ("--deepen=50", "--deepen=1000", "--unshallow")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
# Where git looks for a name. It takes the first that exists, which puts a tag before a branch.
_PLACES = ("refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_MOST_NAMED = 5


@dataclass(frozen=True)
class BaseBranch:
    """The branch that a pull request is to be merged into."""

    remote: Remote
    name: str
    queued: bool = False
    """Whether the change is a merge queue's group, whose head is the result of merging."""


def is_shallow(git: Git) -> bool:
    return git.shallow_file.exists()


def line_messages(git: Git, commit: str, path: str, line: int) -> list[str]:
    """Of the last commits that changed a line, with their dates. Not their code, which may hold secrets."""
    plain = ("--no-patch", "--no-textconv", "--no-ext-diff", "--no-show-signature", "--no-color")
    output = git.run(
        *("log", "-3", *plain, "--format=%x00%as %B", f"-L{line},{line}:{path}", commit),
        # A partial clone would fetch each old version of the file by itself.
        env={"GIT_NO_LAZY_FETCH": "1"},
        seconds=20,
    )
    messages = [text.strip() for text in output.decode(errors="replace").split("\0")[1:]]
    return messages + [
        "(This clone is shallow, so the oldest of these may not have changed it.)"
    ] * is_shallow(git)


def _meanings(git: Git, name: str) -> dict[str, str]:
    """The refs that a short name could stand for, with their commits."""
    names = [place.format(name) for place in _PLACES]
    listing = git.text("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", *names)
    return {ref: ids[-1] for ref, *ids in map(str.split, listing.splitlines()) if ref in names}


def required_commit(git: Git, ref: str) -> str:
    name = re.split(r"[~^:]|@\{", ref)[0]
    is_exact = re.fullmatch(r"HEAD|refs/.*|[0-9a-f]{40,64}", name)
    if not is_exact and len(set((meanings := _meanings(git, name)).values())) > 1:
        raise UsageError(
            f"The name `{name}` is ambiguous: {list_names(list(meanings), _MOST_NAMED)} "
            "are different commits.",
            "Give the full name of the one that you mean.",
        )
    if commit := git.commit(ref):
        return commit
    if ref == "HEAD":
        raise UsageError("This branch has no commits yet.", "Commit something first.")
    remote = default_remote(git)
    if git.commit(f"refs/remotes/{remote}/{ref}"):
        remedy = f"The remote has one: give `{remote}/{ref}`."
    else:
        remedy = f"Check its spelling. If this clone lacks it, {_how_to_fetch(remote, name)}"
    raise UsageError(f"There is no branch, tag or commit `{ref}`.", remedy)


def _how_to_fetch(remote: str, branch: str) -> str:
    """In a clone of a single branch, as most shallow ones are, a plain fetch makes no ref."""
    return f"run `git fetch {remote} {branch}:refs/remotes/{remote}/{branch}`."


def default_remote(git: Git) -> str:
    remotes = git.text("remote").split()
    return remotes[0] if remotes and "origin" not in remotes else "origin"


def contains(git: Git, ref: str, commit: str) -> bool:
    tip = git.commit(ref)
    return tip is not None and not git.text("rev-list", "--max-count=1", commit, f"^{tip}", "--")


def _usual_bases(git: Git) -> Iterator[str]:
    """Branches only, by their full names."""
    remote = default_remote(git)
    yield from (f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master"))
    yield from (f"refs/heads/{name}" for name in _USUAL_BRANCHES)
    if name := git.text("config", "init.defaultBranch", ok=(0, 1)):
        yield from (f"refs/remotes/{remote}/{name}", f"refs/heads/{name}")


def is_on_a_main_branch(git: Git, commit: str, but: str = "") -> bool:
    """`but` is a ref that does not count, as a fork's branch may be called `master`."""
    return any(contains(git, ref, commit) for ref in _usual_bases(git) if ref != but)


def usual_base(git: Git) -> str:
    """By its short name, unless another ref has that too."""
    for ref in _usual_bases(git):
        if git.commit(ref):
            short = ref.split("/", 2)[2]
            return short if list(_meanings(git, short)) == [ref] else ref
    required_commit(git, "HEAD")
    remedy = f"Name it with --base. If this clone lacks it, {_how_to_fetch(default_remote(git), 'main')}"
    raise UsageError("The base branch could not be detected.", remedy)


def merge_base(git: Git, base: str, head: str, remote: Remote | None = None) -> str:
    """By default, history comes from the repository's own remote."""
    for deepening in _DEEPENINGS:
        if not is_shallow(git):
            break
        found = git.text("merge-base", base, head, ok=(0, 1))
        # In a shallow clone git may name too old an ancestor, when the way to a newer one is cut off.
        if found and not git.text("rev-list", "--max-parents=0", base, head, f"^{found}"):
            return found
        # Local commits are unknown to the remote, but those at which history is cut off came from it.
        ends = git.text("rev-list", "--max-parents=0", base, head).split()
        try:
            (remote or Remote(default_remote(git))).fetch(git, deepening, *ends)
        except GitError as error:
            if remote:
                raise
            raise GitError(
                f"This is a shallow clone, and its missing history could not be fetched. {error.problem}",
                f"{error.remedy} Or clone with the whole history.",
            ) from error
    if found := git.text("merge-base", base, head, ok=(0, 1)):
        return found
    raise UsageError(
        "The base and the head share no history.",
        "Use --base to name the branch that this one was created from.",
    )
