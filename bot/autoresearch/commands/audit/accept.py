"""Adds findings to the file of accepted ones."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

import safer

from autoresearch.commands.audit.local import records_of
from autoresearch.domain.findings import Confidence, Finding, Triage
from autoresearch.domain.places import Place
from autoresearch.errors import UsageError
from autoresearch.repo.git import Git
from autoresearch.repo.history import contains
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.tracking.accepted import entry_for
from autoresearch.settings.file import ACCEPTED_PATH
from autoresearch.state.accepted import decode, with_entries
from autoresearch.text.decoding import decode_text
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact_and_clip

_SHORTEST_ID = 6
_NEEDED = "fingerprint gate title description recommendation category severity confidence cwe rule"
_AUDIT_FIRST = "Run `autoresearch security --scope .` here first, or give its review.json with --from."


def last_day(text: str | None) -> date | None:
    if text is None:
        return None
    try:
        day = date.fromisoformat(text.strip())
    except ValueError as error:
        raise UsageError(f"--until cannot be `{one_line(text)}`.", "Write it as YYYY-MM-DD.") from error
    if day < datetime.now(UTC).date():
        raise UsageError(f"{day} has passed.", "Give --until a later date, or leave it out.")
    return day


def audited_here(git: Git, cache: Path) -> tuple[Sequence[Finding], Sequence[Finding]]:
    """What the latest audit reported; and all that any audit has open, accepted or not."""
    records = [record for _, record in records_of(git, cache)]
    records = [r for r in records if git.commit(r.commit) and contains(git, "HEAD", r.commit)] or records
    if not records:
        raise UsageError("This repository has not been audited on this machine.", _AUDIT_FIRST)
    return records[0].reported, [f for r in records for f in (*r.reported, *r.review.findings) if f.is_open]


def _from_json(data: dict[str, object]) -> Finding:
    # Of the scanners' findings, only a secret or an advisory has high confidence.
    is_fact = data["rule"] and data["confidence"] == Confidence.HIGH
    own = {"place": Place.model_validate(data), "triage": None if is_fact else Triage.DUE}
    return Finding.model_validate({key: data[key] for key in _NEEDED.split()} | own)


def audited_elsewhere(report: Path) -> tuple[Sequence[Finding], Sequence[Finding]]:
    """The same, from a review.json."""
    remedy = "Give the review.json of an audit's run folder, or what `--format json` printed."
    try:
        data = json.loads(decode_text(report.read_bytes()))
        reported = list(map(_from_json, data["findings"]))
        accepted = list(map(_from_json, data.get("accepted", ())))
    except OSError as error:
        raise UsageError(f"{report} cannot be read: {error.strerror}.", remedy) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{report} is not an Autoresearch report.", remedy) from error
    return reported, [*reported, *accepted]


def named(typed: Sequence[str], findings: Sequence[Finding]) -> list[Finding]:
    """An ID may be cut short. Of two findings with one ID, the first counts."""
    by_id = {finding.fingerprint: finding for finding in reversed(findings)}
    chosen = {}
    for name in re.findall(r"[^\s,;`'\"\u2018\u2019\u201c\u201d]+", " ".join(typed).lower()):
        matches = [key for key in by_id if key.startswith(name)]
        if len(name) < _SHORTEST_ID or len(matches) > 1:
            raise UsageError(f"`{name}` is too short for an ID.", "Give all 12 characters.")
        if not matches:
            raise UsageError(
                f"No open finding has the ID `{name}`, so nothing was accepted.",
                "Copy it from the audit's report. If that ran elsewhere, give its review.json with --from.",
            )
        chosen[matches[0]] = by_id[matches[0]]
    return list(chosen.values())


def accept(target: ReviewTarget, findings: Sequence[Finding], reason: str, until: date | None) -> None:
    """`target` is the work tree. The file keeps its comments and its line endings."""
    file, reason = target.head.git.folder / ACCEPTED_PATH, one_line(redact_and_clip(reason, 500))
    ordered = sorted(findings, key=lambda finding: (finding.place.path, finding.place.line))
    entries = [entry_for(target, finding, reason, until) for finding in ordered]
    if file.is_symlink() or file.parent.is_symlink():
        raise UsageError(
            f"{ACCEPTED_PATH} is behind a symbolic link, which audits do not follow.", "Remove the link."
        )
    try:
        old = file.read_bytes() if file.exists() else b""
        text = with_entries(decode(old), entries)
        file.parent.mkdir(exist_ok=True)
        draft, newline = file.with_suffix(".tmp"), "\r\n" if b"\r" in old else "\n"
        with safer.open(file, "w", encoding="utf-8", newline=newline, temp_file=draft) as stream:
            stream.write(text)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}.", "Check its permissions.") from error
