import json

import pytest

from tests.support.calculator import CALCULATOR, SETTINGS
from tests.support.shop import BEFORE


@pytest.fixture
def project(repo):
    repo.on_main(CALCULATOR | {".github/autoresearch.yml": SETTINGS})
    return repo


@pytest.fixture
def bare(repo):
    """Gives the base these files and no others, and a test command if one is named."""

    def make(files, test=""):
        settings = {"regression": {"reruns": 1, **({"test": test} if test else {})}}
        repo.on_main(dict.fromkeys(BEFORE) | files | {".github/autoresearch.yml": json.dumps(settings)})
        return repo

    return make


@pytest.fixture(params=["broken", "harmless"])
def broken(request):
    """Each fault is tried with its harmless twin."""
    return request.param == "broken"
