"""Exact one-sided tests: the gate's samples are too small for the usual approximations."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import comb


def fisher_p(candidate_failures: int, candidate_runs: int, base_failures: int, base_runs: int) -> float:
    """The chance that this many of the failures, or more, fall to a candidate as reliable as the base."""
    failures = candidate_failures + base_failures
    as_extreme = sum(
        comb(candidate_runs, share) * comb(base_runs, failures - share)
        for share in range(candidate_failures, failures + 1)
    )
    return as_extreme / comb(candidate_runs + base_runs, failures)


def mann_whitney_p(base: Sequence[float], candidate: Sequence[float]) -> float:
    """The chance that the candidate's values rank this high, or higher, if the sides do not differ."""
    pooled = sorted([*base, *candidate])
    # Tied values share the mean of their positions; doubling it keeps it whole.
    rank = {value: bisect_left(pooled, value) + bisect_right(pooled, value) for value in pooled}
    observed = sum(rank[value] for value in candidate)
    ways = _rank_sums(tuple(rank[value] for value in pooled), len(candidate))
    return sum(number for total, number in ways.items() if total >= observed) / ways.total()


@lru_cache(maxsize=32)
def _rank_sums(ranks: tuple[int, ...], size: int) -> Counter[int]:
    """How many ways of choosing `size` of the ranks give each sum."""
    ways = [Counter({0: 1}), *(Counter[int]() for _ in range(size))]
    for rank in ranks:
        for chosen in range(size, 0, -1):
            for total, number in ways[chosen - 1].items():
                ways[chosen][total + rank] += number
    return ways[size]
