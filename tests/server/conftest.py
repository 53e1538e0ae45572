import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from autoresearch.server.database import Database
from autoresearch.server.settings import ServerSettings
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.tenants import PausingPanel, Tenant, branch_of


@dataclass
class World:
    hub: FakeGitHub
    model: FakeModel
    panel: PausingPanel
    folder: Path

    def tenant(self):
        return Tenant(self.hub, self.folder)

    def server(self, name, **settings):
        return Server(self.hub.app, self.model, self.folder / name, **settings)

    def asked(self, pull):
        return [request for request in self.model.requests if branch_of(request) == pull.head]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder, panel = tmp_path_factory.mktemp("world"), PausingPanel()
    with FakeGitHub(folder / "hub") as hub, FakeModel(panel) as model:
        hub.create_app()
        yield World(hub, model, panel, folder)
    assert hub.violations == model.violations == []


@pytest.fixture(scope="session")
def postgres():
    if not shutil.which("initdb"):
        pytest.skip("Postgres is not installed")
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def empty_database(request, tmp_path):
    url = request.getfixturevalue("postgres").create_database() if request.param == "postgres" else ""
    database = Database(ServerSettings(data_dir=tmp_path, database_url=url))
    yield database
    database.engine.dispose()


@pytest.fixture
def database(empty_database):
    empty_database.migrate()
    return empty_database
