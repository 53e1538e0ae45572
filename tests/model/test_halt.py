import threading
import time
from unittest.mock import Mock

import pytest

import autoresearch.model.transport  # noqa: F401 (or the import would use up the short deadline)
from autoresearch.model.errors import Cause
from tests.fakes.model import Hang, HttpError
from tests.model.support import GOOD, PREFIX, QUESTION, failure, questions
from tests.support.waiting import eventually


@pytest.mark.parametrize("hang", [Hang(), Hang(silent=True)])
def test_the_deadline_ends_a_stream_and_all_that_wait_for_it(fake, new_model, hang):
    fake.script = lambda _: hang
    model = new_model(deadline_minutes=0.005)

    assert model.ask_all(PREFIX, questions(3)) == [model.halted] * 3
    assert model.halted.cause is Cause.DEADLINE
    assert "model.deadline_minutes" in model.halted.remedy


@pytest.mark.parametrize("reply", [Hang(), HttpError(429, retry_after=600)])
def test_an_interrupt_ends_a_stream_or_a_wait_and_hangs_up(fake, new_model, reply):
    interrupt = threading.Event()

    def script(_):
        threading.Timer(0.1, interrupt.set).start()
        return reply

    fake.script = script

    assert failure(new_model(interrupt=interrupt)).cause is Cause.INTERRUPTED
    [request] = fake.requests
    eventually(lambda: request.ended)


def test_nothing_is_sent_after_an_interrupt(fake, new_model):
    interrupt = threading.Event()
    interrupt.set()
    assert failure(new_model(interrupt=interrupt)).cause is Cause.INTERRUPTED
    assert fake.requests == []


@pytest.mark.parametrize(("waits", "runs_tests", "halts"), [(60, 3600, False), (700, 0, True)])
def test_only_waiting_for_the_model_uses_up_its_time(fake, new_model, monkeypatch, waits, runs_tests, halts):
    skipped, now = [], time.monotonic
    monkeypatch.setattr("autoresearch.model.halt.time", Mock(monotonic=lambda: now() + sum(skipped)))
    fake.script = lambda _: skipped.append(waits) or GOOD
    model = new_model(deadline_minutes=20)

    for question in [QUESTION, *questions(2)]:
        model.ask_all(PREFIX, [question])
        skipped.append(runs_tests)

    assert bool(model.halted) is halts
