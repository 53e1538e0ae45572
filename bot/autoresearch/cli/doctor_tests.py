"""The doctor's check that the settings run the repository's tests. It runs none of them."""

from autoresearch.cli.checkup import Checkup, ok, warning
from autoresearch.cli.workflow_file import WORKFLOW_PATH
from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.scripts import calls_of
from autoresearch.ecosystems.services import needed_services, services_of
from autoresearch.ecosystems.workflows import read_jobs
from autoresearch.regression.not_run import unrun_files
from autoresearch.regression.sources import TestSources
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.targets import symbol_index, tree_target
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import count, list_names
from autoresearch.values import unique
from autoresearch.workspace.plan import make_plan, project_of

_MOST_NAMED = 8


def unrun_tests(tree: Tree) -> str:
    """A sentence on the test files that no command runs, if there are any."""
    target, sources = tree_target("", tree, symbol_index(None)), TestSources(tree)
    projects = unrun_files(target, make_plan(target.settings, tree), sources, sources.silent_in([]))
    named = [
        paths[0] + (f" and {count(len(paths) - 1, 'more file')} beside it" if paths[1:] else "")
        for paths in projects.values()
    ]
    return f"No command runs the tests in {list_names(named, _MOST_NAMED)}." if named else ""


def _absent_services(tree: Tree) -> list[str]:
    ours = [
        job
        for job in read_jobs([WORKFLOW_PATH], tree.text)
        if any("/actions/regression@" in s.uses and not s.inputs.get("reports") for s in job.steps)
    ]
    given = {name.partition(":")[0] for job in ours for name in services_of(job, calls_of(job, tree.text))}
    needed = unique(name for suite in detect(project_of(tree)) for name in needed_services(suite.job))
    return [name for name in needed if ours and name.partition(":")[0] not in given]


def check_tests(tree: Tree) -> Checkup:
    settings = read_settings(tree)
    if "regression" not in settings.gates:
        return ok("`regression` is not among the gates.")
    if unrun := unrun_tests(tree):
        return warning(
            unrun, "Add commands to `regression.suites`, or list the files in `regression.allow_not_run`."
        )
    if absent := _absent_services(tree):
        found = (
            f"The regression job lacks the services of your own workflow: {list_names(absent, _MOST_NAMED)}."
        )
        return warning(found, "Copy the services to that job.")
    if not (plan := make_plan(settings, tree)).suites:
        return ok("No tests were found. To name some, set `regression.test`.")
    source = f"were detected ({plan.detected})" if plan.detected else "are in the settings"
    return ok(f"The commands {source}, and reach every project's tests. They were not run.")
