"""Says when a gap in the set-up leaves the verdict open: tests that cannot load, packages, or a build."""

from collections.abc import Iterator, Sequence

from autoresearch.domain.stability import TestChange
from autoresearch.ecosystems.python import PYTHON
from autoresearch.ecosystems.python.compiled import unbuilt_sources
from autoresearch.regression.account import Account, Entry
from autoresearch.regression.baseline import gist_of
from autoresearch.regression.not_run import imports_from, is_allowed
from autoresearch.regression.sources import TestSources
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import count, list_names
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.plan import project_of
from autoresearch.workspace.suite import SuiteRun

# Most projects have a test or two that needs something which only one machine has.
FEW = 5
_MOST_NAMED = 3


def broken_set_up(target: ReviewTarget, sources: TestSources, entries: Sequence[Entry]) -> str:
    """Why the tests that cannot load on either side leave the verdict open, if they do."""
    files = {
        entry.key: sources.files_behind(entry.case)
        for entry in entries
        if entry.change is TestChange.COULD_NOT_RUN
    }
    entries = [e for e in entries if e.key in files and not is_allowed(target, [*files[e.key], e.key])]
    if not entries:
        return ""
    total, paths = sum(entry.size for entry in entries), [path for e in entries for path in files[e.key]]
    changed = set(target.base.changed_paths(target.head))
    touched = "" if total > FEW else imports_from(target.base, paths, changed)
    if total <= FEW and not touched:
        return ""
    names = list_names(list(dict.fromkeys(paths or (entry.key for entry in entries))), _MOST_NAMED)
    causes = list(dict.fromkeys(gist_of(entry.case) for entry in entries))[:_MOST_NAMED]
    touched = touched and f", and the change touches `{touched}`"
    return redact(
        f"{count(total, 'test')} could not run on either side, in {names}{touched}. "
        f"The runner says: {'; '.join(causes)}. Add what is missing to `regression.setup`, "
        "or list the files in `regression.allow_not_run` on the base branch."
    )


def lacking_packages(base: SuiteRun, run: SuiteRun, account: Account) -> Iterator[str]:
    """Why the declared packages that the tests ran without leave the verdict open, if they do."""
    remedy = "Check that the package index has them, or install them in `regression.setup`."
    if changed := sorted(set(base.lacking) ^ set(run.lacking)):
        yield redact(
            f"The change could not be tested with its own packages: {list_names(changed, _MOST_NAMED)} "
            f"could not be installed, so the base and the change ran with different packages. {remedy}"
        )
    elif run.lacking and account.fated(TestChange.PRE_EXISTING, TestChange.COULD_NOT_RUN):
        yield redact(
            "Some tests fail on both sides, and may need packages that could not be installed: "
            f"{list_names(run.lacking, _MOST_NAMED)}. {remedy}"
        )


def unbuilt_extensions(checkout: Checkout) -> Iterator[str]:
    """Names the changed sources of a Python extension that a suite's own `setup` did not compile."""
    target, plan = checkout.workspace.target, checkout.plan
    changed = [path for path in target.change.by_path if not is_allowed(target, [path])]
    suites = (each for each in plan.suites if each.language == PYTHON.name or plan.settings.suites)
    for suite in () if plan.settings.setup else suites:
        if files := unbuilt_sources(project_of(checkout.files).at(suite.folder), changed, checkout.tree):
            yield redact(
                f"The change touches {list_names(files, _MOST_NAMED)}, which `setup` did not compile, "
                "so no test ran that code. Install a compiler and Python's headers, build it in "
                "`regression.setup`, or list it in `regression.allow_not_run`."
            )
