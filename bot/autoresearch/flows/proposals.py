"""What becomes of proposed commits: a local branch, or with approval a new branch on GitHub."""

import itertools
from datetime import datetime

from autoresearch.core.errors import UnavailableError
from autoresearch.core.product import Proposal
from autoresearch.flows.run_folder import run_name
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.history import Remote


def keep_on_branch(git: Git, proposal: Proposal, command: str, topic: str) -> str:
    """A new local branch. None that exists is moved, and nothing is checked out."""
    # With its run folder's very name, git could not tell the branch from the path.
    name = run_name(command, datetime.now().astimezone(), topic, "task").replace("-", "/", 1)
    names = (f"autoresearch/{name}{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
    # Git cannot have both `autoresearch` and `autoresearch/…`.
    if git.commit("refs/heads/autoresearch"):
        names = (taken.replace("/", "-") for taken in names)
    branch = next(branch for branch in names if not git.commit(f"refs/heads/{branch}"))
    git.run("update-ref", f"refs/heads/{branch}", proposal.tip, "")
    return branch


def push_branch(git: Git, remote: Remote, proposal: Proposal, branch: str) -> None:
    """The one place that writes to a remote. Only a comment's `--push` leads here."""
    ref = f"refs/heads/{branch}"
    if remote.has(git, ref):
        raise UnavailableError(
            f"The branch `{branch}` exists, and was left as it is.", "Give the command again."
        )
    try:
        remote.push(git, proposal.tip, ref)
    except GitError as error:
        raise UnavailableError(error.problem, "Pushing takes `contents: write`.") from error
