"""regression as a gate. No model has a say in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from autoresearch.commands.regression.base_cache import BaseCache
from autoresearch.commands.regression.baseline import Baseline
from autoresearch.commands.regression.comparison import Compared, Comparison
from autoresearch.commands.regression.dimensions.side import Side
from autoresearch.commands.regression.reruns import blind_spot
from autoresearch.commands.regression.score import STABLE_FROM, flakiness_score, verdict, weighted_score
from autoresearch.core.changes import Change
from autoresearch.core.errors import UnavailableError
from autoresearch.core.plaintext import clipped, count
from autoresearch.core.redaction import redact
from autoresearch.core.results import GateResult, Result
from autoresearch.core.scratch import scratch_folder
from autoresearch.core.stability import Dimension, Shift, Stability, StabilityReport
from autoresearch.execution.commands import Executor
from autoresearch.lab.checkouts import Checkout, Workshop
from autoresearch.lab.plan import OTHER_DIMENSIONS, Plan
from autoresearch.lab.suite import Suite
from autoresearch.repo.tree import Tree

GATE = "regression"


def _not_run(name: str, why: str = "Not configured.", unavailable: bool = False) -> Dimension:
    return Dimension(name=name, summary=why, ran=False, unavailable=unavailable)


def _by_tests(name: str, results: Sequence[Compared], problems: Sequence[str]) -> Dimension:
    breaks = tuple(test.id for result in results for test in result.tests if test.shift is Shift.REGRESSION)
    if not breaks and any(not result.passed_on_both for result in results):
        problems = [
            *problems,
            "No test passed on both sides, so nothing was compared. See that the tests still run.",
        ]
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


def _flakiness(results: Sequence[Compared]) -> Dimension:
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


def _others(plan: Plan, base: Checkout, candidate: Checkout) -> Iterator[Dimension]:
    for key in OTHER_DIMENSIONS:
        name, settings = key.replace("_", "-"), getattr(plan.settings, key)
        if settings is None:
            yield _not_run(name)
            continue
        base.workshop.progress(f"Comparing {name}")
        measure = import_module(f"{__package__}.dimensions.{key}").measure
        try:
            found: Dimension = measure(
                settings, Side(base.tree, base.run), Side(candidate.tree, candidate.run)
            )
        except UnavailableError as error:
            found = _not_run(name, str(error), unavailable=True)
        yield found.but(
            summary=clipped(redact(found.summary), 1000),
            breaks=tuple(clipped(redact(b), 500) for b in found.breaks),
        )


def measure_stability(
    plan: Plan,
    change: Change,
    before: Tree,
    head: Tree,
    executor: Executor,
    env: Mapping[str, str],
    cache: Path | None,
    progress: Callable[[str], None],
) -> StabilityReport:
    """`cache` is where the base's results may be remembered."""
    for name, command in plan.commands.items() if plan.detected else ():
        progress(f"Detected {plan.detected}; {name}: {command}")
    with scratch_folder() as folder:
        workshop = Workshop(folder, executor, plan.settings, env, progress)
        base = Checkout(workshop, "the base", change.base, before)
        candidate = Checkout(workshop, "the change", change.head, head)
        results: list[Compared] = []
        dimensions = []
        for name, templates in (
            ("functional", plan.tests),
            ("integration-e2e", filter(None, [plan.settings.e2e])),
        ):
            compared, problems = [], []
            for template in templates:
                try:
                    baseline = Baseline(
                        Suite(base, template), BaseCache(cache, change.base, template, workshop)
                    )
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
        runs=workshop.runs,
    )


def gate_result(report: StabilityReport) -> GateResult:
    if report.verdict is Stability.BASELINE_UNAVAILABLE:
        return GateResult(Result.INCOMPLETE, report.unmeasured)
    if report.verdict is Stability.STABLE:
        return GateResult(Result.PASS, f"STABLE: {next(d.summary for d in report.dimensions if d.ran)}")
    causes = [f"{count(len(d.breaks), f'{d.name} regression')}" for d in report.dimensions if d.breaks]
    return GateResult(
        Result.FAIL,
        f"UNSTABLE: {', '.join(causes) or f'the score is {report.score:g}, under {STABLE_FROM}'}.",
    )
