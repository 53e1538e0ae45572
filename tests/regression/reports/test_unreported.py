"""What comparing the sides cannot show: tests that neither has, and reports of another commit."""

import pytest

from tests.support.calculator import STABLE, gate, outcome
from tests.support.junit import ALL, case, junit, suite

BOTH = {"s": ALL}
CI = ".github/workflows/ci.yml"
TEST = "def test_d1():\n    assert 'd1'\n"


def said(run):
    return f"{run.status} {gate(run)['reason']}"


def test_a_shard_that_both_sides_lost(compare, repo):
    lost = {"s1": "a1 a2 b1 b2"}
    assert said(compare(lost, lost)).startswith("3 No report on either side has `tests/test_c.py`.")
    repo.configure("regression: {allow_not_run: tests/test_c.py}")
    assert outcome(compare(lost, lost)) == STABLE


@pytest.mark.parametrize("path", ["shop/old.py", "tests/test_a.py"])
def test_a_change_that_cannot_reach_the_lost_shard(compare, repo, path):
    repo.on_main({"shop/old.py": "x = 1\n"})
    repo.commit({"shop/new.py": None, path: repo.read(path) + ("y = 1\n" if "test" in path else "# Why.\n")})
    assert outcome(compare({"s1": "a1 a2 b1 b2"}, {"s1": "a1 a2 b1 b2"})) == STABLE


@pytest.mark.parametrize(
    ("path", "named"), [("tests/test_d.py", "`tests/test_d.py`"), ("tests/test_a.py", "a.py::test_d1`")]
)
def test_a_lost_shard_that_held_only_new_tests(compare, repo, path, named):
    repo.commit({path: (repo.read(path) if "_a" in path else "") + TEST})
    run = compare(BOTH, BOTH)
    assert (run.status, named in said(run)) == (3, True)
    new = suite(case(path.removesuffix(".py").replace("/", "."), "test_d1"))
    assert outcome(compare(BOTH, BOTH | {"new": new})) == STABLE


@pytest.mark.parametrize(
    "new",
    [
        f"@pytest.mark.slow\n{TEST}",
        "def make():\n    def test_view():\n        pass\n",
        "if WINDOWS:\n\n    def test_d1():\n        pass\n",
    ],
)
def test_a_new_definition_that_need_not_run(compare, repo, new):
    repo.commit({"tests/test_a.py": repo.read("tests/test_a.py") + new})
    assert outcome(compare(BOTH, BOTH)) == STABLE


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"tests/live/test_d.py": TEST}, 3),
        ({"tests/live/test_d.py": TEST, "pytest.ini": "addopts = --ignore=tests/live"}, 0),
        ({"tests/test_d.py": f"@pytest.mark.slow\n{TEST}", CI: "run: pytest -m 'not slow'"}, 0),
        ({"checks/test_d.py": TEST, CI: "run: pytest tests"}, 0),
        ({"checks/test_d.py": TEST, CI: "part: [tests, checks]"}, 3),
        ({"tests/live/test_d.py": TEST, "setup.cfg": "norecursedirs =\n    build\n    live\n"}, 0),
        (
            {
                "tests/live/test_d.py": TEST,
                "pyproject.toml": '[tool.pytest]\naddopts = "--ignore=tests/live"',
            },
            0,
        ),
        ({"tests/live/test_d.py": TEST, "pyproject.toml": '[tool.ruff]\nexclude = ["tests/live"]'}, 3),
        ({"tests/live/test_d.py": TEST, "setup.cfg": "[flake8]\nexclude = tests/live\n"}, 3),
        ({"tests/live/test_d.py": TEST, "Makefile": "check:\n\tmypy --exclude tests/live\n"}, 3),
        ({"tests/live/test_d.py": TEST, CI: "run: coverage run -m pytest --ignore tests/live"}, 0),
        ({"tests/live/test_d.py": TEST, CI: "run: npm ci --ignore-scripts\npart: live"}, 3),
        ({"examples/test_d.py": TEST}, 0),
        ({"api/pyproject.toml": "", "api/tests/test_d.py": TEST, CI: "run: pytest tests"}, 3),
    ],
)
def test_files_that_ci_leaves_out_on_purpose(compare, repo, files, status):
    repo.on_main(files)
    assert compare(BOTH, BOTH).status == status


def test_a_class_that_only_others_run(compare, repo):
    repo.on_main(
        {
            "tests/test_shared.py": "class Shared:\n    def test_d1(self):\n        pass\n",
            "tests/test_d.py": "class TestD(Shared):\n    pass\n",
        }
    )
    both = BOTH | {"d": suite(case("tests.test_d.TestD", "test_d1"))}
    assert outcome(compare(both, both)) == STABLE


def test_reports_of_another_commit(compare, repo):
    dated = {"s": junit(ALL).replace('name="pytest"', 'name="pytest" timestamp="2026-01-01T10:00:00"')}
    assert said(compare(dated, dated)).startswith("3 The change's reports are copies of the base's")
    repo.edit("tests/test_a.py", "def test_a1():\n    assert 'a1'\n", "")
    assert said(compare(BOTH, BOTH)).startswith("3 The change's reports come from another commit")
    repo.commit({"tests/test_d.py": TEST})
    head = {"s": ALL.replace("a1", "d1")}
    assert said(compare(head, head)).startswith("3 The base's reports come from another commit")


def test_the_paths_of_the_reports(compare, cli, tmp_path):
    compare(BOTH, {"s": ALL.replace("a1", "a1!")})
    base, head = (tmp_path / f"reports/{side}/s/junit.xml" for side in ("base", "head"))
    flags = ("regression", "--base-reports", base, "--head-reports")
    assert gate(cli(*flags, head))["regressions"] == ["tests/test_a.py::test_a1"]
    assert "does not exist" in said(cli(*flags, tmp_path / "typo"))
    head.rename(head.with_suffix(".zip"))
    assert "such as `junit.zip`. Unpack" in said(cli(*flags, head.parent))
