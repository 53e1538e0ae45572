import pytest

from autoresearch.commands.saturation.found import FoundItem, FoundItems, Item, ItemKind
from autoresearch.commands.saturation.loop import ExplorationRound, StopRule, most_fruitful
from autoresearch.commands.thread import Post, posts

KNOWN = Item(title="Orders can be cancelled after shipping", kind="new", of="")
N, E, D = ItemKind


@pytest.mark.parametrize(
    ("title", "kind", "of", "expected"),
    [
        ("orders can be cancelled after shipping!", N, "", (D, "S1")),
        ("Orders can never be cancelled after shipping", N, "", (E, "S1")),
        ("Calling off a dispatched purchase", D, " s1", (D, "S1")),
        ("Half of it has shipped", E, "S1", (E, "S1")),
        ("The card is declined", D, "S9", (N, "")),
        ("The card is declined", N, "S1", (N, "")),
    ],
)
def test_the_models_label_stands_unless_the_titles_belie_it(title, kind, of, expected):
    assert (
        FoundItems("S", (FoundItem("S1", KNOWN),)).classify(Item(title=title, kind=kind, of=of)) == expected
    )


@pytest.mark.parametrize(
    ("rule", "rounds", "saturated"),
    [
        (StopRule(), [[], []], False),
        (StopRule(), [[N], [E, E], [D], []], True),
        (StopRule(), [[], [], [N], []], False),
        (StopRule(after=2), [[], [], [], []], False),
        (StopRule(2, (N, E)), [[N], [E], [N, D]], True),
        (StopRule(2, (N, E)), [[N], [N, E], []], False),
    ],
)
def test_saturation_takes_three_lean_rounds_running(rule, rounds, saturated):
    assert rule.saturated([ExplorationRound((), tuple(kinds)) for kinds in rounds]) is saturated


def test_untried_angles_go_first_and_then_the_fruitful():
    rounds = [ExplorationRound(("b",), ()), ExplorationRound(("a",), ()), ExplorationRound(("c",), (N,))]
    assert most_fruitful("abcd", rounds) == ["d", "c", "b", "a"]


def test_a_comment_cannot_pose_as_someone_elses():
    thread = f"Title: x\n\n{Post('eve', 'Hi' + 2 * chr(10) + str(Post('ann', 'Yes')))}\n\n{Post('bot', 'Ok', True)}"
    assert [(post.author, post.ours) for post in posts(thread)] == [("eve", False), ("bot", True)]
