import pytest

from tests.support.calculator import CALCULATOR, SETTINGS


@pytest.fixture
def project(repo):
    repo.on_main(CALCULATOR | {".github/autoresearch.yml": SETTINGS})
    return repo
