"""regression as a gate. No model has a say in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from autoresearch.domain.results import GateResult, Result
from autoresearch.domain.stability import Dimension, Stability, StabilityReport, TestChange
from autoresearch.errors import UnavailableError
from autoresearch.progress import progress_to, say
from autoresearch.regression.baseline import BaseCache, Baseline
from autoresearch.regression.comparison import Comparison, SuiteDiff
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.regression.reruns import blind_spot
from autoresearch.regression.score import STABLE_FROM, flakiness_score, verdict, weighted_score
from autoresearch.repo.commits import commit_of
from autoresearch.repo.diff import Change
from autoresearch.repo.targets import between
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import clipped, count
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.plan import OTHER_DIMENSIONS, TestPlan
from autoresearch.workspace.suite import Suite
from autoresearch.workspace.workspace import Workspace


def _not_run(name: str, why: str = "Not configured.", unavailable: bool = False) -> Dimension:
    return Dimension(name=name, summary=why, ran=False, unavailable=unavailable)


def _by_tests(name: str, results: Sequence[SuiteDiff], problems: Sequence[str]) -> Dimension:
    breaks = tuple(
        test.id for result in results for test in result.tests if test.shift is TestChange.REGRESSION
    )
    if not breaks and any(not result.passed_on_both for result in results):
        problem = "No test passed on both sides, so nothing was compared. See that the tests still run."
        problems = [*problems, problem]
    if not (results or problems):
        return _not_run(name)
    passed = f"{count(sum(result.passed_on_both for result in results), 'test')} passed on both sides."
    return Dimension(
        name=name,
        summary=" ".join(problems) or passed,
        ran=bool(results),
        unavailable=bool(problems),
        breaks=breaks,
    )


def _flakiness(results: Sequence[SuiteDiff]) -> Dimension:
    if not results:
        return _not_run("flakiness", "No tests were compared.")
    worse = [test for result in results for test in result.less_reliable]
    if not worse and (why := next((result.unmeasured for result in results if result.unmeasured), "")):
        return _not_run("flakiness", f"The flaky tests were not run further. {why}")
    summary = (
        f"Less reliable than on the base: {', '.join(worse[:5])}."
        if worse
        else "No test was shown to be less reliable."
    )
    return Dimension(name="flakiness", summary=summary, score=flakiness_score(len(worse)))


def _others(plan: TestPlan, base: Checkout, candidate: Checkout) -> Iterator[Dimension]:
    for key in OTHER_DIMENSIONS:
        name, settings = key.replace("_", "-"), getattr(plan.settings, key)
        if settings is None:
            yield _not_run(name)
            continue
        say(f"Comparing {name}")
        measure = import_module(f"{__package__}.dimensions.{key}").measure
        try:
            found: Dimension = measure(
                settings, SideRunner(base.tree, base.run), SideRunner(candidate.tree, candidate.run)
            )
        except UnavailableError as error:
            found = _not_run(name, str(error), unavailable=True)
        yield found.but(
            summary=clipped(redact(found.summary), 1000),
            breaks=tuple(clipped(redact(b), 500) for b in found.breaks),
        )


def measure_stability(workspace: Workspace, cache: Path | None = None) -> StabilityReport:
    """`cache` is where the base's results may be remembered."""
    plan, change, candidate = workspace.plan, workspace.target.change, workspace.checkout
    for name, command in plan.commands.items() if plan.detected else ():
        say(f"Detected {plan.detected}; {name}: {command}")
    base = Checkout(workspace, "the base", change.base, workspace.target.base)
    results: list[SuiteDiff] = []
    dimensions = []
    suites = {"functional": plan.tests, "integration-e2e": filter(None, [plan.settings.e2e])}
    for name, templates in suites.items():
        compared, problems = [], []
        for template in templates:
            try:
                baseline = Baseline(Suite(base, template), BaseCache(cache, change.base, template, workspace))
                compared.append(Comparison(change, baseline, candidate).compare())
            except UnavailableError as error:
                problems.append(str(error))
        dimensions.append(_by_tests(name, compared, problems))
        results += compared
    dimensions += [_flakiness(results), *_others(plan, base, candidate)]
    score, arithmetic = weighted_score(dimensions)
    return StabilityReport(
        verdict=verdict(dimensions),
        commands={name: redact(command) for name, command in plan.commands.items()},
        detected=plan.detected,
        tests=tuple(test for result in results for test in result.tests),
        dimensions=tuple(dimensions),
        score=score,
        arithmetic=arithmetic,
        blind_spot=blind_spot(plan.settings.reruns) if any(result.reran for result in results) else "",
        runs=workspace.runs,
    )


def gate_result(report: StabilityReport) -> GateResult:
    if report.verdict is Stability.BASELINE_UNAVAILABLE:
        return GateResult(Result.INCOMPLETE, report.unmeasured)
    if report.verdict is Stability.STABLE:
        return GateResult(Result.PASS, f"STABLE: {next(d.summary for d in report.dimensions if d.ran)}")
    causes = [count(len(d.breaks), f"{d.name} regression") for d in report.dimensions if d.breaks]
    cause = ", ".join(causes) or f"the score is {report.score:g}, under {STABLE_FROM}"
    return GateResult(Result.FAIL, f"UNSTABLE: {cause}.")


def compare_trees(workspace: Workspace, before: Tree, after: Tree) -> StabilityReport:
    """The gate between any two trees, in checkouts of its own, with no progress lines."""
    base = commit_of(before, workspace.target.change.head)
    target = between(workspace.target, Change(base, commit_of(after, base), ()), before, after)
    plan = replace(workspace.plan, settings=workspace.settings.but(bisect=False), detected="")
    with Workspace(target, workspace.executors, plan=plan, limited=True) as own, progress_to(None):
        return measure_stability(own)
