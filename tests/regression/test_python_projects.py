"""Python projects with no settings, installed by real package managers from no index."""

import os
import re
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from autoresearch.ecosystems.python.environment import create_environment
from autoresearch.ecosystems.python.interpreters import choose_python
from tests.support.calculator import STABLE, gate, outcome
from tests.support.runners import needs

UNITTEST = "[testenv]\ncommands = python -m unittest discover -s tests"
TEST = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_one(self):\n        {}\n"
BROKEN = (1, "UNSTABLE", {"regression": ["test_one"]})


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    variables = {"UV_OFFLINE": "1", "UV_PYTHON_DOWNLOADS": "never", "UV_CACHE_DIR": str(tmp_path / "uv")}
    # To pip, "0" here turns the isolation off.
    for name, value in (variables | {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}).items():
        monkeypatch.setenv(name, value)


@needs("uv")
def test_a_uv_workspace_with_a_pinned_python_that_is_not_here(cli, bare, broken):
    def member(name, more=""):
        backend = "[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n"
        return f"{backend}[project]\nname = '{name}'\nversion = '1'\nrequires-python = '>=3.9'\n{more}"

    alone = "self.assertEqual((shop.ONE, __import__('importlib.util').util.find_spec('pytest')), (1, None))"
    repo = bare(
        {
            ".python-version": "3.99",
            "pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']\n[tool.uv.sources]\nunits.workspace = true",
            "libs/units/pyproject.toml": member("units"),
            "libs/units/src/units/__init__.py": "ONE = 1\n",
            "libs/shop/pyproject.toml": member("shop", "dependencies = ['units']"),
            "libs/shop/src/shop/__init__.py": "from units import ONE\n",
            "libs/shop/tox.ini": UNITTEST,
            "libs/shop/tests/test_a.py": TEST.format(alone),
        }
    )
    repo.commit({"libs/units/src/units/__init__.py": f"ONE = {1 + broken}  # one\n"})
    assert outcome(cli("regression")) == (BROKEN if broken else STABLE)


EXTENSION = {
    "setup.py": "from setuptools import Extension, setup\n"
    "setup(name='shop', packages=['shop'], ext_modules=[Extension('shop.fast', ['shop/fast.c'], optional=True)])",
    "shop/__init__.py": "try:\n    from shop import fast\nexcept ImportError:\n    fast = None\n",
    "shop/fast.c": '#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, "fast", "one", -1};\n'
    "PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&m); }\n",
    "tox.ini": UNITTEST,
    "tests/test_a.py": TEST.format("self.assertEqual(shop.fast.__doc__ if shop.fast else 'one', 'one')"),
}
needs_setuptools = pytest.mark.skipif(
    not find_spec("setuptools") or int(version("setuptools").partition(".")[0]) < 70,
    reason="a recent setuptools is not installed",
)


@needs_setuptools
@needs("cc")
def test_each_side_compiles_its_own_extension(cli, bare):
    bare(EXTENSION).edit("shop/fast.c", '"one"', '"two"')
    assert outcome(cli("regression")) == BROKEN


@needs_setuptools
@pytest.mark.parametrize("after_init", [False, True])
def test_a_change_to_an_extension_that_was_not_compiled_is_not_stable(cli, bare, monkeypatch, after_init):
    monkeypatch.setenv("CC", "false")
    repo = bare(EXTENSION)
    if after_init:
        cli("init", "--no-run", "--force")
        settings = repo.read(".github/autoresearch.yml")
        repo.git("checkout", ".")
        repo.git("clean", "-fd")
        repo.configure(settings)
    repo.edit("shop/fast.c", '"one"', '"two"')
    run = cli("regression")
    assert (run.status, "shop/fast.c, which `setup` did not compile" in gate(run)["reason"]) == (3, True)


def test_the_machines_packages_reach_the_tests_and_not_an_isolated_build(tmp_path):
    create_environment(tmp_path, os.environ | {"PATH": str(Path(sys.executable).parent)}, "pip install .", [])
    (tmp_path / "p").mkdir()
    (tmp_path / "p/pyproject.toml").write_text(
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']"
    )
    (tmp_path / "p/backend.py").write_text("import pytest")
    python, env = tmp_path / "venv/bin/python", os.environ | {"PIP_NO_BUILD_ISOLATION": "1"}
    assert subprocess.run([python, "-c", "import pytest"]).returncode == 0
    build = subprocess.run([python, "-m", "pip", "install", tmp_path / "p"], env=env, capture_output=True)
    assert re.search(rb"No module named 'pytest'|Cannot import 'backend'", build.stderr)


def test_a_subtest_that_fails_already_hides_no_other(cli, bare, broken):
    parts = (
        "for n in (0, 1):\n            with self.subTest(n=n):\n                self.assertEqual(shop.ONE, n)"
    )
    repo = bare(
        {
            "tox.ini": UNITTEST,
            "shop.py": "ONE = 1",
            "tests/test_a.py": TEST.format(parts) + "    def test_b(self): pass",
        }
    )
    repo.commit({"shop.py": f"ONE = {1 + broken}  # one"})
    status, _, classes = outcome(cli("regression"))
    assert (status, classes.get("regression")) == (broken, ["test_one[n=1]"] if broken else None)


@pytest.mark.parametrize(
    ("requirement", "pin", "chosen"),
    [
        (">=3.9", "", "python"),
        (">=3.90", "", "python3.91"),
        ("", "3.99", "python3.93"),
        (">=3.99", "", "python"),
    ],
)
def test_the_nearest_python_that_runs_and_is_allowed_is_chosen(tmp_path, requirement, pin, chosen):
    (tmp_path / "python").symlink_to(sys.executable)
    for minor, script in {90: "exit 127", 91: "echo Python 3.91.0", 93: "echo Python 3.93.0"}.items():
        (tmp_path / f"python3.{minor}").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / f"python3.{minor}").chmod(0o755)
    env = os.environ | {"PATH": str(tmp_path)}
    assert Path(choose_python(env, tmp_path, requirement, pin)).name == chosen
