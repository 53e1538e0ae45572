"""Sets aside the reports of projects that the change cannot affect, if only one side ran their tests."""

from autoresearch.ecosystems.detection import detect
from autoresearch.regression.affected import unaffected
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.not_run import projects_of
from autoresearch.regression.reports.reading import Tallies
from autoresearch.regression.sources import TestSources
from autoresearch.repo.target import ReviewTarget
from autoresearch.workspace.plan import TestPlan, project_of


def _projects(tallies: Tallies, sources: TestSources) -> dict[str, set[str]]:
    """Those of each report's tests. Where that is unknown, it is the root."""
    files = {
        name: {path for case in (*tally.cases, *tally.errors) for path in sources.files_of(case) or [""]}
        for name, tally in tallies.items()
    }
    roots = projects_of(sources.tree, set[str]().union(*files.values()))
    return {name: {roots[path] or "." for path in paths} for name, paths in files.items()}


def spared_among(target: ReviewTarget, folders: set[str]) -> set[str]:
    """The detected commands stand in for CI's, in which one project may name another."""
    if folders <= {"."}:
        return set()
    plan = TestPlan(target.settings.regression, tuple(detect(project_of(target.head))))
    return unaffected(target.base, target.head, folders, plan)


def set_aside_spared(target: ReviewTarget, before: Tallies, after: Tallies, edits: TestEdits) -> set[str]:
    """Takes out the reports that a path filter may have left one side without. Gives their projects."""
    if before.keys() == after.keys() or not (before and after):
        return set()
    sides = [(before, _projects(before, edits.base)), (after, _projects(after, edits.head))]
    old, new = (set[str]().union(*projects.values()) for _, projects in sides)
    spared, found = spared_among(target, old ^ new), set[str]()
    for tallies, projects in sides:
        for name, folders in projects.items():
            if folders and folders <= spared:
                del tallies[name]
                found |= folders
    return found
