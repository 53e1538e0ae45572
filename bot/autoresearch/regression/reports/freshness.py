"""Looks for signs that reports are of another commit. A report does not say which it is of."""

from collections.abc import Iterator

from autoresearch.domain.ci_reports import CiReports
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.affected import PROSE
from autoresearch.regression.edits import TestEdits
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import Tree
from autoresearch.workspace.suite import SuiteRun


def _code(tree: Tree, path: str) -> list[str]:
    mark = "# " if path.endswith((".py", ".rb")) else "// "
    return [
        line
        for line in tree.text(path).split("\n")
        if line.strip() and not f"{line.strip()} ".startswith(mark)
    ]


def changed_files(edits: TestEdits) -> set[str]:
    """Without prose, and without code in which only blank lines and lines of comment differ."""
    return {
        path
        for path in edits.edited | edits.added
        if not path.endswith(PROSE)
        if not is_source(path) or _code(edits.base.tree, path) != _code(edits.head.tree, path)
    }


def are_of_one_run(base: CiReports, head: CiReports, edits: TestEdits, run: SuiteRun) -> bool:
    """Two runs differ in their times. A build cache replays a report only if the tested code is the same."""
    if set(base.files.values()) != set(head.files.values()):
        return False
    tested = {ecosystem_of(path) for case in run.cases.values() for path in edits.head.files_of(case)}
    changed = {ecosystem_of(path) for path in changed_files(edits) if is_source(path)}
    return bool(tested & changed - {None}) and any(b" timestamp=" in data for data in head.files.values())


def deleted_but_passing(edits: TestEdits, before: SuiteRun, pairs: dict[str, CaseResult]) -> Iterator[str]:
    """The tests that the edits delete, and that still pass on the other side."""
    touched = edits.edited | edits.added
    for test, later in pairs.items():
        case = before.cases[test]
        if later.outcome is not CaseOutcome.PASS or later.names[-1:] != case.names[-1:]:
            continue
        if edits.edited_files_of(case) and edits.is_deleted(case) and not edits.head.definitions_of(later):
            names = [each.name for each in edits.base.definitions_of(case)]
            if names and not any(names[0] in edits.head.tree.text(path) for path in touched):
                yield test
