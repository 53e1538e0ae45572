import pytest

from autoresearch.model.access import Access
from autoresearch.model.client import Model
from autoresearch.settings.model import ModelSettings
from tests.fakes.model import FakeModel
from tests.model.support import GOOD


@pytest.fixture
def fake():
    with FakeModel(lambda _: GOOD) as server:
        yield server
    assert server.violations == []


@pytest.fixture
def new_model(fake):
    """Builds a Model that talks to the fake. Takes its options and its settings alike as keywords."""

    def build(access=None, cap=10, **options):
        settings = {name: options.pop(name) for name in ModelSettings.model_fields if name in options}
        return Model(
            ModelSettings(**settings), access or Access(fake.key, base_url=fake.url), cap=cap, **options
        )

    return build
