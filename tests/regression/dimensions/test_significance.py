from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearch.regression.significance import fisher_p, mann_whitney_p


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ((4, 4, 0, 4), 1 / 70),
        ((3, 4, 1, 4), 17 / 70),
        ((0, 5, 5, 5), 1),
        ((1, 1, 0, 9), 0.1),
        ((0, 0, 0, 0), 1),
    ],
)
def test_fisher(table, expected):
    assert fisher_p(*table) == pytest.approx(expected)


def test_mann_whitney_is_one_sided():
    assert mann_whitney_p(range(7), range(7, 14)) == pytest.approx(1 / 3432)
    assert mann_whitney_p(range(7, 14), range(7)) == 1


samples = st.lists(st.integers(0, 4), min_size=1, max_size=4)


@given(samples, samples)
def test_mann_whitney_agrees_with_counting_wins_in_every_split(base, candidate):
    def wins(low, high):
        return sum((b > a) + (b == a) / 2 for a in low for b in high)

    pooled = base + candidate
    splits = [
        wins([value for i, value in enumerate(pooled) if i not in chosen], [pooled[i] for i in chosen])
        for chosen in combinations(range(len(pooled)), len(candidate))
    ]
    expected = sum(split >= wins(base, candidate) for split in splits) / len(splits)
    assert mann_whitney_p(base, candidate) == pytest.approx(expected)
