import os

import pytest

from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.flows.errands import run_errand
from autoresearch.flows.runtime import Runtime
from autoresearch.model.access import Access
from tests.support.reasoners import ScriptedReasoners


@pytest.fixture
def script(model):
    model.script = ScriptedReasoners()
    return model.script


@pytest.fixture
def runtime(model, tmp_path):
    return Runtime(Access.from_environment(os.environ), tmp_path / "cache", lambda _: None)


@pytest.fixture
def reason(script, runtime):
    def run(*lines, subject=None, thread=""):
        arguments = ReasonArguments.parse({}, ["Should orders be event-sourced?", *lines])
        return run_errand(arguments, subject, runtime, thread=thread).product

    return run
