"""What ship looks at by itself, besides the other gates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from autoresearch.domain.checks import CHECKS, CheckOutcome, CheckResult
from autoresearch.domain.findings import Finding
from autoresearch.domain.places import Side
from autoresearch.domain.results import Check, Level
from autoresearch.domain.stability import StabilityReport, TestChange
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.diff import FileChange
from autoresearch.repo.manifests import lock_files_of
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.severity import Severity
from autoresearch.settings.ship import ChecklistItem
from autoresearch.text.plaintext import clip, count, list_names
from autoresearch.text.redaction import redact

_CONFLICT = re.compile(r"^(<{7}|>{7}) \S", re.MULTILINE)
_MIGRATION = re.compile(r"(^|/)(migrations?|migrate|alembic/versions)/", re.IGNORECASE)
_DECLARED_BREAKING = re.compile(r"BREAKING[ -]CHANGE|^\w{1,20}(\([^()\n]{0,40}\))?!:", re.MULTILINE)
_VERSIONED = re.compile(r"[<>=~^@]\s*v?\d|\bv?\d+\.\d+")
_MOST_NAMED = 5
FINDINGS = "findings"
REMOVED_DEFINITIONS = "removed definitions"
_NOT_HANDED = (
    "No job looked for removed definitions. Put the review job in `needs`, and pin it to the same release "
    "as the ship job."
)


def _named(names: list[str]) -> str:
    return list_names([f"`{name}`" for name in names], _MOST_NAMED)


def _code(target: ReviewTarget) -> list[FileChange]:
    return [f for f in target.change.files if f.reviewable and is_source(f.path) and not is_test_file(f.path)]


def _description(target: ReviewTarget) -> str:
    if target.change.description.strip():
        return ""
    # Only a pull request has a title.
    where = "the pull request's description" if target.change.title else "a commit message"
    return f"The change has no description. Say what it is for in {where}."


def _new_markers(target: ReviewTarget, file: FileChange) -> set[str]:
    if file.reviewable or file.ignored or not file.blob:
        return {found[1] for line in file.lines("+") if (found := _CONFLICT.match(line.text))}
    # A file that no model reads, such as a lock file, has not been diffed.
    new = Counter(_CONFLICT.findall(target.head.text(file.path)))
    return set(new - Counter(_CONFLICT.findall(target.base.text(file.old_path)))) if new else set()


def _conflict_markers(target: ReviewTarget) -> str:
    """Both ends are needed: documentation shows one or the other, and `=======` underlines headings."""
    marked = [file.path for file in target.change.files if len(_new_markers(target, file)) == 2]
    return f"Conflict markers are left in {_named(marked)}." if marked else ""


def _lock_file(target: ReviewTarget) -> str:
    stale = []
    for file in target.change.files:
        if any(_VERSIONED.search(line.text) for mark in "+-" for line in file.lines(mark)):
            beside = (
                str(folder / name)
                for folder in PurePosixPath(file.path).parents
                for name in lock_files_of(file.path)
            )
            lock = next((path for path in beside if path in target.head.blobs), None)
            if lock and lock not in target.change.by_path:
                stale.append(file.path)
    return f"Versions changed in {_named(stale)}, and its lock file did not." if stale else ""


def _migrations(target: ReviewTarget) -> str:
    files = [file for file in target.change.files if _MIGRATION.search(file.path)]
    if edited := [file.path for file in files if file.kind != "added"]:
        return f"Existing migrations are edited, and may already have run: {_named(edited)}."
    return f"It adds migrations, to run when deploying: {_named([f.path for f in files])}." if files else ""


def _removed_definitions(target: ReviewTarget) -> str:
    files = _code(target)
    if not any(any(file.lines("-")) for file in files):
        return ""
    kept = {definition.qualified for file in files for definition in target.outline(file.path).definitions}
    removed = {
        definition.qualified
        for file in files
        if any(file.lines("-"))
        for definition in target.outline(file.path, Side.OLD).definitions
        if not any(part.startswith(("_", "#")) for part in definition.qualified.split("."))
        and (not file.path.endswith(".go") or definition.name[0].isupper())
    }
    return (
        f"It removes definitions that may be public: {_named(sorted(removed - kept))}."
        if removed - kept
        else ""
    )


def removal_check(target: ReviewTarget) -> Check:
    """It takes the languages' parsers, which the Action's ship job lacks. So the other jobs hand it over."""
    return Check(REMOVED_DEFINITIONS, Level.OK, redact(_removed_definitions(target)))


def _breaking_changes(target: ReviewTarget, handed: Sequence[Check] | None) -> str:
    if _DECLARED_BREAKING.search(f"{target.change.title}\n{target.change.description}"):
        return "Its description declares a breaking change."
    if handed is None:
        return _removed_definitions(target)
    if not handed and any(any(file.lines("-")) for file in _code(target)):
        return _NOT_HANDED
    return next((check.text for check in handed if check.text), "")


def _tests(target: ReviewTarget) -> str:
    untested = _code(target) and not any(is_test_file(file.path) for file in target.change.files)
    return "Code changed, and no test did." if untested and any(map(is_test_file, target.head.blobs)) else ""


def checklist(target: ReviewTarget, removals: Sequence[Check] | None = None) -> list[Check]:
    """`removals` are other jobs' results of `removal_check`. With them, no code is parsed here."""
    if not target.change.files:
        return []
    complaints = {
        ChecklistItem.DESCRIPTION: _description(target),
        ChecklistItem.CONFLICT_MARKERS: _conflict_markers(target),
        ChecklistItem.LOCK_FILE: _lock_file(target),
        ChecklistItem.MIGRATIONS: _migrations(target),
        ChecklistItem.BREAKING_CHANGES: _breaking_changes(target, removals),
        ChecklistItem.TESTS: _tests(target),
    }
    checks = []
    for item, complaint in complaints.items():
        level = Level.BLOCKER if item in target.settings.ship.required else Level.WARNING
        if complaint == _NOT_HANDED:
            level = Level.NOT_RUN if level is Level.BLOCKER else Level.INFO
        checks.append(Check(item, level if complaint else Level.OK, redact(complaint)))
    return checks


