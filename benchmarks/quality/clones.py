"""Finds a pull request's commits in the user's clones, which are only ever read."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autoresearch.errors import UsageError
from autoresearch.repo.git import Git
from autoresearch.repo.history import is_shallow
from benchmarks.quality.labels import PullRequest


@dataclass(frozen=True)
class Commits:
    """All that a reviewer is given, so that no label can reach one."""

    clone: Path
    fork: str
    """The merge base. The base branch's tip may be younger than the head, and know how it turned out."""
    head: str

    @contextmanager
    def borrowed(self) -> Iterator[Git]:
        """A scratch repository that reads the clone's objects, since a review writes trees of its own."""
        source = Git(self.clone)
        objects = self.clone / source.text("rev-parse", "--git-path", "objects")
        hashes = source.text("rev-parse", "--show-object-format")
        with tempfile.TemporaryDirectory() as folder, Git(Path(folder)) as git:
            git.run("init", "--bare", f"--object-format={hashes}")
            (git.folder / "objects/info/alternates").write_bytes(bytes(objects) + b"\n")
            yield git


def _clone(clones: Path, repo: str) -> Path:
    joined = repo.replace("/", "+")
    candidates = [clones / joined / "repo", clones / joined, clones / repo]
    for folder in candidates:
        if (folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir()):
            return folder.absolute()
    raise UsageError(f"There is no clone of {repo}.", f"Put one at {' or '.join(map(str, candidates))}.")


def find_commits(clones: Path, pull: PullRequest) -> Commits:
    folder = _clone(clones, pull.repo)
    with Git(folder) as git:
        # Its merge base could be wrong.
        if is_shallow(git):
            raise UsageError(f"{folder} is a shallow clone.", "Run `git fetch --unshallow` there.")
        for role, commit in (("base", pull.base), ("head", pull.head)):
            if not git.commit(commit):
                raise UsageError(
                    f"The {role} of {pull.name}, {commit}, is not in {folder}.",
                    f"Run `git fetch origin {commit}` there.",
                )
        base, head = str(git.commit(pull.base)), str(git.commit(pull.head))
        fork = git.text("merge-base", base, head, ok=(0, 1))
    if fork in ("", head):
        raise UsageError(f"{pull.name} has no change from its base.", "Check its two commits in the data.")
    return Commits(folder, fork, head)
