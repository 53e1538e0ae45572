"""The built wheel, in which a module, a template or a job that is named by a string must still be found."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.release import project, promises
from tests.release.app import SHIP, World, checks
from tests.support.panel import ScriptedPanel

ROOT = Path(__file__).parents[1]
BY_NAME = """
from importlib import import_module
import autoresearch.server.preload
from autoresearch.commands.arguments import grammar
from autoresearch.domain.commands import GATES, MODEL_GATES, STANDALONE
from autoresearch.workspace.plan import OTHER_DIMENSIONS

for name in (*STANDALONE, *MODEL_GATES):
    assert grammar(name).command == name
for module, function, names in (
    ("commands.{}.command", "run", STANDALONE),
    ("commands.{}.report", "report_files", GATES),
    ("regression.dimensions.{}", "measure", OTHER_DIMENSIONS),
):
    for name in names:
        getattr(import_module("autoresearch." + module.format(name)), function)
print(autoresearch.__file__)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files_in(package):
    paths = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return sorted(path.relative_to(package) for path in paths)


def test_it_holds_every_template_prompt_and_query(installed):
    assert files_in(installed / "autoresearch") == files_in(ROOT / "bot/autoresearch")


def test_modules_that_are_found_by_name_are_found(installed):
    environment = os.environ | {"PYTHONPATH": str(installed)}
    done = subprocess.run([sys.executable, "-c", BY_NAME], env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(str(installed)), done.stderr


def test_its_server_finishes_the_jobs_that_the_last_release_queued(installed, tmp_path):
    class FromTheWheel(World):
        def server(self, *args):
            server = super().server(*args)
            server.environment["PYTHONPATH"] = str(installed)
            return server

    with FakeGitHub(tmp_path / "hub") as hub, FakeModel(ScriptedPanel([project.ROUNDING])) as model:
        world = FromTheWheel(hub, project.build(tmp_path / "project"))
        world.restart(model, tmp_path / "app")
    assert next(installed.glob("autoresearch/server/__pycache__/lanes.*"), None), "It ran other code."
    finished = [[run.conclusion for run in checks(world.pulls[n], SHIP)] for n in ("half_done", "commanded")]
    assert finished == [["failure"], ["success"]]
    assert promises.broken("metrics", promises.metrics(world.metrics)) == []
