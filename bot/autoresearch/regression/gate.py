"""regression as a gate. No model has a say in it."""

import math
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from autoresearch.domain.results import GateResult, Result
from autoresearch.domain.stability import (
    ChangedTest,
    Stability,
    StabilityReport,
    TestChange,
    TestCounts,
)
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.ecosystems.services import needed_services
from autoresearch.errors import UnavailableError
from autoresearch.progress import progress_to, say
from autoresearch.regression.baseline import BaseCache, Baseline
from autoresearch.regression.comparison import Comparison, SuiteDiff
from autoresearch.regression.dimensions.results import (
    flakiness_dimension,
    other_dimensions,
    suite_dimension,
)
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.expectations import MOST_SHOWN
from autoresearch.regression.new_tests.run import with_new_test_results
from autoresearch.regression.not_run import unrun_suites
from autoresearch.regression.reruns import blind_spot
from autoresearch.regression.score import STABLE_FROM, verdict, weighted_score
from autoresearch.regression.setup_gaps import broken_set_up, lacking_packages, unbuilt_extensions
from autoresearch.regression.stored_baseline import StoredBaseline
from autoresearch.regression.suites import Suites
from autoresearch.repo.commits import commit_of
from autoresearch.repo.diff import Change
from autoresearch.repo.paths import is_within
from autoresearch.repo.targets import between
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import count, list_names
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.plan import TestPlan
from autoresearch.workspace.scripts import command_name
from autoresearch.workspace.suite import Suite
from autoresearch.workspace.workspace import Workspace

_MOST_NAMED = 3
_FETCH_IT = "The tests may need it. Fetch it in an earlier step."


def _doubts(workspace: Workspace, edits: TestEdits, result: SuiteDiff, strict: bool) -> Iterator[str]:
    """What keeps a suite that has no regression from being STABLE."""
    account = result.account
    if account.fated(TestChange.REGRESSION):
        return
    if unexplained := [f"{t.id} ({t.evidence})" for t in result.tests if t.shift is TestChange.UNEXPLAINED]:
        yield (
            f"{count(len(unexplained), 'test')} passed on the base and did not on the change, for no reason "
            f"that we can show: {list_names(unexplained, _MOST_NAMED)}. "
            "To turn a test off, skip or delete it in its own definition. If the change is right as it is, "
            "a maintainer can comment `/autoresearch override REASON`."
        )
    elif strict and (problem := broken_set_up(workspace.target, edits.head, account.entries)):
        yield problem
    elif not (result.run.passing or account.fated(TestChange.FLAKY)):
        yield (
            "No test passes on the change, so nothing was compared. Check that the test command still "
            "finds and runs the tests."
        )
    yield from lacking_packages(result.base, result.run, account)
    if account.fated(TestChange.PRE_EXISTING):
        yield from (f"{why} {_FETCH_IT}" for why in islice(workspace.tree_writer.missing.values(), 1))


def _services_wanted(plan: TestPlan) -> Iterator[str]:
    for job in (suite.job for suite in plan.suites[:1] if suite.job):
        if services := needed_services(job):
            named = list_names(services, _MOST_NAMED)
            yield redact(
                f"{job.job.path} starts {named} for these tests. Add the same services to the regression job."
            )


def _require_changed_files(checkout: Checkout) -> None:
    """Without a submodule or large file that the change touches, the tests would not be run on the change."""
    workspace, _ = checkout.workspace, checkout.room
    for path, why in workspace.tree_writer.missing.items():
        if path in workspace.target.change.by_path:
            raise UnavailableError(why, _FETCH_IT)


