"""Reports each secret that a change commits once, wherever and however often it appears."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from autoresearch.domain.hits import Hit, Scan
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.exclusions import Exclusions
from autoresearch.repo.git import MAX_FILE_BYTES
from autoresearch.repo.search import values_in
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Document, Tree
from autoresearch.review.scanners.secrets.additions import added_secrets, as_text
from autoresearch.review.scanners.secrets.history import FileEdit, edits
from autoresearch.review.scanners.secrets.kinds import ENTROPY, Secret
from autoresearch.review.scanners.secrets.left_out import search
from autoresearch.review.scanners.suppressions import SECRET, suppressing_lines
from autoresearch.settings.schema import PathSettings
from autoresearch.settings.severity import Severity
from autoresearch.text import globs
from autoresearch.text.plaintext import count
from autoresearch.values import digest

SOURCE = "secrets"
_HARD_CODED_CREDENTIALS = 798
_NAMES = (SECRET, "S105", "S106", "S107")


class _Sighting(NamedTuple):
    edit: FileEdit
    secret: Secret
    label: str
    """The word before it, which is usually a variable's name."""
    suppressed: bool
    exposed: bool
    """The edit removes the comment that suppressed it."""

    @property
    def severity(self) -> Severity:
        kind = self.secret.kind
        return kind.in_tests if kind.in_tests and is_test_file(self.edit.path) else kind.severity


def _is_wanted(path: str, settings: PathSettings) -> bool:
    is_included = not settings.include or globs.matches(settings.include, path)
    return is_included and not globs.matches(settings.ignore, path)


def _comments(document: Document, number: int) -> list[str]:
    return [document.lines[n - 1] for n in suppressing_lines(document, [number], _NAMES)]


def _sighting(edit: FileEdit, secret: Secret, document: Document, earlier: list[Document]) -> _Sighting:
    before = document.lines[secret.line - 1].partition(secret.value)[0]
    label = "".join(re.findall(r"\w+", before[-80:])[-1:])
    suppressed = bool(_comments(document, secret.line))
    were_suppressed = [
        bool(_comments(old, number))
        for old in earlier
        if secret.value in old.text
        for number, line in enumerate(old.lines, 1)
        if secret.value in line
    ]
    exposed = bool(were_suppressed) and all(were_suppressed) and not (suppressed or edit.commit)
    return _Sighting(edit, secret, label, suppressed, exposed)


def _sightings(target: ReviewTarget) -> tuple[list[_Sighting], set[str]]:
    """Also the files that are too large to read to the end."""
    git = target.head.git
    seen: dict[tuple[object, ...], list[tuple[Secret, Document, list[Document]]]] = {}
    sightings, too_large = [], set()
    for edit in edits(target):
        if not _is_wanted(edit.path, target.settings.paths):
            continue
        # The final tree mostly repeats an edit that one commit made.
        if edit[1:] not in seen:
            blob = git.blob(edit.blob)
            document = as_text(edit.path, blob)
            if document.text and blob.size > MAX_FILE_BYTES:
                too_large.add(edit.path)
            earlier = [as_text(edit.path, git.blob(oid)) for oid in edit.old_blobs if document.text]
            seen[edit[1:]] = [(s, document, earlier) for s in added_secrets(edit.path, document, earlier)]
        sightings += [_sighting(edit, *found) for found in seen[edit[1:]]]
    return sightings, too_large


def _without_noise(target: ReviewTarget, sightings: list[_Sighting]) -> list[_Sighting]:
    paths = {sighting.edit.path for sighting in sightings if sighting.secret.kind is ENTROPY}
    if not paths:
        return sightings
    exclusions = Exclusions(target.rules, target.settings.paths, paths)
    noisy = {path for path in paths if is_test_file(path) or exclusions.reason(path)}
    return [s for s in sightings if s.secret.kind is not ENTROPY or s.edit.path not in noisy]


def _hit(sighting: _Sighting, identity: str, *, committed: bool) -> Hit:
    kind, commit, line = sighting.secret.kind, sighting.edit.commit, sighting.secret.line
    rotate = "Revoke and rotate it." if kind.severity.reaches(Severity.HIGH) else "If it is real, rotate it."
    if commit:
        description = f"Commit {commit[:7]} added it. It was taken out later, but is still in the history."
        then = "Rewriting the branch does not recall the copies that were already fetched."
    elif not committed:
        description = "Once it is committed, anyone who can read the repository or its history can use it."
        rotate, then = "Take it out before you commit.", "Read it from the environment or a secret store."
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
        if (secrets := found[path].secrets) and _is_wanted(path, target.settings.paths):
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


def find(target: ReviewTarget) -> Scan:
    sightings, too_large = _sightings(target)
    by_value: dict[str, list[_Sighting]] = {}
    for sighting in _without_noise(target, sightings):
        by_value.setdefault(sighting.secret.value, []).append(sighting)
    old = values_in(target.base, by_value)
    committed = values_in(Tree(target.head.git, target.change.head), by_value)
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
        shown = max(group, key=lambda s: (not s.edit.commit, s.severity.weight, not s.suppressed))
        in_history = value in committed or any(sighting.edit.commit for sighting in group)
        hits.append(_hit(shown, identity, committed=in_history))
    secrets = (group[0].secret for group in by_value.values())
    limit = f"Only the first {MAX_FILE_BYTES:,} bytes"
    return Scan(
        hits=(*hits, *_in_left_out_files(target)),
        finished=frozenset([SOURCE]),
        notes=tuple(f"{limit} of `{path}` were searched for secrets." for path in sorted(too_large)),
        secrets=frozenset(piece for secret in secrets for piece in secret.pieces or [secret.value]),
    )
