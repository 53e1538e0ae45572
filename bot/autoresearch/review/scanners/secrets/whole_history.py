"""Searches every commit up to an audit's head. A later run reads only what is new, or held a secret."""

import math
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from time import monotonic

from autoresearch import __version__
from autoresearch.progress import say
from autoresearch.repo.git import MAX_FILE_BYTES, Git, GitError
from autoresearch.repo.history import is_shallow
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.scanners.secrets import contents
from autoresearch.review.scanners.secrets.additions import added_secrets
from autoresearch.review.scanners.secrets.contents import utf_8_document
from autoresearch.review.scanners.secrets.history import FileEdit, edits_in
from autoresearch.review.scanners.secrets.kinds import ENTROPY
from autoresearch.review.scanners.secrets.sightings import (
    MESSAGE,
    Sighting,
    Sightings,
    in_file,
    in_message,
    is_wanted,
)
from autoresearch.state.history import HistoryProgress
from autoresearch.text import globs
from autoresearch.values import digest

_MOST_SECONDS = 3600
"""For one run. The next goes on from there."""
_MOST_UNREADABLE = 100
_PROGRESS_SECONDS = 5
_COMMITS_AT_ONCE = 200
_CONTEXT_LINES = 5


@dataclass(frozen=True)
class HistorySearch:
    sightings: Sightings
    """Oldest first."""
    commits: int
    searched: int
    """In this run and earlier ones."""
    shallow: bool
    unreadable: list[str]
    """Each version of a file that git could not give, with why."""


def _may_add_secret(git: Git, edit: FileEdit) -> bool:
    """A look at the new lines alone, as most edits change little of their file."""
    if not edit.old_blobs:
        return True
    content = contents.read(git, edit.path, edit.blob)
    new, old = content.data, contents.read(git, edit.path, edit.old_blobs[0]).data
    if not content.is_whole or max(len(new), len(old)) > MAX_FILE_BYTES or b"PRIVATE KEY" in new:
        return True
    lines, old_lines = new.split(b"\n"), set(old.split(b"\n"))
    added = [at for at, line in enumerate(lines) if line not in old_lines]
    near = {at + step for at in added for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    kept = [lines[at] for at in sorted(near) if 0 <= at < len(lines)]
    document = utf_8_document(b"\n".join(kept))
    unchanged = {hash(text) for text, line in zip(document.lines, kept, strict=False) if line in old_lines}
    return any(secret.kind is not ENTROPY for secret in added_secrets(edit.path, document, [], unchanged))


class _Reader:
    """Gathers what the edits hold, and keeps those that a later run must read again."""

    def __init__(self, target: ReviewTarget) -> None:
        self._target = target
        self.sightings = Sightings()
        self.kept: list[FileEdit] = []
        self.unreadable: list[str] = []

    def _found_in(self, edit: FileEdit) -> list[Sighting]:
        git = self._target.head.git
        if edit.path == MESSAGE:
            return in_message(edit.commit, git.blob(edit.commit).data.partition(b"\n\n")[2])
        found = in_file(self._target, edit, set(), self.sightings) if _may_add_secret(git, edit) else []
        # A match on entropy alone is not worth a look into the past.
        return [sighting for sighting in found if sighting.secret.kind is not ENTROPY]

    def read(self, edit: FileEdit) -> None:
        try:
            found = self._found_in(edit)
        except GitError as error:
            self.unreadable.append(f"{edit.path} in commit {edit.commit[:7]}. {error}")
            self.kept.append(edit)
            return
        self.sightings.found += found
        if found or edit.path in self.sightings.too_large:
            self.kept.append(edit)


def _new_edits(target: ReviewTarget, commits: list[str]) -> Iterator[list[FileEdit]]:
    """For each commit, in order. Renames are not followed, since a file may have moved into the scope."""
    git, scope = target.head.git, target.change.scope

    @lru_cache(maxsize=2**16)
    def is_in_scope(path: str) -> bool:
        return globs.matches(scope, path) and is_wanted(path, target.settings.paths)

    is_everything = all(globs.matches(scope, path) for path in target.head.blobs)
    for start in range(0, len(commits), _COMMITS_AT_ONCE):
        some, by_commit = commits[start : start + _COMMITS_AT_ONCE], defaultdict(list)
        for edit in edits_in(git, "".join(f"{commit}\n" for commit in some).encode()):
            if edit.blob not in edit.old_blobs and is_in_scope(edit.path):
                by_commit[edit.commit].append(edit)
        for commit in some:
            edits = by_commit.pop(commit, [])
            yield [*edits, FileEdit(commit, MESSAGE, "", ())] if edits or is_everything else []


def _parents(git: Git, head: str) -> dict[str, list[str]]:
    """Of each commit, oldest first."""
    listing = git.text("rev-list", "--reverse", "--date-order", "--parents", head, "--")
    return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}


def search_history(target: ReviewTarget, file: Path, interrupt: threading.Event) -> HistorySearch:
    """`file` is where it keeps its progress."""
    git, head, reader = target.head.git, target.change.head, _Reader(target)
    shallow = is_shallow(git)
    ends = sorted(git.shallow_file.read_text().split()) if shallow else []
    rules = digest(__version__, target.change.scope, target.settings.paths.model_dump(mode="json"), ends)
    stored = HistoryProgress.load(file)
    stored = stored if stored.rules == rules else HistoryProgress()
    parents = _parents(git, head)
    # History that was rewritten may have taken a tip with it.
    excluded = "".join(f"^{tip}\n" for tip in stored.tips).encode()
    unseen = git.run("rev-list", "--ignore-missing", "--stdin", head, "--", stdin=excluded).decode().split()
    done = parents.keys() - set(unseen)
    due = [commit for commit in parents if commit not in done]
    again = [FileEdit(*edit) for edit in stored.edits if edit[0] in done]
    if due or again:
        git.prefetch(head, commits=head)
    for edit in again:
        reader.read(edit)
    started, said = monotonic(), -math.inf
    for commit, edits in zip(due, _new_edits(target, due), strict=True):
        now = monotonic()
        if interrupt.is_set() or now - started > _MOST_SECONDS or len(reader.unreadable) > _MOST_UNREADABLE:
            break
        if now - said > _PROGRESS_SECONDS:
            said = now
            say(f"Searching the history for secrets: {len(done):,} of {len(parents):,} commits")
        for edit in edits:
            reader.read(edit)
        done.add(commit)
    tips = done.difference(parent for commit in done for parent in parents[commit])
    HistoryProgress(rules=rules, tips=tuple(sorted(tips)), edits=tuple(reader.kept)).save(file)
    position = {commit: at for at, commit in enumerate(parents)}
    reader.sightings.found.sort(key=lambda sighting: position[sighting.edit.commit])
    return HistorySearch(reader.sightings, len(parents), len(done), shallow, reader.unreadable)
