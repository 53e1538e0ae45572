"""What ship looks at by itself, besides the other gates."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from autoresearch.core.changes import FileChange, Side
from autoresearch.core.manifests import lock_files_of
from autoresearch.core.redaction import redact
from autoresearch.core.results import Check, Level
from autoresearch.core.settings import ChecklistItem
from autoresearch.evidence.subject import Subject
from autoresearch.execution.runners import is_test_file
from autoresearch.repo.symbols import is_source

_CONFLICT = re.compile(r"(<{7}|>{7}) \S")
_MIGRATION = re.compile(r"(^|/)(migrations?|migrate|alembic/versions)/", re.IGNORECASE)
_DECLARED_BREAKING = re.compile(r"BREAKING[ -]CHANGE|^\w{1,20}(\([^()\n]{0,40}\))?!:", re.MULTILINE)
_VERSIONED = re.compile(r"[<>=~^@]\s*v?\d|\bv?\d+\.\d+")
_MOST_NAMED = 5


def _named(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + more


def _code(subject: Subject) -> list[FileChange]:
    return [
        f for f in subject.change.files if f.reviewable and is_source(f.path) and not is_test_file(f.path)
    ]


def _description(subject: Subject) -> str:
    return "" if subject.change.description.strip() else "Nothing says what the change is for."


def _conflict_markers(subject: Subject) -> str:
    """Both ends are needed: documentation shows one or the other, and `=======` underlines headings."""
    marked = [
        file.path
        for file in subject.change.files
        if len({found[1] for line in file.lines("+") if (found := _CONFLICT.match(line.text))}) == 2
    ]
    return f"Conflict markers are left in {_named(marked)}." if marked else ""


def _lock_file(subject: Subject) -> str:
    stale = []
    for file in subject.change.files:
        if any(_VERSIONED.search(line.text) for mark in "+-" for line in file.lines(mark)):
            beside = (
                str(folder / name)
                for folder in PurePosixPath(file.path).parents
                for name in lock_files_of(file.path)
            )
            lock = next((path for path in beside if path in subject.head.blobs), None)
            if lock and lock not in subject.change.by_path:
                stale.append(file.path)
    return f"Versions changed in {_named(stale)}, and its lock file did not." if stale else ""


def _migrations(subject: Subject) -> str:
    files = [file for file in subject.change.files if _MIGRATION.search(file.path)]
    if edited := [file.path for file in files if file.kind != "added"]:
        return f"Existing migrations are edited, and may already have run: {_named(edited)}."
    return f"It adds migrations, to run when deploying: {_named([f.path for f in files])}." if files else ""


def _breaking_changes(subject: Subject) -> str:
    if _DECLARED_BREAKING.search(f"{subject.change.title}\n{subject.change.description}"):
        return "Its description declares a breaking change."
    files = _code(subject)
    kept = {definition.qualified for file in files for definition in subject.outline(file.path).definitions}
    removed = {
        definition.qualified
        for file in files
        if any(file.lines("-"))
        for definition in subject.outline(file.path, Side.OLD).definitions
        if not any(part.startswith(("_", "#")) for part in definition.qualified.split("."))
        and (not file.path.endswith(".go") or definition.name[0].isupper())
    }
    return (
        f"It removes definitions that may be public: {_named(sorted(removed - kept))}."
        if removed - kept
        else ""
    )


def _tests(subject: Subject) -> str:
    untested = _code(subject) and not any(is_test_file(file.path) for file in subject.change.files)
    return "Code changed, and no test did." if untested and any(map(is_test_file, subject.head.blobs)) else ""


_ITEMS: dict[ChecklistItem, Callable[[Subject], str]] = {
    ChecklistItem.DESCRIPTION: _description,
    ChecklistItem.CONFLICT_MARKERS: _conflict_markers,
    ChecklistItem.LOCK_FILE: _lock_file,
    ChecklistItem.MIGRATIONS: _migrations,
    ChecklistItem.BREAKING_CHANGES: _breaking_changes,
    ChecklistItem.TESTS: _tests,
}


def checklist(subject: Subject) -> list[Check]:
    if not subject.change.files:
        return []
    checks = []
    for item, inspect in _ITEMS.items():
        level = Level.BLOCKER if item in subject.settings.ship.required else Level.WARNING
        complaint = inspect(subject)
        checks.append(Check(item, level if complaint else Level.OK, redact(complaint)))
    return checks
