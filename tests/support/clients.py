"""What an entry point builds, for tests that start below one."""

import os

from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.model.store import FolderCache
from autoresearch.sandbox.executors import Executors


def clients(cache, env=os.environ, **executor):
    models = ModelFactory(Access.from_environment(os.environ), answers=FolderCache(cache / "answers"))
    return models, Executors(env, models.interrupt, **executor)
