import pytest

from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.commands.runner import run_command
from tests.support.clients import clients
from tests.support.reasoners import ScriptedReasoners


@pytest.fixture
def script(model):
    model.script = ScriptedReasoners()
    return model.script


@pytest.fixture
def services(model, tmp_path):
    return clients(tmp_path)


@pytest.fixture
def reason(script, services):
    def run(*lines, target=None, thread=""):
        arguments = ReasonArguments.parse({}, ["Should orders be event-sourced?", *lines])
        return run_command(arguments, target, *services, thread=thread).output

    return run
