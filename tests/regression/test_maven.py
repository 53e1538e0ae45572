"""Maven builds with no settings."""

from tests.support.calculator import STABLE, gate, outcome
from tests.support.java import DELETED, MAVEN, SOURCE, SOURCES, TEST
from tests.support.runners import needs

pytestmark = needs("mvn")


def test_each_test_of_each_module_has_its_fate(cli, bare):
    repo = bare(SOURCES | MAVEN)
    repo.edit(SOURCE, "a + b", "a - b")
    repo.edit(TEST, DELETED, "")
    repo.edit(TEST, "@Test public void isIgnored", "@Ignore @Test public void isIgnored")
    status, _, classes = outcome(run := cli("regression"))
    assert (status, {name: sorted(tests) for name, tests in classes.items()}) == (
        1,
        {"regression": ["adds"], "pre-existing": ["isOld"], "removed": ["isDeleted", "isIgnored"]},
    )
    [test] = [test for test in gate(run)["tests"] if test["shift"] == "regression"]
    assert (test["path"], test["line"]) == ("app/src/test/java/app/AppTest.java", 4)


def test_a_harmless_change_gets_through(cli, bare):
    bare(SOURCES | MAVEN | {TEST: SOURCES[TEST].replace("Assert.fail();", "")}).edit(SOURCE, "a + b", "b + a")
    assert outcome(cli("regression")) == STABLE
