"""From a project's files to its commands."""

import json

import pytest

from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python.install import PIP
from autoresearch.ecosystems.python.interpreters import allows
from autoresearch.ecosystems.python.pytest_runner import PYTEST
from autoresearch.ecosystems.python.unittest_runner import UNITTEST
from autoresearch.workspace.plan import command_of

TEST = "def test_a(): pass\n"
PACKAGE = '[build-system]\n[project]\nname = "shop"\n'
EXTRAS = f"{PACKAGE}[project.optional-dependencies]\ndev = []\ntest = ['pytest']\nfast = []\n"
GROUPS = "[dependency-groups]\ndev = ['ruff']\ntests = ['pytest']\ndb = ['psycopg']\n"
POETRY = "[tool.poetry]\nname = 'shop'\n[tool.poetry.group.test.dependencies]\npytest = '*'\n"
MANAGE = "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site.settings')"
IF_MISSING = "python -m pytest --version || pip pytest"


def workflow(*jobs):
    steps = {f"j{n}": {"steps": [{"run": script}]} for n, script in enumerate(jobs)}
    return {".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": steps})}


def suites(files):
    return detect(Project.root(files, files.__getitem__))


def short(command):
    return command.replace(PIP, "pip").replace(PYTEST, "pytest").replace(UNITTEST, "report")


SETUPS = {
    "nothing": ({}, IF_MISSING),
    "a broken manifest": ({"pyproject.toml": "["}, IF_MISSING),
    "only a linter's settings": ({"pyproject.toml": "[tool.ruff]\n[build-system]"}, IF_MISSING),
    "no package": (
        {
            "pyproject.toml": "[project]\nname='a'\nversion='1'\ndependencies=['b>1']",
            "c/x.py": "",
            "d/x.py": "",
        },
        "pip 'b>1' pytest",
    ),
    "a plain layout": (
        {"pyproject.toml": "[project]\nname='a'\nversion='1'", "a/x.py": ""},
        "pip -e . pytest",
    ),
    "an extra": ({"pyproject.toml": EXTRAS}, "pip -e '.[test]'"),
    "setup.py": ({"setup.py": "setup(extras_require={'tests': []})"}, "pip -e '.[tests]' pytest"),
    "requirements": (
        {
            "requirements.txt": "a --hash=sha256:0",
            "requirements-dev.txt": "pytest",
            "requirements-docs.txt": "b",
        },
        "pip -r requirements.txt\npip -r requirements-dev.txt",
    ),
    "groups that include each other": (
        {
            "pyproject.toml": '[dependency-groups]\ndev = ["a>1", {include-group = "b"}]\nb = ["c", {include-group = "dev"}]'
        },
        "pip 'a>1' c pytest",
    ),
    "a plugin that the settings need": ({"pytest.ini": "[pytest]\naddopts = --cov"}, "pip pytest pytest-cov"),
    "hatch": (
        {"pyproject.toml": f"{EXTRAS}[tool.hatch.envs.test]\ndependencies = ['a']\nfeatures = ['fast']"},
        "pip a\npip -e '.[fast,test]'",
    ),
    "the workflow": (
        {"pyproject.toml": EXTRAS, "ci/a.txt": "a", "requirements-dev.txt": "b"}
        | workflow(
            "sudo apt-get install x\npip install -U pip tox\npip install --user -r ci/a.txt .[fast]\npytest"
        ),
        "pip -r ci/a.txt\npip -e '.[fast,test]'",
    ),
    "another index": (
        workflow("pip install -i https://example.com a\npip install git+https://b\npytest"),
        IF_MISSING,
    ),
    "tox's factors": (
        {
            "tox.ini": "[tox]\nenvlist = py{39,311}-dj{42,52,main}, lint\n[base]\ndeps = pytest\n[testenv]\ndeps =\n"
            " {[base]deps}\n dj42: Django<5\n dj{51,52}: Django<6\n djmain: https://example.com/a.zip\n !py39: b\n"
            "commands = pytest {posargs}"
        },
        "pip pytest 'Django<6' b",
    ),
    "tox in setup.cfg": (
        {"pyproject.toml": EXTRAS, "setup.cfg": "[tox:tox]\n[testenv]\nextras = fast\ncommands = pytest"},
        "pip -e '.[fast,test]'",
    ),
    "tox.toml": (
        {
            "pyproject.toml": GROUPS,
            "tox.toml": "[env_run_base]\ndependency_groups = ['db']\ncommands = [['pytest']]",
        },
        "pip psycopg pytest",
    ),
    "uv": ({"pyproject.toml": PACKAGE + GROUPS, "uv.lock": ""}, "uv sync --active --group tests"),
    "uv without pytest": (
        {"pyproject.toml": PACKAGE, "uv.lock": ""},
        "uv sync --active\nuv pip install -q pytest",
    ),
    "uv in the workflow": (
        {"pyproject.toml": EXTRAS + GROUPS, "uv.lock": "", ".python-version": "3.9"}
        | workflow("uv sync --frozen --all-extras\nuv run --group db --with a pytest"),
        "uv sync --active --frozen --all-extras --group db --group tests --python 3\nuv pip install -q a",
    ),
    "Poetry": (
        {"pyproject.toml": f"{POETRY}[tool.poetry.group.test]\noptional = true", "shop/a.py": ""},
        "poetry install --no-interaction --with test",
    ),
    "Poetry with no package": (
        {"pyproject.toml": POETRY, "poetry.lock": ""},
        "poetry install --no-interaction --no-root",
    ),
    "PDM": ({"pyproject.toml": EXTRAS, "pdm.lock": 'groups = ["default", "test"]'}, "pdm install -G test"),
    "PDM with a group that is not locked": (
        {"pyproject.toml": EXTRAS, "pdm.lock": 'groups = ["default"]'},
        "pdm install\npip pytest",
    ),
}


