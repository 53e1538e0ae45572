"""What becomes of proposed commits: a local branch, or with approval a new branch on GitHub."""

import itertools
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autoresearch.commands.result import Proposal
from autoresearch.commands.run_folder import run_name
from autoresearch.errors import UnavailableError
from autoresearch.repo.commits import patch_between
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.remote import Remote
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import between
from autoresearch.text.masking import mask_credentials

PATCH_FILE = "changes.patch"


def keep_on_branch(git: Git, proposal: Proposal, command: str, topic: str) -> str:
    """A new local branch. None that exists is moved, and nothing is checked out."""
    # With its run folder's very name, git could not tell the branch from the path.
    name = run_name(command, datetime.now().astimezone(), topic).replace("-", "/", 1)
    names = (f"autoresearch/{name}{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
    # Git cannot have both `autoresearch` and `autoresearch/…`.
    if git.commit("refs/heads/autoresearch"):
        names = (taken.replace("/", "-") for taken in names)
    branch = next(branch for branch in names if not git.commit(f"refs/heads/{branch}"))
    git.run("update-ref", f"refs/heads/{branch}", proposal.tip, "")
    return branch


def move_branch(git: Git, branch: str, old: str, new: str) -> bool:
    """With no `new`, deletes it. False if the user has moved it, or has it checked out: then it is theirs."""
    ref = f"refs/heads/{branch}"
    tip, _, work_tree = git.text("for-each-ref", "--format=%(objectname) %(worktreepath)", ref).partition(" ")
    if tip != old or (work_tree and new != old):
        return False
    if new != old:
        git.run("update-ref", *((ref, new) if new else ("-d", ref)), old)
    return True


@dataclass(frozen=True)
class Patch:
    text: str
    applies: bool
    """False if a credential is masked in a line that git has to match or write."""
    options: tuple[str, ...] = ()
    """For `git apply`."""

    @property
    def advice(self) -> str:
        if not self.applies:
            return f"A credential is masked in {PATCH_FILE}, so that line has to be changed by hand."
        needed = f"Apply {PATCH_FILE} with `git apply --unidiff-zero`: a credential was in its context lines."
        return needed if self.options else ""


def _masked_patch(git: Git, proposal: Proposal, context: int) -> Patch:
    """git takes no notice of what follows a hunk's line numbers."""
    patch = patch_between(git, proposal.base, proposal.tip, context).decode(errors="surrogateescape")
    masked = mask_credentials(patch)
    lines = zip(patch.split("\n"), masked.split("\n"), strict=True)
    applies = all(line == shown or line.startswith("@@") for line, shown in lines)
    return Patch(masked, applies, () if context else ("--unidiff-zero",))


def write_patch(git: Git, proposal: Proposal, file: Path) -> Patch:
    patch = _masked_patch(git, proposal, context=3)
    patch = patch if patch.applies else _masked_patch(git, proposal, context=0)
    file.write_bytes(patch.text.encode(errors="surrogateescape"))
    return patch


def push_branch(git: Git, remote: Remote, proposal: Proposal, branch: str) -> None:
    """The one place that writes to a remote. Only a comment's `--push` leads here."""
    ref = f"refs/heads/{branch}"
    if remote.has(git, ref):
        raise UnavailableError(
            f"The branch `{branch}` exists, and was left as it is.", "Post the command again."
        )
    try:
        remote.push(git, proposal.tip, ref)
    except GitError as error:
        raise UnavailableError(error.problem, "Pushing needs the permission `contents: write`.") from error


def apply_proposal(target: ReviewTarget, proposal: Proposal) -> ReviewTarget:
    """The target with the proposed commits on top. If it had no change, they are the change."""
    change = target.change
    about = replace(change, base=change.base if change.files else proposal.base, head=proposal.tip)
    base = target.base if change.files else target.head.at(proposal.base)
    return between(target, about, base, target.head.at(proposal.tip))
