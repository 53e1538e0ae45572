import csv
import json

import pytest

from autoresearch.commands.context import CommandContext
from autoresearch.commands.scenario.answers import CaseDimension
from autoresearch.commands.scenario.arguments import ScenarioArguments
from autoresearch.commands.scenario.command import run
from autoresearch.model.access import Access
from autoresearch.model.client import Model
from autoresearch.settings.model import ModelSettings
from tests.fakes.model import HttpError
from tests.support.explorers import FIRST, INVENTED, TAX, ScriptedExplorers, case

TOKEN = "ghp_" + "q8Zk3Rv7Lm2Xw9Tb4Nc6Hd1Jf5Sg0Yp8Ue3A"
ROUNDS = [
    {
        "cases": [
            case("A coupon has expired", citation=INVENTED, handling="mishandled", severity="LOW"),
            case("The cart is empty", citation=FIRST | {"line": 3}, handling="mishandled"),
            case(
                "Tax has a fraction", citation=TAX, handling="handled", severity="CRITICAL", dimension="data"
            ),
        ]
    },
    {"cases": [case("The cart is empty."), case("Emptied in another tab", kind="extension", of="S2")]},
]


def test_cases_are_classified_grounded_and_handed_on_until_saturation(cli, model):
    model.script = ScriptedExplorers(scenario=ROUNDS)
    done = cli("scenario", "Checking out", "--scope", "shop/**", "--focus", "concurrency", "--format", "json")
    handoff = json.loads(done.out)["handoff"]
    counts = {"saturated": True, "iterations": 15, "cases": 4, "duplicates": 1, "dropped_citations": 1}
    assert (done.status, handoff["task"]) == (0, "Checking out")
    assert handoff["summary"].items() >= (counts | {"mishandled": 1, "extensions": 1}).items()
    located = [(h["id"], h["location"]) for h in handoff["hypotheses"]]
    assert located == [("S2", "shop/cart.py:17"), ("S4", ""), ("S1", "")]

    rows = list(
        csv.DictReader((done.folder / "scenario-results.tsv").read_text().splitlines(), delimiter="\t")
    )
    assert [(r["metric"], r["delta"], r["status"]) for r in rows[:3]] == [
        ("3", "3", "keep"),
        ("4", "1", "keep"),
        ("4", "0", "no-op"),
    ]
    asked = [row["description"].partition(":")[0] for row in rows]
    assert (asked[0], set(asked[:12]), asked[12]) == ("concurrency", set(CaseDimension), "concurrency")
    assert "Scenario: The cart is empty\n    Given a cart" in (done.folder / "scenarios.feature").read_text()
    assert "Extends S2." in (done.folder / "scenarios.md").read_text()
    assert "17 |    return items[0]" in model.requests[0].context
    assert all(request.usage["cache_read_input_tokens"] for request in model.requests[1:])


def test_a_short_run_outside_a_repository_covers_every_dimension(cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.script = ScriptedExplorers()
    done = cli("scenario", "Checking out", "--iterations", "2", "--style", "gherkin", "--format", "markdown")
    assert all(f"- {name}:" in "".join(r.question for r in model.requests) for name in CaseDimension)
    assert ("```gherkin\nFeature: Checking out" in done.out, "without saturating" in done.out) == (True, True)
    assert ("cart.py" in done.out, "tools" in model.requests[0].body) == (False, False)


def test_a_failure_keeps_the_cases_so_far(cli, model):
    model.script = ScriptedExplorers(scenario=[ROUNDS[0], HttpError(401, "authentication_error")])
    done = cli("scenario", "Checking out", "--format", "markdown")
    assert (done.status, "Incomplete after 1 round." in done.out) == (3, True)
    assert ("The cart is empty" in done.out, "Not explored: normal" in done.out) == (True, False)
    assert "Not explored: permissions" in done.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((), "needs a scenario"),
        (("x", "--style", "yaml"), "markdown, json, gherkin"),
        (("x", "--depth", "abyssal"), "shallow, standard, deep"),
        (("x", "--scope", "nowhere/**"), "No file matches"),
    ],
)
def test_a_mistake_costs_nothing(cli, model, words, said):
    done = cli("scenario", *words)
    assert (done.status, said in done.err, model.requests) == (2, True, [])


def test_the_reply_is_inert_and_fits_and_each_round_is_a_checkpoint(model):
    hostile = case(f"@all <img src=x> | {TOKEN}", severity="CRITICAL")
    model.script = ScriptedExplorers(scenario=[{"cases": [hostile, *(case(f"é{n}") for n in range(30))]}])
    client = Model(ModelSettings(), Access(api_key=model.key, base_url=model.url), cap=3)
    seen = []
    context = CommandContext(client, checkpoint=lambda table, limit: seen.append((table.count("\n"), limit)))
    product = run(ScenarioArguments({"scenario": f"Pay with {TOKEN}", "iterations": "2"}), context)
    assert seen == [(2, 2), (3, 2)]
    assert all(len(product.reply(limit).encode()) <= limit for limit in (10, 300, 1500))
    assert ("no room for" in product.reply(1500), "21 more cases</summary>" in product.reply(9000)) == (
        True,
        True,
    )
    assert not any(live in product.reply(9000) for live in ("@all", "<img"))
    assert TOKEN not in "".join([*product.files.values(), product.handoff.text, model.requests[0].text])