_WORTH_A_WARNING = {
    TestChange.NEW_COVERAGE: "New and failing",
    TestChange.FLAKY: "Flaky only with this change",
    TestChange.REMOVED: "Deleted or skipped",
    TestChange.CHANGED_BEHAVIOUR: "Failing in the base's version",
    TestChange.COULD_NOT_RUN: "Unable to run on either side",
}


def remarks(
    findings: Sequence[Finding], report: StabilityReport | None, threshold: Severity | None
) -> Iterator[Check]:
    """What the gates found that does not fail them."""
    others = [finding for finding in findings if not finding.blocks(threshold)]
    notable = sum(finding.blocks_if_open(Severity.MEDIUM) for finding in others)
    if notable:
        yield Check(
            FINDINGS, Level.WARNING, f"{count(notable, 'verified finding')} below the blocking severity."
        )
    if len(others) > notable:
        yield Check(
            FINDINGS, Level.INFO, f"{count(len(others) - notable, 'minor, unverified or older finding')}."
        )
    for change, words in _WORTH_A_WARNING.items():
        changed = report.shifted(change) if report else []
        if tests := [test.id for test in changed if change is not TestChange.FLAKY or test.candidate_only]:
            named = ", ".join(f"`{clip(test, 120)}`" for test in tests[:3])
            text = f"{words}: {count(len(tests), 'test')}, such as {named}."
            if change is TestChange.NEW_COVERAGE and report and report.turns_red:
                yield Check("test results", Level.BLOCKER, f"{text} Merging would turn a green suite red.")
            else:
                yield Check("test results", Level.WARNING, text)


def check_warnings(results: Sequence[CheckResult]) -> Iterator[Check]:
    """The team's own rules that are broken, and do not block."""
    for result in results:
        if result.outcome is CheckOutcome.BROKEN and not result.blocks:
            rule, where = clip(result.check.rule, 120), result.standing[0].place
            yield Check(CHECKS, Level.WARNING, redact(f"“{rule}” is broken at `{where}`."))
