"""Reports in the shapes that runners give them, and from projects in subfolders."""

import pytest

from tests.support.calculator import STABLE, gate, outcome
from tests.support.java import SOURCES
from tests.support.junit import ALL, case, suite

ERROR = '<error message="no"/>'
CART = 'describe("cart", () => {\n  test("adds", () => {})\n  test.each([1])("takes %i", () => {})\n})\n'


def report(*cases, name="", more=""):
    return {"s": f'<testsuite name="{name}" {more}>{"".join(cases)}</testsuite>', "python": ALL}


def twice(name, inside=""):
    return case(name, name, inside)


@pytest.fixture
def monorepo(compare, repo):
    for name in ("api", "worker"):
        test = f"def test_{name}():\n    pass\n"
        files = {"pyproject.toml": "", f"{name}_app.py": "x = 1\n", "tests/test_main.py": test}
        repo.on_main({f"{name}/{path}": text for path, text in files.items()})
    repo.commit({"shop/new.py": None, "api/code.py": "x = 1\n"})
    return {"s": ALL} | {n: suite(case("tests.test_main", f"test_{n}")) for n in ("api", "worker")}


def test_two_projects_with_files_of_one_name(compare, monorepo):
    run = compare(monorepo, monorepo | {"worker": suite(case("tests.test_main", "test_worker", ERROR))})
    assert gate(run)["regressions"] == ["worker/tests/test_main.py::test_worker"]


@pytest.mark.parametrize(("filtered", "status"), [("worker", 0), ("api", 3)])
def test_a_path_filter_may_skip_a_project_that_the_change_cannot_affect(compare, monorepo, filtered, status):
    fewer = {name: tests for name, tests in monorepo.items() if name != filtered}
    assert (compare(monorepo, fewer).status, compare(fewer, monorepo).status) == (status, status)


def test_vitest_in_a_workspace_names_a_file_that_does_not_load(compare, repo):
    repo.on_main({"packages/shop/src/cart.test.js": CART})
    base, head = report(case("src/cart.test.js", "cart > adds")), report(twice("src/cart.test.js", ERROR))
    assert outcome(compare(base, head))[:2] == (1, "UNSTABLE")


def test_jest_junit(compare, repo):
    repo.on_main({"cart.test.js": CART, "tax.test.js": 'test("taxes", () => {})\n'})
    cart = [twice("cart adds"), twice("cart takes 1")]
    base = report(*cart, twice(" taxes"), name="cart")
    assert (
        "Nothing at all is reported from `tax.test.js`"
        in gate(compare(base, report(*cart, name="cart")))["reason"]
    )
    unloaded = case("Test suite failed to run", "tax.test.js", ERROR)
    head = base | {"s": report(*cart, name="cart")["s"], "t": report(unloaded, name="tax.test.js")["s"]}
    assert gate(compare(base, head))["regressions"] == ["taxes"]
    repo.edit("cart.test.js", '"cart"', '"the cart"')
    head = report(twice("the cart adds"), twice("the cart takes 1"), twice(" taxes"), name="the cart")
    assert outcome(compare(base, head)) == STABLE


def test_mocha_names_the_file_of_a_failed_hook_on_its_suite(compare, repo):
    repo.on_main({"test/cart.js": CART})
    hook = case('"before all" hook for "adds"', 'cart "before all" hook for "adds"', ERROR)
    base, head = (report(each, more='file="/w/test/cart.js"') for each in (case("adds", "cart adds"), hook))
    assert outcome(compare(base, head))[:2] == (1, "UNSTABLE")


@pytest.mark.parametrize("name", ["app.AppTest", "", "initializationError"])
def test_a_class_whose_set_up_fails(compare, repo, name):
    repo.on_main(SOURCES)
    base, head = report(case("app.AppTest", "adds")), report(case("app.AppTest", name, ERROR))
    assert gate(compare(base, head))["regressions"] == ["app.AppTest::adds"]


def test_ctest(compare, repo):
    def not_run(status, why):
        return report(
            f'<testcase name="one" classname="one" status="{status}"><skipped message="{why}"/></testcase>'
        )

    lists, base = "add_test(NAME one COMMAND one)\n", report(twice("one"))
    repo.on_main({"CMakeLists.txt": lists})
    assert gate(compare(base, not_run("notrun", "Unable to find executable")))["regressions"] == ["one"]
    repo.commit({"CMakeLists.txt": f"{lists}set_tests_properties(one PROPERTIES DISABLED TRUE)\n"})
    assert outcome(compare(base, not_run("disabled", "Disabled"))) == (0, "STABLE", {"removed": ["one"]})
    repo.commit({"CMakeLists.txt": f"{lists}add_test(NAME two COMMAND two)\n"})
    assert outcome(compare(base, report(twice("one"), twice("two", ERROR))))[2] == {"new coverage": ["two"]}
