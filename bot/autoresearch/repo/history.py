"""Finds the commits to compare, fetching as much history as that takes."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autoresearch.errors import UsageError
from autoresearch.repo.git import Git

_DEEPENINGS = ("--deepen=50", "--deepen=1000", "--unshallow")
_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(default="", repr=False)

    def fetch(self, git: Git, *args: str) -> None:
        """`args` are options, then what to fetch."""
        options = [arg for arg in args if arg.startswith("--")]
        wanted = [arg for arg in args if arg not in options]
        quietly = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head")
        git.fetch(*quietly, *options, "--end-of-options", self.url, *wanted, env=self.credentials())

    def has(self, git: Git, ref: str) -> bool:
        return bool(git.text("ls-remote", "--end-of-options", self.url, ref, env=self.credentials()))

    def tagged(self, git: Git, name: str) -> list[str]:
        """The ids of that tag and of its commit, if there is such a tag."""
        refs = (f"refs/tags/{name}", f"refs/tags/{name}^{{}}")
        return git.text(
            "ls-remote", "--tags", "--end-of-options", self.url, *refs, env=self.credentials()
        ).split()[::2]

    def push(self, git: Git, commit: str, ref: str) -> None:
        options = ("--quiet", "--no-verify", "--end-of-options")
        git.run("push", *options, self.url, f"{commit}:{ref}", env=self.credentials())

    def credentials(self) -> dict[str, str]:
        """In the environment, so that the token is neither on a command line nor left in .git."""
        if not self.token:
            return {}
        basic = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        key = f"http.{self.url}.extraheader"
        # The empty value drops a header that actions/checkout left: GitHub refuses a request with two.
        return {
            "GIT_CONFIG_COUNT": "2",
            "GIT_CONFIG_KEY_0": key,
            "GIT_CONFIG_VALUE_0": "",
            "GIT_CONFIG_KEY_1": key,
            "GIT_CONFIG_VALUE_1": f"Authorization: basic {basic}",
        }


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


def required_commit(git: Git, ref: str) -> str:
    if commit := git.commit(ref):
        return commit
    if ref == "HEAD":
        raise UsageError("This branch has no commits yet.", "Commit something first.")
    raise UsageError(f"There is no branch, tag or commit `{ref}`.", "Check its spelling, or fetch it first.")


def contains(git: Git, ref: str, commit: str) -> bool:
    tip = git.commit(ref)
    return tip is not None and not git.text("rev-list", "--max-count=1", commit, f"^{tip}", "--")


def is_on_a_main_branch(git: Git, commit: str) -> bool:
    return any(contains(git, ref, commit) for ref in _USUAL_BASES)


def usual_base(git: Git) -> str:
    for ref in _USUAL_BASES:
        if git.commit(ref):
            return ref
    required_commit(git, "HEAD")
    raise UsageError("The branch to compare with is not obvious.", "Name it with --base.")


def merge_base(git: Git, base: str, head: str, remote: Remote) -> str:
    for deepening in _DEEPENINGS:
        if not is_shallow(git):
            break
        found = git.text("merge-base", base, head, ok=(0, 1))
        # In a shallow clone git may name too old an ancestor, when the way to a newer one is cut off.
        if found and not git.text("rev-list", "--max-parents=0", base, head, f"^{found}"):
            return found
        # Local commits are unknown to the remote, but those at which history is cut off came from it.
        remote.fetch(git, deepening, *git.text("rev-list", "--max-parents=0", base, head).split())
    if found := git.text("merge-base", base, head, ok=(0, 1)):
        return found
    raise UsageError("The base and the head share no history.", "Compare with the branch that this one left.")


@contextmanager
def alone_in(git: Git) -> Iterator[None]:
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
