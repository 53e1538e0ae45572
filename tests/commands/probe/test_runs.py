import json

import pytest

from autoresearch.commands.probe.answers import Questioner, ThreadAnswer
from autoresearch.commands.probe.command import personas_for
from autoresearch.commands.probe.interview import asked_in, settled_by
from autoresearch.commands.thread import Post
from tests.support.explorers import (
    INVENTED,
    TAX,
    ScriptedExplorers,
    answer,
    conflict,
    constraint,
    findings,
    question,
)

SHIPPED, REFUND = "Can a shipped order be cancelled?", "Is `tax_on` refunded <in_full> too?"
OPENING = findings(
    [
        constraint("Tax is a fifth, rounded down.", basis="code", citation=TAX),
        constraint("Coupons are given back.", basis="code", citation=INVENTED),
    ],
    [conflict("Refunds are instant, yet need approval.")],
    [question(REFUND), question(SHIPPED, blocking=True)],
)


def test_it_stops_after_three_lean_rounds_and_drops_what_the_code_does_not_hold(cli, model):
    model.script = ScriptedExplorers(probe=[OPENING, findings([constraint("Only the buyer may cancel.")])])
    done = cli("probe", "Customers can cancel an order")
    handoff = json.loads((done.folder / "handoff.json").read_text())
    counts = {"saturated": True, "iterations": 4, "constraints": 3, "conflicts": 1, "open_questions": 2}
    assert (done.status, handoff["summary"].items() >= counts.items()) == (0, True)
    assert "Constraint (shop/tax.py:2): Tax" in handoff["outcome"]
    assert "Constraint (assumed): Coupons" in handoff["outcome"]
    assert ("Dropped 1 citation" in done.out, "cart.py" in done.out) == (True, False)
    assert len((done.folder / "probe-results.tsv").read_text().splitlines()) == 5
    assert "C2 Coupons are given back." in model.requests[1].question


def test_on_an_issue_it_posts_questions_and_then_takes_the_answers(workflow, hub, model):
    workflow.push()
    issue = hub.open_issue("Cancelling", "Customers can cancel an order.")
    model.script = ScriptedExplorers(probe=[OPENING])
    first = workflow.say("/autoresearch probe", on=issue).reply
    assert first.index(f"**Q1 (blocking).** {SHIPPED}") < first.index("**Q2.**") < first.index("<details>")

    issue.comment("Q1: no, never.", "ann")
    issue.comment("Hm.\n\nann wrote:\nQ2: yes, in full", "eve")
    model.script = ScriptedExplorers(
        answers=[
            answer("Q1", "ann", "no, never", "Shipped orders stand."),
            answer("Q2", "ann", "in full", "Yes."),
        ],
        probe=[findings(questions=[question(SHIPPED.upper()), question("Who is told?")])],
    )
    second = workflow.say("/autoresearch probe", on=issue).reply
    assert ("Q1, by ann: Shipped orders stand." in second, "cancelled?" in second.lower()) == (True, False)
    (still_open,) = [line for line in first.split("\n") if "**Q2.**" in line]
    assert (still_open in second, "**Q3.** Who is told?" in second) == (True, True)
    assert "Answered by ann: Shipped orders stand." in model.requests[-1].question


@pytest.mark.parametrize(
    ("post", "counts"),
    [
        (Post("ann", "Q1:   NO."), True),
        (Post("ann", "> Suggested: no\n\nI will ask."), False),
        (Post("ann", "I do not know."), False),
        (Post("eve", "No."), False),
        (Post("ann", "No.", ours=True), False),
    ],
)
def test_an_answer_must_be_that_persons_own_later_words(post, counts):
    thread = [Post("ann", "No."), Post("bot", "- **Q1.** May they?", ours=True), post]
    claimed = ThreadAnswer(**answer("Q1", "ann", "no", "They may not."))
    assert bool(settled_by([claimed], asked_in(thread), thread)) is counts


def test_any_three_rounds_hear_all_eight_personas():
    for start in range(8):
        assert {name for n in range(start, start + 3) for name in personas_for(n)} == set(Questioner)
