"""Says which findings' lines a later change touched, and which changes were reverted.

It walks the changes once, from the oldest, and moves every finding's lines along.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autoresearch.commands.backtest.merged import MergedChange
from autoresearch.domain.outcomes import Aftermath, ChangeOutcome, FindingOutcome, LaterCommit
from autoresearch.repo.changes import diff_entries
from autoresearch.repo.diff import FileChange
from autoresearch.repo.git import Git

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--text", "--ignore-space-at-eol")

FindingKey = tuple[str, str]
"""The change's commit, and the fingerprint."""


class FollowedLines(NamedTuple):
    key: FindingKey
    first: int
    last: int


def _hunks(git: Git, edit: FileChange) -> list[tuple[int, int, int]]:
    """The first old line of each, and how many lines it takes out and puts in."""
    patch = git.run("diff", *_PLAIN, "-U0", "--inter-hunk-context=0", edit.old_blob, edit.blob, "--")
    return [(int(at), int(out or 1), int(put or 1)) for at, out, put in _HUNK.findall(patch)]


def _moved(lines: FollowedLines, hunks: Sequence[tuple[int, int, int]]) -> FollowedLines | None:
    """None if a hunk touches them. One that only adds comes after the line that it names."""
    shift = 0
    for at, removed, added in hunks:
        if (at + removed - 1 if removed else at) < lines.first:
            shift += added - removed
        elif at < lines.last or (removed and at == lines.last):
            return None
    return FollowedLines(lines.key, lines.first + shift, lines.last + shift)


def _follow(git: Git, change: MergedChange, followed: dict[str, list[FollowedLines]]) -> list[FindingKey]:
    """Moves `followed` past the change. Returns the findings that it touches, and follows them no more."""
    touched = []
    edits = (entry.file for entry in diff_entries(git, change.base, change.head))
    edited = [(edit, followed.pop(edit.old_path)) for edit in edits if edit.old_path in followed]
    for edit, all_lines in edited:
        hunks = _hunks(git, edit) if edit.blob else []
        for lines in all_lines:
            if edit.blob and (moved := _moved(lines, hunks)):
                followed[edit.path].append(moved)
            else:
                touched.append(lines.key)
    return touched


def _with_later(finding: FindingOutcome, later: LaterCommit | None) -> FindingOutcome:
    return finding.but(fate=Aftermath.CHANGED_LATER, changed_by=later) if later else finding


def with_hindsight(
    git: Git, changes: Sequence[MergedChange], outcomes: Mapping[str, ChangeOutcome]
) -> list[ChangeOutcome]:
    """`changes` have the latest first, and `outcomes` are those that were reviewed, by commit."""
    followed: dict[str, list[FollowedLines]] = defaultdict(list)
    touched: dict[FindingKey, LaterCommit] = {}
    reverted: dict[str, LaterCommit] = {}
    for change in reversed(changes):
        later = LaterCommit(commit=change.head, title=change.title)
        touched |= dict.fromkeys(_follow(git, change, followed) if followed else (), later)
        reverted |= dict.fromkeys(change.reverts, later)
        for finding in outcomes[change.head].findings if change.head in outcomes else ():
            if finding.fate is Aftermath.UNCHANGED:
                key = (change.head, finding.fingerprint)
                followed[finding.path].append(FollowedLines(key, finding.line, finding.end_line))
    seen = []
    for change in (change for change in changes if change.head in outcomes):
        outcome = outcomes[change.head]
        findings = tuple(_with_later(f, touched.get((change.head, f.fingerprint))) for f in outcome.findings)
        reverts = (reverted[commit.id] for commit in change.commits if commit.id in reverted)
        revert = next((each for each in reverts if each.commit != change.head), None)
        seen.append(outcome.but(findings=findings, reverted_by=revert))
    return seen
