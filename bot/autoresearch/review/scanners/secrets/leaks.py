"""Reports each secret that a change commits once, wherever and however often it appears."""

import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autoresearch.domain.hits import Extent, Hit, Scan
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.exclusions import Exclusions
from autoresearch.repo.git import MAX_FILE_BYTES
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.scanners.secrets.contents import MAX_SEARCHED_BYTES
from autoresearch.review.scanners.secrets.kinds import ENTROPY
from autoresearch.review.scanners.secrets.left_out import search
from autoresearch.review.scanners.secrets.presence import present_in
from autoresearch.review.scanners.secrets.sightings import (
    MESSAGE,
    Sighting,
    Sightings,
    find_sightings,
    is_wanted,
)
from autoresearch.review.scanners.secrets.whole_history import HistorySearch, search_history
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count
from autoresearch.values import digest

SOURCE = "secrets"
_HARD_CODED_CREDENTIALS = 798
_TOO_LARGE = (
    f"It is over the limit of {MAX_SEARCHED_BYTES // 2**20} MiB, so only its start was searched for secrets. "
    "If it needs no search, add it to paths.ignore on the base branch."
)
_NOT_SEARCHED = Extent("History", False, "To search it for secrets, run the audit from the command line.")


def _without_noise(target: ReviewTarget, sightings: list[Sighting]) -> list[Sighting]:
    paths = {sighting.edit.path for sighting in sightings if sighting.secret.kind is ENTROPY}
    if not paths:
        return sightings
    exclusions = Exclusions(target.rules, target.settings.paths, paths)
    noisy = {path for path in paths if is_test_file(path) or exclusions.reason(path)}
    return [s for s in sightings if s.secret.kind is not ENTROPY or s.edit.path not in noisy]


def _hit(sighting: Sighting, identity: str, *, committed: bool) -> Hit:
    kind, commit, line = sighting.secret.kind, sighting.edit.commit, sighting.secret.line
    rotate = "Revoke and rotate it." if kind.severity.reaches(Severity.HIGH) else "If it is real, rotate it."
    if sighting.edit.path == MESSAGE:
        description = f"It is in the message of commit {commit[:7]}, which anyone with the history can read."
        then = "Then reword the commit. That does not recall the copies that were already fetched."
    elif commit:
        description = f"Commit {commit[:7]} added it. It was taken out later, but is still in the history."
        then = "Rewriting the branch does not recall the copies that were already fetched."
    elif not committed:
        description = "Once it is committed, anyone who can read the repository or its history can use it."
        rotate, then = "Remove it before you commit.", "Read it from the environment or a secret store."
    else:
        description = "Anyone who can read the repository or its history can use it."
        then = "Read the new one from the environment or a secret store."
    return Hit(
        source=SOURCE,
        rule=kind.rule,
        path=sighting.edit.path,
        line=line,
        end_line=line,
        title=f"{kind.name} {'committed' if committed else 'in uncommitted work'}",
        description=description,
        recommendation=f"{rotate} {then}",
        severity=sighting.severity,
        cwe=_HARD_CODED_CREDENTIALS,
        identity=identity,
        is_fact=True,
        commit=commit,
        suppressed=sighting.suppressed,
    )


def _in_left_out_files(target: ReviewTarget) -> Iterator[Hit]:
    """One for each file. It is no part of the change, so by default it does not block."""
    found = search(target.head.left_out)
    for path in target.left_out:
        if (secrets := found[path].secrets) and is_wanted(path, target.settings.paths):
            kinds = ", ".join(sorted({secret.kind.name for secret in secrets}))
            yield Hit(
                source=SOURCE,
                rule="untracked-file",
                path=path,
                line=secrets[0].line,
                end_line=secrets[0].line,
                title=f"{count(len(secrets), 'secret')} in an untracked file that git does not ignore",
                description=f"`git add --all` would commit them ({kinds}). The file was not sent anywhere.",
                recommendation="Add the file to .gitignore.",
                severity=Severity.MEDIUM,
                cwe=_HARD_CODED_CREDENTIALS,
                identity=digest(path),
                is_fact=True,
            )


