import pytest

from autoresearch.model.errors import Cause
from autoresearch.model.names import fallback_of
from autoresearch.model.store import FolderCache
from autoresearch.settings.model import ModelSettings, Prices
from tests.fakes.model import HttpError, Stop, ToolCall, in_order
from tests.model.support import GOOD, PREFIX, QUESTION, WITH_TOOLS, failure, questions

MAIN, FALLBACK = "claude-sonnet-5-6", "claude-sonnet-5"
REFUSAL = Stop("refusal", '{"score": 0}', category="cyber")


def models(fake):
    return [request.body["model"] for request in fake.requests]


@pytest.mark.parametrize(
    ("name", "fallback", "expected"),
    [
        (MAIN, "auto", FALLBACK),
        ("claude-haiku-5-5", "auto", FALLBACK),
        ("claude-fable-5-2", "auto", "claude-opus-4-8"),
        (FALLBACK, "auto", "claude-opus-4-8"),
        ("claude-opus-4-8", "auto", FALLBACK),
        ("eu.anthropic.claude-opus-5-6", "auto", "eu.anthropic.claude-opus-4-8"),
        ("claude-haiku-4-5@20251001", "auto", FALLBACK),
        ("local-llama", "auto", None),
        ("local-llama", "other-llama", "other-llama"),
        (MAIN, MAIN, None),
        (MAIN, "off", None),
        (MAIN, "False", None),
    ],
)
def test_which_model_is_the_fallback(name, fallback, expected):
    chosen = fallback_of(ModelSettings(name=name, fallback=fallback))
    assert (chosen and chosen.name) == expected


def test_the_fallback_starts_a_refused_tool_loop_again_and_keeps_it(fake, new_model):
    read = ToolCall("read_file", {"path": "app.py"})
    fake.script = in_order(read, REFUSAL, read, GOOD)
    model = new_model()

    answer, trail = model.consult(WITH_TOOLS, QUESTION)

    assert (answer.score, len(trail.calls), models(fake)) == (7, 1, [MAIN, MAIN, FALLBACK, FALLBACK])
    assert (model.usage.calls, model.usage.fallback_calls) == (4, 2)
    assert model.notes == [
        f"`{MAIN}` refused 1 request (category: cyber), so the fallback model `{FALLBACK}` answered instead."
    ]


def test_each_call_is_priced_by_the_model_that_took_it(fake, new_model):
    fake.script = in_order(REFUSAL, GOOD)
    model = new_model(fallback="claude-opus-4-8", prices=Prices(input=0, output=0))
    model.ask(PREFIX, QUESTION)
    used = fake.requests[1].usage
    dollars = (
        5 * used["input_tokens"] + 6.25 * used["cache_creation_input_tokens"] + 25 * used["output_tokens"]
    )
    assert model.usage.cost_usd == pytest.approx(dollars / 1e6)


@pytest.mark.parametrize(
    ("reply", "cause", "named"),
    [
        (Stop("refusal", category="bio"), Cause.REFUSAL, "category: bio"),
        (HttpError(404), Cause.BAD_MODEL, "`model.fallback`"),
        (HttpError(403), Cause.AUTH, "HTTP 403"),
        (HttpError(529), Cause.OUTAGE, "HTTP 529"),
        (HttpError(429, retry_after=900), Cause.OUTAGE, "900 s"),
    ],
)
def test_when_the_fallback_fails_too_both_causes_are_named_and_other_calls_go_on(
    fake, new_model, reply, cause, named
):
    fake.script = lambda request: (
        reply if request.body["model"] == FALLBACK else REFUSAL if request.question == "0" else GOOD
    )
    model = new_model()

    error, other = model.ask_all(PREFIX, questions(2))

    assert (error.cause, other.score, model.ask(PREFIX, QUESTION).score) == (cause, 7, 7)
    assert "category: cyber" in error.problem and named in str(error)
    assert (model.halted, model.notes) == (None, [])


def test_with_no_fallback_a_refusal_is_billed_and_named(fake, new_model):
    fake.script = lambda _: REFUSAL
    model = new_model(fallback="off")
    error = failure(model)
    assert (error.cause, len(fake.requests), model.halted) == (Cause.REFUSAL, 1, None)
    assert "cyber" in error.problem and "model.fallback" in error.remedy
    assert model.usage.cost_usd > 0


def test_a_stored_answer_is_still_known_as_the_fallbacks(fake, new_model, tmp_path):
    fake.script = in_order(REFUSAL, GOOD, REFUSAL)
    store = FolderCache(tmp_path)
    new_model(store=store).ask(PREFIX, QUESTION)

    again = new_model(store=store)
    assert (again.ask(PREFIX, QUESTION).score, len(fake.requests)) == (7, 2)
    assert f"`{FALLBACK}` answered" in again.notes[0]
    assert failure(new_model(store=store, fallback="off")).cause is Cause.REFUSAL
