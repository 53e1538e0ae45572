"""The last lines of a run: what it changed, and the command that takes it. Each command has its own line."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from autoresearch.commands.proposals import PATCH_FILE, Patch
from autoresearch.commands.result import Proposal
from autoresearch.repo.commits import uncommitted_in
from autoresearch.repo.git import Git
from autoresearch.repo.history import contains
from autoresearch.sandbox.user_data import DataMount

# So wide that git shortens no path.
_STAT = ("--stat=5000,4096", "--stat-graph-width=20")


def _diffstat(git: Git, proposal: Proposal) -> list[str]:
    stat = git.text("-c", "core.quotePath=false", "diff-tree", "-r", *_STAT, proposal.base, proposal.tip)
    return [line.removeprefix(" ") for line in stat.split("\n") if line]


def how_to_merge(git: Git, proposal: Proposal, branch: str, patch: Patch, folder: Path) -> list[str]:
    """`folder` holds the patch."""
    if uncommitted_in(git, proposal.base):
        # Run in a subfolder, `git apply` would pass over the files outside it without a word.
        place = () if Path.cwd() == git.folder else ("-C", str(git.folder))
        lead = "git will not merge while you have uncommitted work. To apply the changes on top of it:"
        command = ["git", *place, "apply", *patch.options, str((folder / PATCH_FILE).absolute())]
        return [*_diffstat(git, proposal), *([lead, shlex.join(command)] if patch.applies else [])]
    elsewhere = f", on the branch that has {proposal.base[:7]}"
    lead = f"To merge the changes{'' if contains(git, 'HEAD', proposal.base) else elsewhere}:"
    return [*_diffstat(git, proposal), lead, f"git merge {shlex.quote(branch)}"]


def how_to_run_plan(folder: Path, mounts: Sequence[DataMount]) -> list[str]:
    """A plan's folder records no mounts: only the command line may open the user's files to a run."""
    command = shlex.join(["autoresearch", "loop", "--from", str(folder)])
    return ["To run the plan:", " ".join([command, *(mount.flag for mount in mounts)])]
