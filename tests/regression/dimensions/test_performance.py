from random import Random

import pytest

from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.regression.dimensions.performance import judge, measure
from autoresearch.settings.regression import Performance

STEADY = [0.99, 1.0, 1.01, 1.0, 0.98, 1.02, 1.0]
SETTINGS = Performance(command="work", samples=5)


@pytest.mark.parametrize(("factor", "score"), [(0.5, 100), (1, 100), (1.045, 100), (1.25, 75), (3, 0)])
def test_score(factor, score):
    assert judge(STEADY, [factor * seconds for seconds in STEADY]).score == pytest.approx(score)


@pytest.mark.parametrize(("factor", "shift"), [(0.89, "-11.0%"), (1.15, "+15.0%")])
def test_identical_builds_on_a_noisy_machine_are_stable_and_the_noise_is_stated(factor, shift):
    noisy = [1.0, 0.9, 1.1, 0.85, 1.15, 0.95, 1.05]
    result = judge(noisy, [factor * seconds for seconds in noisy])
    assert result.score == 100
    assert f"1.000 s on the base and {factor:.3f} s on the change ({shift}, with noise of ±" in result.summary


def test_a_significant_shift_within_two_deviations_is_noise():
    base = [0.7, 0.8, 0.9, 1.0, 1.01, 1.02, 1.03]
    assert judge(base, [1.04, 1.05, 1.06, 1.07, 1.2, 1.3, 1.4]).score == 100


def test_a_shift_that_is_not_significant_is_noise():
    assert judge(STEADY, [0.9, 0.9, 0.9, 1.5, 1.5, 1.5, 1.5]).score == 100


def test_one_stalled_run_does_not_hide_a_slowdown():
    assert judge([9, *STEADY[1:]], [1.3 * seconds for seconds in STEADY]).score == pytest.approx(70)


@pytest.mark.parametrize(("factor", "least", "most"), [(1, 0, 20), (1.25, 1800, 2000)])
def test_alarms_in_2000_trials_at_five_percent_noise(factor, least, most):
    random = Random(0)

    def times(mean):
        return [random.gauss(mean, mean / 20) for _ in range(7)]

    assert least <= sum(judge(times(1), times(factor)).score < 100 for _ in range(2000)) <= most


def test_sides_alternate_and_the_warm_up_is_discarded(scripted, calls):
    result = measure(SETTINGS, scripted("b", 99, 8, 9, 10, 11, 12), scripted("c", 99, 13, 14, 15, 16, 17))
    assert calls == ["b", "c"] * 6
    assert (result.name, result.score) == ("performance", 50)


def test_two_failures_on_the_candidate_are_a_break(scripted):
    result = measure(SETTINGS, scripted("b", 1), scripted("c", None, None))
    assert result.breaks == ("The command exited with status 3 on the change.\nit broke",)
    assert result.score is None


def test_one_failure_on_the_candidate_is_not(scripted):
    result = measure(SETTINGS, scripted("b", *[1] * 6), scripted("c", 1, None, *[1] * 5))
    assert (result.breaks, result.score) == ((), 100)


def test_a_failure_on_the_base_is_unavailable(scripted):
    result = measure(SETTINGS, scripted("b", None), scripted("c"))
    assert (result.unavailable, result.ran, result.score) == (True, False, None)
    assert "status 3 on the base" in result.summary


def test_no_time_at_all_is_unavailable():
    assert judge([0] * 7, [1] * 7).unavailable


def test_errors_from_running_pass_through(tmp_path):
    def run(script):
        raise OSError("no more runs")

    with pytest.raises(OSError, match="no more runs"):
        measure(SETTINGS, SideRunner(tmp_path, run), SideRunner(tmp_path, run))
