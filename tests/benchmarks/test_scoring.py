import pytest

from autoresearch.domain.places import Place
from benchmarks.quality.labels import Label, PullRequest
from benchmarks.quality.records import Comment
from benchmarks.quality.scoring import Tally, f1_interval, same_place, score, total


def comment(line, path="a.py"):
    place = Place(path=path, line=line, end_line=line, code="")
    return Comment(place=place, title="Wrong", description="", severity="HIGH")


def label(line, category="Code Defect", **others):
    return Label(**{"path": "a.py", "from_line": line, "to_line": line, **others}, category=category, note="")


def tally(comments, valid, rejected=()):
    pull = PullRequest(repo="a/b", url="pull/1", base="", head="", valid=valid, rejected=rejected)
    return score(comments, pull, same_place).tally


@pytest.mark.parametrize(
    ("line", "path", "side", "near"),
    [
        (7, "a.py", "right", True),
        (6, "a.py", "right", False),
        (23, "a.py", "right", True),
        (24, "a.py", "right", False),
        (10, "b.py", "right", False),
        (10, "a.py", "left", False),
    ],
)
def test_a_place_matches_within_three_lines_of_the_range(line, path, side, near):
    assert same_place(comment(line, path), label(10, to_line=20, side=side)) is near


def test_a_comment_or_a_label_is_in_one_pair_at_most():
    assert tally([comment(10), comment(11)], [label(10)]) == Tally(comments=2, labels=1, hits=1)
    assert tally([comment(10)], [label(10), label(11)]) == Tally(comments=1, labels=2, hits=1)


def test_a_pair_gives_way_when_that_makes_two():
    assert tally([comment(13), comment(8)], [label(10), label(16)]).hits == 2


def test_counted_labels_come_first_then_other_valid_ones_then_rejected_ones():
    valid, rejected = [label(10, "Readability"), label(10, "Performance")], [label(10)]
    found = [tally([comment(10)] * count, valid, rejected)[2:] for count in (1, 2, 3)]
    assert found == [(1, 0, 0), (1, 1, 0), (1, 1, 1)]


def test_figures_are_pooled():
    whole = total([Tally(1, 1, 1), Tally(3, 7, 1)])
    assert (whole.precision, whole.recall, whole.f1) == (0.5, 0.25, pytest.approx(1 / 3))
    assert (Tally().precision, Tally().recall, Tally().f1) == (None, None, 0)


def test_the_interval_keeps_each_pull_request_with_its_baseline():
    good, bad = Tally(2, 2, 2), Tally(2, 2, 0)
    assert f1_interval([good, bad] * 4, [good, bad] * 4) == (0, 0)
    # Three or more of eight draws are the one win 7% of the time, and four or more 1%.
    assert f1_interval([good] + [bad] * 7, [bad] * 8) == (0, 3 / 8)
