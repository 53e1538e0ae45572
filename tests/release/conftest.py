import shutil

import pytest

from tests.release import project
from tests.support.repository import Repository


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """The samples' repository. Only read it."""
    return project.build(tmp_path_factory.mktemp("release") / "billing")


@pytest.fixture
def repo(original, tmp_path):
    """A copy of it, in place of the shop."""
    return Repository(shutil.copytree(original.folder, tmp_path / "repo"), create=False)