def _rank(sighting: Sighting) -> tuple[bool, bool, float, bool]:
    is_live = sighting.secret.kind.severity is not Severity.LOW
    return is_live, not sighting.edit.commit, sighting.severity.weight, not sighting.suppressed


def _reported(target: ReviewTarget, sightings: Sightings, interrupt: threading.Event) -> Scan:
    if interrupt.is_set():
        return Scan()
    by_value: dict[str, list[Sighting]] = {}
    for sighting in _without_noise(target, sightings.found):
        by_value.setdefault(sighting.secret.value, []).append(sighting)
    old = sightings.on_base | present_in(target.base, by_value.keys() - sightings.on_base)
    unplaced = [value for value, group in by_value.items() if not any(s.edit.commit for s in group)]
    committed = present_in(Tree(target.head.git, target.change.head), unplaced)
    hits = []
    repeats: Counter[tuple[str, str]] = Counter()
    for value, group in by_value.items():
        if value in old and not any(sighting.exposed for sighting in group):
            continue
        first = group[0]
        if first.secret.kind.guessable:
            # Named for where it first appeared, so the name says nothing about the value.
            origin = first.edit.path, first.label
            repeats[origin] += 1
            identity = digest(origin, repeats[origin])
        else:
            identity = digest(value)
        # A live use counts before a harmless one, and a place that can be edited before the history.
        shown = max(group, key=_rank)
        in_history = value in committed or any(sighting.edit.commit for sighting in group)
        hits.append(_hit(shown, identity, committed=in_history))
    secrets = (group[0].secret for group in by_value.values())
    too_large = sorted(sightings.too_large.items())
    unread = tuple((path, _TOO_LARGE) for path, is_binary in too_large if not is_binary)
    limit = f"Only the first {MAX_FILE_BYTES:,} bytes of the binary file"
    return Scan(
        hits=(*hits, *_in_left_out_files(target)),
        finished=frozenset([] if unread else [SOURCE]),
        notes=tuple(
            f"{limit} `{path}` were searched for secrets." for path, is_binary in too_large if is_binary
        ),
        unread=unread,
        secrets=frozenset(piece for secret in secrets for piece in secret.pieces or [secret.value]),
    )


def _extent(past: HistorySearch) -> Extent:
    commits = count(past.commits, "commit")
    if past.unreadable:
        versions = count(len(past.unreadable), "old file")
        detail = f"{versions} could not be searched for secrets, such as {past.unreadable[0]}"
    elif past.searched < past.commits:
        detail = f"Only {past.searched:,} of {commits} were searched for secrets. Run it again to go on."
    elif past.shallow:
        detail = (
            f"This clone is shallow, so only its {commits} could be searched for secrets. "
            "Run `git fetch --unshallow`, and audit again."
        )
    else:
        return Extent("History", True, f"It was searched for secrets, up to this commit: {commits}.")
    return Extent("History", False, detail)


def find(target: ReviewTarget, interrupt: threading.Event, history: Path | None = None) -> Scan:
    """With `history`, the file for its progress, the whole history is searched too."""
    sightings = find_sightings(target, interrupt)
    if history is None:
        scan = _reported(target, sightings, interrupt)
        return replace(scan, extent=(_NOT_SEARCHED,)) if target.change.scope else scan
    past = search_history(target, history, interrupt)
    both = Sightings(
        past.sightings.found + sightings.found, too_large=past.sightings.too_large | sightings.too_large
    )
    scan, extent = _reported(target, both, interrupt), _extent(past)
    return replace(
        scan,
        finished=scan.finished if extent.checked else frozenset(),
        problems=(extent.detail,) if past.unreadable or past.searched < past.commits else (),
        extent=(extent,),
    )