@pytest.mark.parametrize(("files", "setup"), SETUPS.values(), ids=SETUPS)
def test_setup(files, setup):
    [found] = suites({"tests/test_a.py": TEST} | files)
    assert short(found.setup) == setup


COMMANDS = {
    "the project's arguments": (
        workflow(
            "TZ=UTC coverage run -m pytest -x -n 4 --cov a --snapshot-update --ds=a.b -m 'not slow' tests"
        ),
        "TZ=UTC pytest --ds=a.b -m 'not slow' tests",
    ),
    "a job for the rest": (workflow("pytest -m 'not slow'", "pytest -m slow"), "pytest"),
    "a shard": ({"tests/unit/test_b.py": TEST} | workflow("pytest tests/unit"), "pytest tests"),
    "tox's folder and variables": (
        {
            "tox.ini": "[testenv]\nchangedir = tests\nsetenv =\n A = {env:A:1}\n B = {envtmpdir}\ncommands = pytest"
        },
        "cd tests && A=1 pytest",
    ),
    "the environment that needs no server": (
        {
            "tox.ini": "[tox]\nenvlist = py311-{postgres,sqlite}\n[testenv]\nsetenv =\n postgres: DB=pg\n sqlite: DB=sqlite3\ncommands = pytest"
        },
        "DB=sqlite3 pytest",
    ),
    "a script of PDM's": (
        {"pyproject.toml": "[tool.pdm.scripts]\ntest = 'pytest --doctest-modules {args}'"}
        | workflow("pdm run test"),
        "pytest --doctest-modules",
    ),
    "unittest": (
        workflow("python -W error -m unittest discover -f -s tests"),
        "report -m unittest discover -s tests",
    ),
    "beside a helper with a test's name": (
        {"shop/test_tools.py": "import unittest\ndef make():\n    if 1:\n        def test(self): pass"}
        | workflow("python -m unittest discover tests"),
        "report -m unittest discover tests",
    ),
    "a part of it": ({"tests/test_b.py": TEST} | workflow("python -m unittest tests.test_b"), "pytest"),
    "manage.py": ({"site/manage.py": MANAGE}, "cd site && report manage.py test --noinput"),
    "django-admin": (
        workflow("django-admin test --parallel 4 --failfast --settings=a.b tests"),
        "report -m django test --settings a.b tests --noinput",
    ),
    "pytest-django": ({"manage.py": MANAGE, "conftest.py": ""}, "pytest --ds=site.settings"),
    "runtests.py": (
        {
            "runtests.py": "import django",
            "tox.ini": "[testenv]\ncommands = coverage run --source a ./runtests.py {posargs}",
        },
        "report runtests.py",
    ),
    "one that wraps pytest": (
        {"runtests.py": "import django\nimport pytest"} | workflow("./runtests.py"),
        "pytest",
    ),
}


