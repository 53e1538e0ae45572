"""Gives every dimension its result: from the suites that were compared, or by measuring it."""

from collections.abc import Iterator, Sequence
from importlib import import_module

from autoresearch.domain.stability import (
    NOT_CONFIGURED,
    Dimension,
    TestChange,
)
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.regression.comparison import SuiteDiff
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.regression.score import flakiness_score
from autoresearch.text.plaintext import clip, count
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.plan import OTHER_DIMENSIONS, TestPlan


def _not_run(name: str, why: str = NOT_CONFIGURED, unavailable: bool = False) -> Dimension:
    return Dimension(name=name, summary=why, ran=False, unavailable=unavailable)


def _compared(results: Sequence[SuiteDiff]) -> Iterator[str]:
    if itemised := [result for result in results if not result.status_only]:
        yield f"{count(sum(result.account.passed for result in itemised), 'test')} passed on both sides."
    if others := len(results) - len(itemised):
        which = count(others, "other command" if itemised else "command")
        yield (
            f"Only the exit status of {which} was compared. "
            "To compare each test, have the runner write JUnit XML to `{report}`."
        )
    if any(not result.base.green and result.run.green for result in results):
        yield "The base's tests fail, and the change makes them pass."


def suite_dimension(name: str, results: Sequence[SuiteDiff], problems: Sequence[str]) -> Dimension:
    if not (results or problems):
        return _not_run(name)
    return Dimension(
        name=name,
        summary=" ".join(problems) or " ".join(_compared(results)),
        ran=bool(results),
        unavailable=bool(problems),
        breaks=tuple(t.id for result in results for t in result.tests if t.shift is TestChange.REGRESSION),
    )


def flakiness_dimension(results: Sequence[SuiteDiff]) -> Dimension:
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


def other_dimensions(plan: TestPlan, base: Checkout, candidate: Checkout) -> Iterator[Dimension]:
    for key in OTHER_DIMENSIONS:
        name, settings = key.replace("_", "-"), getattr(plan.settings, key)
        if settings is None:
            yield _not_run(name)
            continue
        say(f"Comparing {name}")
        measure = import_module(f"{__package__}.{key}").measure
        try:
            base.reset()
            candidate.reset()
            found: Dimension = measure(
                settings, SideRunner(base.tree, base.run), SideRunner(candidate.tree, candidate.run)
            )
        except UnavailableError as error:
            found = _not_run(name, str(error), unavailable=True)
        yield found.but(
            summary=clip(redact(found.summary), 1000),
            breaks=tuple(clip(redact(b), 500) for b in found.breaks),
        )
