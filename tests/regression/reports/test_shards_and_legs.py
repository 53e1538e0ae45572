"""Which report is which, and what it means when one is missing."""

import pytest

from tests.support.calculator import STABLE, gate, outcome
from tests.support.junit import ALL, junit, suite

SHARDS = {"s1": "a1 a2 b1", "s2": "b2 c1 c2"}
LEGS = {"py3.10": ALL, "py3.11": ALL}
CI = ".github/workflows/ci.yml"


def broken(tests, name):
    return tests.replace(name, f"{name}!")


def test_a_failure_in_one_leg_is_a_regression_even_if_it_is_old_in_another(compare):
    base = LEGS | {"py3.10": broken(ALL, "a1")}
    assert outcome(compare(base, base)) == (0, "STABLE", {"pre-existing": ["test_a1"]})
    run = compare(base, LEGS | {"py3.11": broken(ALL, "a1")})
    assert outcome(run) == (1, "UNSTABLE", {"regression": ["test_a1"]})
    assert gate(run)["tests"][0]["evidence"] == "failed in `py3.11`, and was not rerun"
    assert (gate(run)["regressions"], gate(run)["runs"]) == (["tests/test_a.py::test_a1"], 0)
    assert "The new failures were not rerun." in gate(run)["reason"]


@pytest.mark.parametrize(
    "head",
    [
        {"s1": "a1 c2", "s2": "a2 b1 b2 c1"},
        {"s1": "b2 c1 c2", "s2": "a1 a2 b1"},
        {"s1": "a1 a2", "s2": "b1 b2", "s3": "c1 c2"},
        {"all": ALL},
        {"1-of-3.xml": "c1 c2", "2-of-3.xml": "a1 a2", "3-of-3.xml": "b1 b2"},
    ],
)
def test_a_test_is_the_same_in_any_shard(compare, head):
    assert outcome(compare(SHARDS, head)) == STABLE
    head = {name: broken(tests, "c2") for name, tests in head.items()}
    assert outcome(compare(SHARDS, head)) == (1, "UNSTABLE", {"regression": ["test_c2"]})
    assert outcome(compare(SHARDS | {"s2": "b2 c1 c2!"}, head)) == (
        0,
        "STABLE",
        {"pre-existing": ["test_c2"]},
    )


def test_shards_within_legs(compare):
    base = {"py310-1": "a1! a2 b1", "py310-2": "b2 c1 c2", "py311-1": "b2 c1 c2", "py311-2": "a1 a2 b1"}
    head = {"py310-1": "a2 b1", "py310-2": "a1! b2 c1 c2", "py311-1": "a1 c1 c2", "py311-2": "a2 b1 b2"}
    assert outcome(compare(base, head)) == (0, "STABLE", {"pre-existing": ["test_a1"]})
    assert compare(base, head | {"py311-1": "a1! c1 c2"}).status == 1
    del head["py311-2"]
    run = compare(base, head)
    assert (run.status, "no report `py311-2`" in gate(run)["reason"]) == (3, True)


def test_legs_within_one_artifact(compare):
    base = {"tox/py310.xml": broken(ALL, "a1"), "tox/py311.xml": ALL}
    run = compare(base, {"tox/py310.xml": ALL, "tox/py311.xml": broken(ALL, "a1")})
    assert (run.status, "`tox/py311.xml`" in gate(run)["tests"][0]["evidence"]) == (1, True)


@pytest.mark.parametrize(
    ("base", "head", "said"),
    [
        (SHARDS, {"s1": SHARDS["s1"]}, "The change has no report `s2`"),
        (LEGS, {"py3.11": ALL}, "The change has no report `py3.10`"),
        ({"s1": SHARDS["s1"]}, SHARDS, "The base has no report `s2`"),
        ({"py3.11": ALL}, LEGS, "The base has no report `py3.10`"),
        ({}, SHARDS, "no JUnit report for the base"),
        (SHARDS, {}, "no JUnit report for the change"),
        (SHARDS, SHARDS | {"s3": ""}, "`s3/junit.xml`: The report is empty."),
        (SHARDS, SHARDS | {"s2": suite()}, "`s2` holds no tests"),
        (
            SHARDS,
            SHARDS | {"s2": junit(SHARDS["s2"])[:-20]},
            "`s2/junit.xml`: The report is malformed or cut off",
        ),
        (SHARDS | {"s2": junit(SHARDS["s2"])[:-20]}, SHARDS, "On the base, `s2/junit.xml`"),
        (SHARDS, SHARDS | {"s2": "<coverage/>"}, "The change has no report `s2`"),
        ({"s1": "a1!"}, {"s1": "a1! a2 b1!"}, "do not say whether `tests/test_b.py::test_b1` passed"),
    ],
)
def test_what_is_missing_is_named(compare, base, head, said):
    run = compare(base, head)
    assert (run.status, gate(run)["verdict"]) == (3, "BASELINE_UNAVAILABLE")
    assert said in gate(run)["reason"]


def test_other_xml_and_a_shard_that_never_has_tests_do_no_harm(compare):
    reports = SHARDS | {"s1/coverage.xml": "<coverage/>", "s3": suite()}
    assert outcome(compare(reports, reports)) == STABLE


@pytest.mark.parametrize(
    ("new", "head"),
    [
        ('["3.11"]', {"py3.11": ALL}),
        ('["3.11", "3.13"]', {"py3.11": ALL, "py3.13": ALL.replace("a1", "a1~")}),
        ('["3.10", "3.11", "3.13"]', LEGS | {"py3.13": ALL}),
    ],
)
def test_the_change_may_drop_rename_or_add_a_leg(compare, repo, new, head):
    assert compare(LEGS, head).status == 3
    repo.edit(CI, '["3.10", "3.11"]', new)
    assert outcome(compare(LEGS, head)) == STABLE


def test_dropping_a_leg_does_not_excuse_its_own_tests_or_another_leg(compare, repo):
    repo.edit(CI, '"3.10", ', "")
    skipping = {"py3.11": ALL.replace("a1", "a1~")}
    assert outcome(compare(LEGS | skipping, skipping))[::2] == (3, {"unexplained": ["test_a1"]})
    run = compare(LEGS | {"pypy": ALL}, {"py3.11": ALL})
    assert (run.status, "no report `pypy`" in gate(run)["reason"]) == (3, True)


def test_another_edit_to_the_workflow_excuses_no_leg(compare, repo):
    repo.edit(CI, "[1, 2]", "[1, 2, 3] # was slow on 3.10")
    assert compare(LEGS, {"py3.11": ALL}).status == 3
    assert compare({"s1": SHARDS["s1"]}, SHARDS | {"s2": "b2 c1! c2"}).status == 3


def test_a_shard_goes_or_comes_with_its_tests(compare, repo):
    repo.commit({"tests/test_c.py": None, "tests/test_d.py": "def test_d1():\n    pass\n"})
    run = compare({"ab": "a1 a2 b1 b2", "c": "c1 c2"}, {"ab": "a1 a2 b1 b2", "d": "d1"})
    assert outcome(run) == (0, "STABLE", {"removed": ["test_c1", "test_c2"]})


def test_a_file_for_each_class_is_no_shard_and_too_many_legs_are_refused(compare):
    many = {f"TEST-{n}.xml": suite(f'<testcase classname="C{n}" name="t"/>') for n in range(600)}
    assert outcome(compare(many | SHARDS, many | SHARDS)) == STABLE
    run = compare({"s": ALL}, {f"leg{n}": "a1" for n in range(600)})
    assert (run.status, "more than 512 shards" in gate(run)["reason"]) == (3, True)
