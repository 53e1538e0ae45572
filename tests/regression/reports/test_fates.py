"""What becomes of each test, when the reports and the diff are all that there is."""

import os

import pytest

from tests.support.calculator import CALCULATOR, PYTEST, STABLE, break_add, gate, outcome
from tests.support.junit import ALL, TESTS, case, suite

A = "tests/test_a.py"
BASE = {"s": ALL}
GONE, SKIPPED = {"s": ALL.replace("a1 ", "")}, {"s": ALL.replace("a1", "a1~")}
FAILS = '<failure message="no"/>'


@pytest.mark.parametrize(
    ("old", "new", "head", "fate"),
    [
        ("def test_a1():\n    assert 'a1'\n", "", GONE, "removed"),
        ("def test_a1", "@pytest.mark.skip\ndef test_a1", SKIPPED, "removed"),
        ("def test_a1", "@needs_gpu\ndef test_a1", SKIPPED, "removed"),
        ("def test_a1", "@pytest.mark.slow\ndef test_a1", GONE, "removed"),
        ("def test_a1", "def tset_a1", GONE, "unexplained"),
        ("assert 'a1'", "assert 'A1'", GONE, "unexplained"),
        ("def test_a2", "@pytest.mark.skip\ndef test_a2", SKIPPED, "unexplained"),
        ("assert 'a2'", "assert 'A2'", GONE, "unexplained"),
    ],
)
def test_only_its_own_edit_excuses_a_test(compare, repo, old, new, head, fate):
    repo.edit(A, old, new)
    assert outcome(compare(BASE, head))[::2] == (0 if fate == "removed" else 3, {fate: ["test_a1"]})


def test_a_moved_file_keeps_its_tests_unless_they_stop_running(compare, repo):
    repo.commit({A: None, "tests/test_moved.py": repo.read(A)})
    rest = {"t": "b1 b2 c1 c2"}
    moved = [case("tests.test_moved", "test_a1"), case("tests.test_moved", "test_a2", FAILS)]
    assert outcome(compare(BASE, rest | {"s": suite(*moved)}))[::2] == (1, {"regression": ["test_a2"]})
    assert outcome(compare(BASE, rest))[::2] == (3, {"unexplained": ["test_a1", "test_a2"]})


def test_a_file_that_no_longer_loads_is_a_regression(compare):
    error = case("", "tests.test_a", '<error message="collection failure">E   ImportError: no</error>')
    run = compare(BASE, {"s": suite(error)})
    assert outcome(run) == (1, "UNSTABLE", {"regression": ["test_a1", "test_a2"]})
    assert gate(run)["counts"]["could_not_run"] == 4


def test_a_new_test_that_fails_would_turn_the_suite_red(compare, repo):
    repo.commit({"tests/test_d.py": "def test_d1():\n    assert 0\n"})
    run = compare(BASE, {"s": f"{ALL} d1!"})
    assert (outcome(run)[2], gate(run)["turns_red"]) == ({"new coverage": ["test_d1"]}, True)


@pytest.mark.parametrize(
    ("tries", "status", "fate"),
    [
        ("a1?", 0, "flaky"),
        ("a1! a1", 0, "flaky"),
        ("a1 a1", 0, "flaky"),
        ("a1! a1!", 1, "regression"),
        ("a1 a1 a1!", 1, "regression"),
    ],
)
def test_the_last_try_counts(compare, tries, status, fate):
    head = {"s": ALL.replace("a1", tries)}
    assert outcome(compare(BASE, head))[::2] == (status, {fate: ["test_a1"]})
    assert compare(head, BASE).status == 0


def test_namesakes_are_not_retries(compare, repo):
    def report(*outcomes):
        return {
            "s": f"<testsuite>{''.join(case('cart.test.js', 'adds', each) for each in outcomes)}</testsuite>",
            "python": ALL,
        }

    repo.on_main({"cart.test.js": 'test("adds", () => { one() })\n'})
    assert compare(report("", ""), report(FAILS, "")).status == 1
    assert compare(report(""), report(FAILS, "")).status == 0
    repo.commit({"cart.test.js": 'test("adds", () => { one() })\ntest("adds", () => { two() })\n'})
    assert compare(report(""), report(FAILS, "")).status == 1


