"""Things about a change that its readers should be told, whatever the gates say."""

from collections.abc import Iterator
from datetime import datetime

from autoresearch.core.changes import Change
from autoresearch.core.errors import UsageError
from autoresearch.core.injection import injection_attempt
from autoresearch.core.plaintext import count
from autoresearch.core.redaction import redact
from autoresearch.core.settings_file import SETTINGS_PATHS
from autoresearch.evidence.subject import Subject
from autoresearch.repo.configuration import read_settings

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


def _edited_rules(subject: Subject) -> Iterator[str]:
    touched = {path for file in subject.change.files for path in (file.path, file.old_path)}
    guidelines = subject.settings.guidelines
    rules = [
        p for p in touched if p in SETTINGS_PATHS or p in guidelines or p.rpartition("/")[2] in guidelines
    ]
    if rules:
        names = ", ".join(f"`{path}`" for path in sorted(rules)[:_MOST_FLAGS])
        yield f"This change edits {names}. That takes effect once merged: this review follows the base."
    if (
        touched.intersection(SETTINGS_PATHS)
        and not subject.settings_only
        and (problem := invalid_settings(subject))
    ):
        yield problem


def invalid_settings(subject: Subject) -> str:
    try:
        read_settings(subject.head)
    except UsageError as error:
        return redact(f"The new settings are not valid, and would stop every later review. {error.problem}")
    return ""


def change_notices(subject: Subject) -> list[str]:
    notes = [] if subject.change.scope else list(_edited_rules(subject))
    if attempts := list(_attempts(subject.change)):
        more = (
            f", and {count(len(attempts) - _MOST_FLAGS, 'more place')}" if len(attempts) > _MOST_FLAGS else ""
        )
        listed = "; ".join(attempts[:_MOST_FLAGS])
        notes.append(f"Possible prompt injection, for a person to look at: {listed}{more}.")
    return list(map(redact, notes))


def age_notice(analysed_at: datetime | None, now: datetime) -> list[str]:
    days = (now - analysed_at).days if analysed_at else 0
    if days <= _STALE_AFTER_DAYS:
        return []
    return [f"Age warning: parts of this review are {days} days old. A full review would renew them."]