@pytest.mark.parametrize(("files", "test"), COMMANDS.values(), ids=COMMANDS)
def test_command(files, test):
    [found] = suites({"tests/test_a.py": TEST} | files)
    assert short(found.test) == test


INNER = {"libs/a/pyproject.toml": PACKAGE.replace("shop", "a"), "libs/a/tests/test_a.py": TEST}
OUTER = {"pyproject.toml": PACKAGE, "tests/test_a.py": TEST}


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"backend/requirements.txt": "", "backend/tests/test_a.py": TEST}, ["cd backend && pytest"]),
        (
            OUTER
            | {"tests/requirements.txt": "", "tests/data/setup.py": "setup()", "tests/data/test_a.py": TEST},
            ["pytest"],
        ),
        ({"backend/shop/tests.py": TEST}, ["pytest -o 'python_files=test.py tests.py'"]),
        (OUTER | INNER, ["pytest --ignore=libs/a", "cd libs/a && pytest"]),
        (OUTER | INNER | workflow("pytest"), ["pytest"]),
        (OUTER | INNER | workflow("pytest tests"), ["pytest tests", "cd libs/a && pytest"]),
        (INNER | {"pytest.ini": "[pytest]\ntestpaths = libs/*/tests"}, ["pytest"]),
        (
            INNER | {"libs/a/tox.ini": "[testenv]\nchangedir = tests\ncommands = pytest"},
            ["cd libs/a/tests && pytest"],
        ),
    ],
)
def test_projects_inside_projects(files, commands):
    assert [short(command_of(suite)) for suite in suites(files)] == commands


def test_a_package_of_the_same_repository_is_not_taken_from_an_index():
    needy = {"libs/a/pyproject.toml": INNER["libs/a/pyproject.toml"] + "dependencies = ['Shop>1']"}
    assert short(suites(OUTER | INNER | needy)[1].setup) == "pip -e . -e ./../.. pytest"


def test_a_workspace_is_installed_from_where_the_tests_needs_are_declared():
    root = {"pyproject.toml": f"{GROUPS}[tool.uv.workspace]\nmembers = ['libs/*']", "uv.lock": ""}
    [found] = suites(root | INNER)
    assert (found.setup_folder, found.setup) == (".", "uv sync --active --all-packages --group tests")
    job = workflow("cd libs/a\nuv run alembic upgrade head\nuv run pytest")
    [found] = suites(root | INNER | job | {"libs/a/pyproject.toml": PACKAGE + GROUPS})
    assert (found.setup_folder, found.setup, bool(found.job)) == ("", "uv sync --active --group tests", True)


@pytest.mark.parametrize(
    ("requirement", "minors"),
    [
        ("", [9, 10, 11]),
        (">=3.10,<4", [10, 11]),
        ("^3.10", [10, 11]),
        ("~=3.10.2", [10]),
        (">3.9.1, <3.11, !=3.10.*", [9]),
        ("~3.9 || ==3.11.*", [9, 11]),
    ],
)
def test_versions_of_python(requirement, minors):
    assert [minor for minor in (9, 10, 11) if allows(requirement, minor)] == minors
