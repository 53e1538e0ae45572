import gc
import os
import shutil
import sys
from functools import cache, partialmethod
from pathlib import Path

import httpcore2
import pytest
import typer.main
from hypothesis import settings

from autoresearch.github.api import Api
from autoresearch.model import retries
from autoresearch.repo import remote
from autoresearch.sandbox import bubblewrap, mounts
from autoresearch.sandbox.toolchains import Toolchains
from autoresearch.text import masking
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.calculator import QUICKLY
from tests.support.harness import Cli, Workflow
from tests.support.hosted import EitherHost, Hosted
from tests.support.panel import ScriptedPanel
from tests.support.quick import QuickRun
from tests.support.repository import Repository
from tests.support.shop import BEFORE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

OUTSIDE = (
    "ANTHROPIC_",
    "AWS_",
    "GOOGLE_",
    "CLOUD",
    "GITHUB_",
    "GH_",
    "GIT_",
    "AUTORESEARCH_",
    "RUNNER_",
    "FORCE_COLOR",
)
SLOW = ("tests/action/", "tests/server/", "tests/review/test_", "tests/commands/chains/")
HOME = Path.home()
NOWHERE = "http://127.0.0.1:9"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
    parser.addoption("--quick", action="store_true", help="Leave out tests that start a process or a server.")


def pytest_configure(config):
    # As the program does when it starts. Collection imports as much.
    gc.set_threshold(100_000)
    if config.getoption("--quick"):
        config.pluginmanager.register(QuickRun(config))


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One more than there are cores, which would otherwise idle while a test waits out a lease or a limit."""
    return (yield) + (0 if config.getoption("--quick") else 1)


def pytest_collection_modifyitems(items):
    """Workers take whole files, in this order. A slow one that came last would leave the others idle."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _once_for_all_runs():
    """A real run builds its parser and reads the machine's certificates and toolchains once. Here are thousands."""
    own = Toolchains(HOME, mounts.system())
    # Collection leaves many objects that last, and the garbage collector would keep scanning them.
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        patch.setattr(httpcore2, "default_ssl_context", cache(httpcore2.default_ssl_context))
        # The sandbox's own tests give it another home.
        patch.setattr(
            bubblewrap, "Toolchains", lambda home, *more: own if home == HOME else Toolchains(home, *more)
        )
        yield


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """No test sees the developer's credentials or git settings, or can reach a real service."""
    for name in list(os.environ):
        if name.startswith(OUTSIDE):
            monkeypatch.delenv(name)
    environment = {
        "ANTHROPIC_BASE_URL": NOWHERE,
        "GITHUB_API_URL": NOWHERE,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_ADDOPTS": QUICKLY,
        "no_proxy": "127.0.0.1",
        "AUTORESEARCH_CACHE_DIR": str(tmp_path / "cache"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(tmp_path.parent),
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(masking, "_hidden", [])
    monkeypatch.setattr(retries, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(remote, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(remote, "PATIENCE_SECONDS", 0)


@pytest.fixture
def repo(tmp_path, tmp_path_factory):
    """The shop on `main`, with the branch `feature` checked out."""
    original = tmp_path_factory.getbasetemp() / "shop"
    if not original.exists():
        repository = Repository(original)
        repository.commit(BEFORE)
        repository.git("checkout", "-b", "feature")
    return Repository(shutil.copytree(original, tmp_path / "repo"), create=False)


@pytest.fixture
def panel():
    return ScriptedPanel()


@pytest.fixture
def model(panel, monkeypatch):
    with FakeModel(panel) as fake:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", fake.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", fake.key)
        yield fake
    assert fake.violations == []


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "hub") as fake:
        monkeypatch.setenv("GITHUB_API_URL", fake.url)
        monkeypatch.setenv("GITHUB_TOKEN", fake.token)
        # Waits move the fake's clock, and take no time.
        monkeypatch.setattr(Api, "__init__", partialmethod(Api.__init__, sleep=fake.advance))
        yield fake
    assert fake.violations == []


@pytest.fixture
def cli(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.folder)
    return Cli(monkeypatch, capsys)


@pytest.fixture
def workflow(repo, hub, model, cli, tmp_path):
    return Workflow(repo, hub, cli, tmp_path / "runner")


@pytest.fixture
def app(hub, workflow, tmp_path):
    return Hosted(hub, workflow, tmp_path / "app")


@pytest.fixture(params=["action", "app"])
def either_host(request, workflow):
    return EitherHost(workflow, request.getfixturevalue("app") if request.param == "app" else None)
