import os

import pytest

from autoresearch.core.settings import ModelSettings
from autoresearch.model import sender
from autoresearch.model.access import Access
from autoresearch.model.client import Model
from tests.fakes.model import FakeModel
from tests.model.support import GOOD


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    """The SDK must see none of the developer's own credentials or addresses."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "AWS_", "GOOGLE_", "CLOUD")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(sender, "FIRST_BACKOFF_SECONDS", 0.001)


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
