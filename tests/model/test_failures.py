import socket

import pytest

from autoresearch.model.access import Access
from autoresearch.model.errors import Cause
from autoresearch.model.halt import Halt
from tests.fakes.model import HttpError, Raw, StreamError, Truncated, in_order
from tests.model.support import GOOD, PREFIX, QUESTION, failure, questions

MODEL_SETTING = "`model.name` in .github/autoresearch.yml"


@pytest.mark.parametrize(
    "fault",
    [
        *(HttpError(status) for status in (408, 409, 429, 500, 503, 529)),
        HttpError(429, error_code="schema_compilation_rate_limit_exceeded"),
        HttpError(429, retry_after="Wed, 21 Oct 2026 07:28:00 GMT"),
        StreamError("overloaded_error"),
        Truncated(),
        Raw("text/event-stream", "event: message_start\ndata: {nonsense\n\n"),
        Raw("application/json", "{}"),
    ],
    ids=repr,
)
def test_a_passing_fault_is_retried_and_a_lasting_one_halts(fake, new_model, fault):
    fake.script = in_order(fault, GOOD, fault)
    model = new_model()

    assert model.ask(PREFIX, QUESTION).score == 7
    error = failure(model)

    assert (error.cause, len(fake.requests)) == (Cause.OUTAGE, 2 + 5)
    assert model.halted is error


@pytest.mark.parametrize(
    ("reply", "cause", "remedy"),
    [
        (HttpError(429, error_code="enforced_spend_limit_reached"), Cause.QUOTA, "spend limit"),
        (HttpError(429, error_code="contract_spend_limit_reached"), Cause.QUOTA, "spend limit"),
        (HttpError(402), Cause.QUOTA, "credit"),
        (HttpError(400, message="Your credit balance is too low."), Cause.QUOTA, "credit"),
        (HttpError(403), Cause.AUTH, "ANTHROPIC_API_KEY"),
        (HttpError(404, message="model: claude-2"), Cause.BAD_MODEL, MODEL_SETTING),
        (HttpError(400, message="30-day data retention is required."), Cause.BAD_MODEL, MODEL_SETTING),
        (Raw("text/html", "<h1>Sign in</h1>"), Cause.OUTAGE, "ANTHROPIC_BASE_URL"),
    ],
)
def test_a_failure_that_would_repeat_costs_one_request_in_all(fake, new_model, reply, cause, remedy):
    fake.script = lambda _: reply
    model = new_model()

    outcomes = model.ask_all(PREFIX, questions(4))

    assert [*outcomes, failure(model)] == [model.halted] * 5
    assert (model.halted.cause, len(fake.requests)) == (cause, 1)
    assert remedy in model.halted.remedy


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (HttpError(413), Cause.TOO_LARGE),
        (HttpError(400, message="Input is too long for requested model."), Cause.TOO_LARGE),
        (HttpError(400, message="Unexpected field."), Cause.REJECTED),
        (StreamError("invalid_request_error"), Cause.REJECTED),
    ],
)
def test_a_rejected_request_fails_alone(fake, new_model, reply, cause):
    fake.script = in_order(reply, GOOD)
    model = new_model()
    assert failure(model).cause is cause
    assert model.ask(PREFIX, QUESTION).score == 7


def test_an_error_inside_a_stream_is_judged_by_its_type(fake, new_model):
    fake.script = lambda _: StreamError("billing_error")
    assert (failure(new_model()).cause, len(fake.requests)) == (Cause.QUOTA, 1)


def test_waits_double_unless_the_server_names_one(fake, new_model, monkeypatch):
    waits = []
    monkeypatch.setattr(Halt, "sleep", lambda _, seconds: waits.append(seconds))
    fake.script = in_order(HttpError(500), HttpError(500), HttpError(429, retry_after=42), GOOD)

    new_model().ask(PREFIX, QUESTION)

    assert waits == [pytest.approx(0.001, rel=0.25), pytest.approx(0.002, rel=0.25), 42]


def test_a_wait_that_passes_the_deadline_is_not_begun(fake, new_model):
    fake.script = lambda _: HttpError(429, retry_after=3600)
    error = failure(new_model())
    assert (error.cause, len(fake.requests)) == (Cause.OUTAGE, 1)
    assert "3600 s" in error.problem


def test_a_refused_connection_is_an_outage(new_model):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        model = new_model(Access("dummy", base_url=f"http://127.0.0.1:{not_listening.getsockname()[1]}"))
        assert failure(model).cause is Cause.OUTAGE
    assert model.usage.cost_usd == 0


def test_server_text_is_clipped_to_one_line_without_the_key(fake, new_model):
    fake.script = lambda _: HttpError(400, message=f"Bad header\nBearer {fake.key} " + "x" * 5000)
    error = failure(new_model())
    assert "Bad header Bearer [key] xxx" in error.problem
    assert len(error.problem) < 400