def test_each_machine_has_its_own_paths(compare, repo):
    def report(path, inside=""):
        return {
            "s": f"<testsuite>{case(path, 'adds', inside)}{case(path, 'halves')}</testsuite>",
            "python": ALL,
        }

    repo.on_main({"web/cart.test.js": 'test("adds", () => {})\ntest("halves", () => {})\n'})
    base = report("/home/runner/work/shop/shop/web/cart.test.js")
    assert outcome(compare(base, report(r"D:\a\shop\shop\web\cart.test.js"))) == STABLE
    failure = "<failure>Error\n at file:///builds/7/web/cart.test.js:1:3</failure>"
    (test,) = gate(compare(base, report("/builds/7/web/cart.test.js", failure)))["tests"]
    assert (test["id"], test["path"], test["line"]) == ("web/cart.test.js::adds", "web/cart.test.js", 1)


def test_node_names_a_file_that_does_not_load_as_a_test(compare, repo):
    repo.on_main({"cart.test.js": 'test("adds", () => {})\n'})
    base, head = (
        f"<testsuites>{each}</testsuites>"
        for each in (case("test", "adds"), case("test", "/w/cart.test.js", FAILS))
    )
    assert outcome(compare({"s": base}, {"s": head})) == (1, "UNSTABLE", {"regression": ["adds"]})


def test_pytest_may_have_run_in_a_subfolder(compare, repo):
    repo.on_main({"api/pyproject.toml": "", "api/tests/test_d.py": "def test_d1():\n    pass\n"})
    assert gate(compare({"s": "d1"}, {"s": "d1!"}))["regressions"] == ["api/tests/test_d.py::test_d1"]


def test_a_dimension_that_reports_cannot_show_is_not_dropped(compare, repo):
    repo.configure("regression: {e2e: ./e2e.sh}")
    run = compare(BASE, BASE)
    assert (run.status, "`regression.e2e`" in gate(run)["reason"]) == (3, True)


def calc(inside=""):
    return suite(case("tests.test_calc", "test_add", inside), case("tests.test_calc", "test_half"))


@pytest.mark.parametrize(
    ("legs", "is_broken", "command", "fate", "said"),
    [
        (1, True, PYTEST, "regression", "failed 1 of 1 runs on the change and 0 of 1 on the base"),
        (1, False, PYTEST, "flaky", "failed 0 of 2 runs on the change"),
        (2, False, PYTEST, "regression", "may be unlike that leg's"),
        (1, False, "no-such-runner {report}", "regression", "the reruns show nothing"),
    ],
)
def test_reruns(compare, repo, legs, is_broken, command, fate, said):
    repo.on_main(CALCULATOR | dict.fromkeys(TESTS))
    if is_broken:
        break_add(repo)
    base = {f"leg{n}": calc() for n in range(legs)}
    run = compare(base, base | {"leg0": calc(FAILS)}, "--rerun", command, "--reruns", 1)
    assert outcome(run)[::2] == (int(fate == "regression"), {fate: ["test_add"]})
    assert said in gate(run)["tests"][0]["evidence"]


def test_nothing_is_rerun_without_a_new_failure(compare, tmp_path):
    old = {"s": ALL.replace("a1", "a1!")}
    run = compare(old, old, "--rerun", f"touch {tmp_path}/ran {{report}}")
    assert (run.status, (tmp_path / "ran").exists()) == (0, False)


def test_mistakes_on_the_command_line(compare, cli, tmp_path, monkeypatch):
    assert "no `{report}`" in compare(BASE, BASE, "--rerun", "pytest").err
    assert "Use --rerun" in compare(BASE, BASE, "--test", "pytest").err
    base, head = ("--base-reports", tmp_path / "reports/base"), ("--head-reports", tmp_path / "reports/head")
    assert "Give both" in cli("regression", *base).err
    assert "its own folder" in cli("regression", *base, head[0], base[1]).err
    os.mkfifo(head[1] / "pipe.xml")
    assert "pipe.xml` is a link or cannot be read" in gate(cli("regression", *base, *head))["reason"]
    with (head[1] / "large.xml").open("w") as file:
        file.truncate(201 * 2**20)
    assert "200 MiB" in cli("regression", *base, *head).err
    monkeypatch.chdir(tmp_path)
    run = cli("regression", *base, *head)
    assert (run.status, "Run this in a clone" in run.err) == (2, True)
