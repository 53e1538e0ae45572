import pytest

from autoresearch.regression.dimensions.resource import measure
from autoresearch.settings.regression import Resource

BUILD = Resource(command="true", artifacts="dist/", artifacts_mb=0.001, memory_mb=100)


@pytest.mark.parametrize(
    ("before", "after", "score"),
    [(50, 100, 100), (50, 120, 80), (50, 300, 0), (200, 208, 100), (200, 231, 90)],
)
def test_memory(scripted, before, after, score):
    result = measure(Resource(command="work", memory_mb=100), scripted("b", before), scripted("c", after))
    assert result.score == pytest.approx(score)
    assert f"{after} MB ({before} MB on the base)" in result.summary


@pytest.mark.parametrize(("before", "after", "score"), [(10, 1300, 70), (2000, 2000, 100), (2000, 2020, 99)])
def test_artefacts_are_summed_and_the_worst_subscore_counts(sides, before, after, score):
    built = {"dist/a": "x" * (after - 5), "dist/deep/b": "12345", "other": "x" * 999}
    assert measure(BUILD, *sides({"dist/a": "x" * before}, built)).score == pytest.approx(score)


def test_a_linked_artefact_counts_once(sides):
    base, candidate = sides({}, {"dist/a": "x" * 900})
    (candidate.tree / "dist/b").symlink_to("a")
    assert measure(BUILD, base, candidate).score == 100


@pytest.mark.parametrize("settings", [{}, {"artifacts": "dist/"}, {"artifacts_mb": 1, "memory_mb": 1}])
def test_without_a_budget_nothing_runs(scripted, settings):
    assert measure(Resource(command="work", **settings), scripted("b"), scripted("c")).unavailable


def test_no_artefacts_is_unavailable(sides):
    assert measure(BUILD, *sides({"dist/a": "x"}, {})).unavailable


def test_unmeasured_memory_is_unavailable(scripted):
    assert measure(Resource(command="work", memory_mb=1), scripted("b", 5), scripted("c", 0)).unavailable


def test_a_build_that_now_fails_is_a_break(scripted):
    assert measure(BUILD, scripted("b", 5), scripted("c", None, None)).breaks
