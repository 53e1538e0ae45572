"""Chooses where code runs."""

from autoresearch.core.errors import UnavailableError
from autoresearch.execution.commands import Executor
from autoresearch.execution.sandbox import Sandbox
from autoresearch.execution.unconfined import Unconfined
from autoresearch.flows.runtime import Runtime


def executor_for(runtime: Runtime, *, sandbox: bool) -> Executor:
    if runtime.no_code:
        raise UnavailableError(*runtime.no_code)
    if not sandbox:
        return Unconfined(runtime.env, runtime.interrupt)
    runtime.prepare_sandbox()
    return Sandbox(runtime.env, runtime.interrupt)