def measure_stability(
    workspace: Workspace,
    cache: Path | None = None,
    stored: StoredBaseline | None = None,
    *,
    strict: bool = True,
    new_tests: bool = False,
) -> StabilityReport:
    """`cache` is where the base's results may be remembered, and `stored` may have them already.

    Unless `strict`, tests that run on neither side leave the verdict alone. With `new_tests`, those that the
    change adds are then run on the base's code.
    """
    target, edits = workspace.target, TestEdits(workspace.target.base, workspace.target.head)
    suites = Suites(workspace, edits)
    plan = workspace.head_plan.of(s for s in workspace.head_plan.suites if s.folder not in suites.spared)
    for name, command in plan.commands.items() if plan.detected else ():
        say(f"Detected {plan.detected}; {name}: {command}")
    several = len(workspace.head_plan.suites) + bool(plan.settings.e2e) > 1

    def compare(pairs: Iterable[tuple[Suite, Suite]]) -> tuple[list[SuiteDiff], list[str]]:
        compared, problems = list[SuiteDiff](), list[str]()
        for before, after in pairs:
            known = len(problems)
            try:
                _require_changed_files(after.checkout)
                baseline = Baseline(before, BaseCache(cache, before, stored))
                candidate = Suite(after.checkout, after.template, baseline.run)
                compared.append(Comparison(baseline, candidate, edits).compare())
                problems += [
                    *_doubts(workspace, edits, compared[-1], strict),
                    *unbuilt_extensions(after.checkout),
                ]
            except UnavailableError as error:
                missing = [why for why in workspace.tree_writer.missing.values() if why not in str(error)]
                cause = f"For {command_name(after.template)}: {error}" if several else str(error)
                problems += [cause, *missing[:1]]
            if len(problems) > known:
                problems += _services_wanted(after.checkout.plan)
        return compared, problems

    removed = [
        ChangedTest(id=redact(p), shift=TestChange.REMOVED, evidence="deleted") for p in suites.deleted
    ]
    functional, problems = compare(map(suites.sides, suites.pairs))
    base, candidate, script = suites.base_checkout(), workspace.checkout, plan.settings.e2e
    e2e = compare([(Suite(base, script), Suite(candidate, script))] if script else [])
    results = [*functional, *e2e[0]]
    silent = edits.head.silent_in([result.run for result in results])
    silent = [path for path in silent if not any(is_within(path, folder) for folder in suites.spared)]
    if strict and not (problems or target.settings.regression.test):
        problems += filter(None, [unrun_suites(target, workspace.head_plan, edits.head, silent)])
    dimensions = [
        suite_dimension("functional", functional, problems),
        suite_dimension("integration-e2e", *e2e),
    ]
    dimensions += [flakiness_dimension(results), *other_dimensions(plan, base, candidate)]
    score, arithmetic = weighted_score(dimensions)
    itemised = functional and all(result.run.itemised and not result.run.broken for result in functional)
    itemised = itemised and edits.head.can_place([result.run for result in results])
    report = StabilityReport(
        verdict=verdict(dimensions),
        commands={name: redact(command) for name, command in plan.commands.items()},
        detected=plan.detected,
        counts=sum((result.counts for result in results), TestCounts(removed=len(removed)))
        if results
        else None,
        tests=(*(test for result in results for test in result.tests), *removed),
        turns_red=any(result.turns_red for result in results),
        left_out=tuple(map(redact, silent)) if itemised else (),
        notes=(*_notes(workspace, suites.spared), *_lacking(results)),
        dimensions=tuple(dimensions),
        score=score,
        arithmetic=arithmetic,
        blind_spot=blind_spot(plan.settings.reruns) if any(result.reran for result in results) else "",
        changed_expectations=tuple(each for result in results for each in result.expectations)[:MOST_SHOWN],
    )
    return (with_new_test_results(report, results, edits) if new_tests else report).but(runs=workspace.runs)


def _notes(workspace: Workspace, spared: Collection[str]) -> Iterator[str]:
    target = workspace.target
    if target.base_branch:
        result = "the queue's group" if target.base_branch.queued else "the result of merging"
        yield redact(f"Compared `{target.base_branch.name}` at {target.change.base[:7]} with {result}.")
    if spared:
        folders = list_names([f"`{folder}`" for folder in sorted(spared)], _MOST_NAMED)
        yield redact(
            f"The tests in {folders} were not run: no file there has changed, or names a project that has."
        )
    yield from islice(workspace.tree_writer.missing.values(), _MOST_NAMED)


def _lacking(results: Sequence[SuiteDiff]) -> Iterator[str]:
    if names := [name for result in results for name in result.run.lacking]:
        yield redact(
            f"The tests ran without {list_names(names, 2 * _MOST_NAMED)}, which could not be installed."
        )


def gate_result(report: StabilityReport) -> GateResult:
    if report.verdict is Stability.BASELINE_UNAVAILABLE:
        return GateResult(Result.INCOMPLETE, report.unmeasured)
    if report.verdict is Stability.STABLE:
        return GateResult(Result.PASS, f"STABLE: {next(d.summary for d in report.dimensions if d.ran)}")
    causes = [count(len(d.breaks), f"{d.name} regression") for d in report.dimensions if d.breaks]
    cause = ", ".join(causes) or f"the score is {report.score:g}, under {STABLE_FROM}"
    # Where results are missing for want of a report, that is the news.
    causes = [test.message.partition("\n")[0] for test in report.shifted(TestChange.REGRESSION)]
    lost = next((f" {text}" for text in causes if text.startswith("The report ")), "")
    return GateResult(Result.FAIL, f"UNSTABLE: {cause}.{lost}")


def compare_trees(
    workspace: Workspace, before: Tree, after: Tree, seconds: float = math.inf
) -> StabilityReport:
    """The gate between any two trees, in checkouts of its own, with no progress lines.

    The suites that hold a changed file go first, so that one elsewhere cannot use up the `seconds`.
    """
    base = commit_of(before, workspace.target.change.head)
    target = between(workspace.target, Change(base, commit_of(after, base), ()), before, after)
    paths, seconds = before.changed_paths(after), min(seconds, workspace.deadline - time.monotonic())
    suites = sorted(
        workspace.head_plan.suites,
        key=lambda suite: (
            not any(is_within(path, suite.folder) for path in paths),
            suite.language not in {language.name for language in map(ecosystem_of, paths) if language},
            suite.folder == ".",
        ),
    )
    plan = TestPlan(workspace.settings.but(bisect=False), tuple(suites))
    own = Workspace(target, workspace.executors, plan=plan, limited=True, seconds=seconds)
    with own, progress_to(None):
        return measure_stability(own, workspace.folder / "baselines", strict=False)
