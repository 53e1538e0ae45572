"""A goal's metric on the scale of its baseline. Neither noise nor a quieter machine may meet a goal."""

from autoresearch.commands.loop.metric_reader import MetricReader
from autoresearch.commands.ratchet.attempts import AttemptStatus
from autoresearch.domain.goals import Predicate
from autoresearch.progress import say
from autoresearch.repo.tree import Tree
from autoresearch.workspace.checkout import Checkout


def rescale(predicate: Predicate, before: float, after: float) -> float:
    """`before` is the start's figure, taken at the same time as `after`."""
    if before == predicate.baseline:
        return after
    is_ratio = min(before, after, predicate.baseline) > 0
    return predicate.baseline * after / before if is_ratio else predicate.baseline + after - before


def measure_beside_start(predicate: Predicate, checkout: Checkout, start: Tree, tree: Tree) -> float | None:
    if tree.oid == start.oid:
        return predicate.baseline
    say("Measuring the result beside the start")
    reader = MetricReader(checkout, predicate.command, predicate.direction)
    before, outcome = reader.baseline(start), reader.judge(start, tree)
    if outcome.metric is None:
        return None
    is_better = outcome.status is AttemptStatus.KEEP
    return rescale(predicate, before, outcome.metric) if is_better else predicate.baseline
