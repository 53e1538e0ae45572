"""Things about a change that its readers should be told, whatever the gates say."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime

from autoresearch.errors import ExplainedError, UsageError
from autoresearch.repo.configuration import check_shared_file, lock_notice, read_settings
from autoresearch.repo.diff import Change
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.file import ACCEPTED_PATH, SETTINGS_AND_COPY
from autoresearch.settings.loosening import loosened_keys
from autoresearch.settings.source import SHARED_PATH
from autoresearch.state.accepted import AcceptedEntry, read_accepted
from autoresearch.text.injection import injection_attempt
from autoresearch.text.plaintext import clip, count, list_names
from autoresearch.text.redaction import redact

_MOST_FLAGS = 5
_STALE_AFTER_DAYS = 30


def _attempts(change: Change) -> Iterator[str]:
    for where, text in (("the title", change.title), ("the description", change.description)):
        if phrase := injection_attempt(text):
            yield f"“{phrase}” in {where}"
    for file in change.files:
        if phrase := injection_attempt("\n".join(line.text for line in file.lines("+"))):
            number = next((f":{line.new}" for line in file.lines("+") if injection_attempt(line.text)), "")
            yield f"“{phrase}” at `{file.path}{number}`"


def _edited_rules(target: ReviewTarget) -> Iterator[str]:
    touched = {path for file in target.change.files for path in (file.path, file.old_path)}
    guidelines = target.settings.guidelines
    rules = [
        p for p in touched if p in SETTINGS_AND_COPY or p in guidelines or p.rpartition("/")[2] in guidelines
    ]
    if rules:
        names = ", ".join(f"`{path}`" for path in sorted(rules)[:_MOST_FLAGS])
        yield (
            f"This change edits {names}. That takes effect once merged: this review uses the base branch's "
            "version."
        )
    if (
        touched.intersection(SETTINGS_AND_COPY)
        and not target.settings_only
        and (problem := invalid_settings(target))
    ):
        yield problem
    if touched.intersection(SETTINGS_AND_COPY):
        with suppress(UsageError):
            if keys := loosened_keys(read_settings(target.base), read_settings(target.head)):
                names = ", ".join(f"`{key}`" for key in keys)
                yield f"Once merged, these settings can let more through: {names}."


def _locked_keys(target: ReviewTarget) -> Iterator[str]:
    edited = any(target.base.blobs.get(path) != target.head.blobs.get(path) for path in SETTINGS_AND_COPY)
    with suppress(UsageError):
        if (edited or target.settings.locked) and (
            notice := lock_notice(target.head if edited else target.rules)
        ):
            yield notice


def _edited_acceptances(target: ReviewTarget) -> Iterator[str]:
    if target.base.blobs.get(ACCEPTED_PATH) == target.head.blobs.get(ACCEPTED_PATH):
        return
    yield (
        f"This change edits `{ACCEPTED_PATH}`. That takes effect once merged: this review uses the base "
        "branch's version."
    )
    before: Collection[AcceptedEntry] = ()
    with suppress(ExplainedError):
        before = set(read_accepted(target.base))
    try:
        added = [entry for entry in read_accepted(target.head) if entry not in before]
    except ExplainedError as error:
        yield f"The new file is not valid, and would stop every later audit. {error.problem}"
        return
    if added:
        names = [f"“{clip(entry.title, 160)}” in `{entry.path}`" for entry in added]
        yield f"Once merged, it accepts {count(len(added), 'finding')}: {list_names(names, _MOST_FLAGS)}."


def invalid_settings(target: ReviewTarget) -> str:
    try:
        read_settings(target.head)
        if target.base.blobs.get(SHARED_PATH) != target.head.blobs.get(SHARED_PATH):
            check_shared_file(target.head)
    except UsageError as error:
        return redact(f"The new settings are not valid, and would stop every later review. {error.problem}")
    return ""


def change_notices(target: ReviewTarget) -> list[str]:
    notes = (
        []
        if target.change.scope
        else [*_edited_rules(target), *_locked_keys(target), *_edited_acceptances(target)]
    )
    if attempts := list(_attempts(target.change)):
        more = (
            f", and {count(len(attempts) - _MOST_FLAGS, 'more place')}" if len(attempts) > _MOST_FLAGS else ""
        )
        named = "; ".join(attempts[:_MOST_FLAGS])
        notes.append(f"Possible prompt injection, for a person to look at: {named}{more}.")
    return list(map(redact, notes))


def age_notice(analysed_at: datetime | None, now: datetime) -> list[str]:
    days = (now - analysed_at).days if analysed_at else 0
    if days <= _STALE_AFTER_DAYS:
        return []
    return [
        f"Age warning: parts of this review are {days} days old. To review everything again, use `review "
        "--full`."
    ]
