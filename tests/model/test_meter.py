import json

import pytest

from autoresearch.model.access import Access
from autoresearch.model.errors import Cause
from autoresearch.settings.model import Prices
from tests.fakes.model import HttpError, Raw, Stop, Truncated, in_order
from tests.model.support import GOOD, PREFIX, QUESTION, failure, questions

# Ten cents per thousand output tokens and nothing else, so that reservations are round numbers.
OUTPUT_ONLY = Prices(input=0, output=100)
MILLION = 1_000_000


def billed(fake, count):
    return sum(request.usage[count] for request in fake.requests)


def test_usage_and_cost_match_what_the_server_billed(fake, new_model):
    fake.script = in_order(HttpError(500), "prose", GOOD)
    model = new_model(cap=1)

    model.ask_all(PREFIX, questions(3))

    usage = model.usage
    uncached, output = billed(fake, "input_tokens"), billed(fake, "output_tokens")
    written, read = billed(fake, "cache_creation_input_tokens"), billed(fake, "cache_read_input_tokens")
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (4, uncached, output)
    assert (usage.cache_write_tokens, usage.cache_read_tokens) == (written, 3 * written)
    assert usage.cost_usd == pytest.approx(
        (2 * uncached + 2.5 * written + 0.2 * read + 10 * output) / MILLION
    )
    assert model.remaining == pytest.approx(1 - usage.cost_usd)


def test_what_was_written_before_a_stream_dropped_is_paid_for(fake, new_model):
    fake.script = in_order(Truncated(), GOOD)
    model = new_model()
    model.ask(PREFIX, QUESTION)
    assert model.usage.calls == 2
    assert model.usage.cache_write_tokens == billed(fake, "cache_creation_input_tokens")
    assert model.usage.output_tokens == billed(fake, "output_tokens")


def test_null_counts_do_not_erase_known_ones(fake, new_model):
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 9, "cache_read_input_tokens": None}}},
        {
            "type": "content_block_start",
            "index": 0,
            "content_block": {"type": "text", "text": '{"score": 7}'},
        },
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"input_tokens": None, "output_tokens": 4},
        },
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    fake.script = lambda _: Raw("text/event-stream", stream)
    model = new_model()

    assert model.ask(PREFIX, QUESTION).score == 7
    assert model.usage.cost_usd == pytest.approx((9 * 2 + 4 * 10) / MILLION)


def test_a_request_that_does_not_fit_waits_instead_of_shrinking(fake, new_model):
    fake.delay = 0.05
    model = new_model(cap=2, prices=OUTPUT_ONLY)

    assert [answer.score for answer in model.ask_all(PREFIX, questions(3))] == [7, 7, 7]
    assert fake.peak_concurrency == 1
    assert {request.body["max_tokens"] for request in fake.requests} == {16_000}


def test_the_last_money_buys_a_shorter_answer(fake, new_model):
    new_model(cap=0.50005, prices=OUTPUT_ONLY).ask(PREFIX, QUESTION)
    assert fake.requests[0].body["max_tokens"] == 5_000


def test_an_answer_that_the_cap_cut_off_blames_the_cap(fake, new_model):
    fake.script = lambda _: Stop("max_tokens")
    assert failure(new_model(cap=0.5, prices=OUTPUT_ONLY)).cause is Cause.BUDGET


@pytest.mark.parametrize(
    ("cap", "prices"), [(0, None), (0.19, OUTPUT_ONLY), (0.1, Prices(input=100, output=0))]
)
def test_too_little_money_sends_nothing_and_does_not_halt(fake, new_model, cap, prices):
    model = new_model(cap=cap, prices=prices, cap_setting="max_cost_per_pull_request")
    error = failure(model)
    assert (error.cause, model.halted, fake.requests) == (Cause.BUDGET, None, [])
    assert "`max_cost_per_pull_request`" in error.remedy


def test_a_free_model_needs_no_money(new_model):
    assert new_model(cap=0, prices=Prices(input=0, output=0)).ask(PREFIX, QUESTION).score == 7


@pytest.mark.parametrize("cap", [0.03, 0.2, 0.5, 1.1])
def test_the_cap_holds_when_every_answer_is_as_long_as_it_may_be(fake, new_model, cap):
    fake.script = lambda _: Stop("max_tokens")
    model = new_model(cap=cap)
    model.ask_all(PREFIX, questions(8))
    assert cap - 0.03 < model.usage.cost_usd <= cap


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("claude-sonnet-5-6", (2, 2.5, 0.2, 10)),
        ("claude-fable-5-2", (8, 10, 0.8, 40)),
        ("claude-fable-5-1", (10, 12.5, 0.25, 50)),
        ("claude-mythos-5", (10, 12.5, 1, 50)),
        ("claude-opus-4-8", (5, 6.25, 0.5, 25)),
        ("claude-opus-4-1@20250805", (15, 18.75, 1.5, 75)),
        ("claude-sonnet-4-20250514", (3, 3.75, 0.3, 15)),
        ("anthropic/claude-sonnet-4.6", (3, 3.75, 0.3, 15)),
        ("claude-opus-5", (5, 6.25, 0.5, 25)),
        ("claude-opus-5-5", (4, 5, 0.2, 20)),
        ("global.anthropic.claude-opus-5-6", (4, 5, 0.4, 20)),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", (1, 1.25, 0.1, 5)),
        ("claude-haiku-4-5@20251001", (1, 1.25, 0.1, 5)),
    ],
)
def test_list_prices(new_model, name, expected):
    model = new_model(name=name)
    quotes = [model.quote(**{kind: MILLION}) for kind in ("uncached", "written", "read", "output")]
    assert quotes == pytest.approx(expected)
    assert model.price_note is None


@pytest.mark.parametrize(
    ("provider", "name", "region", "dollars"),
    [
        ("bedrock", "global.anthropic.claude-sonnet-5-6", "", 10),
        ("bedrock", "eu.anthropic.claude-sonnet-5-6", "", 11),
        ("vertex", "claude-sonnet-5-6", "global", 10),
        ("vertex", "claude-sonnet-5-6", "europe-west1", 11),
    ],
)
def test_a_regional_endpoint_costs_a_tenth_more(fake, new_model, provider, name, region, dollars):
    model = new_model(Access(base_url=fake.url, vertex_region=region), provider=provider, name=name)
    assert model.quote(output=MILLION) == pytest.approx(dollars)


@pytest.mark.parametrize("name", ["local-llama", "claude-sonnet-5-7"])
def test_an_unknown_model_is_charged_the_highest_price_unless_prices_are_set(new_model, name):
    guessed = new_model(name=name)
    assert guessed.quote(uncached=MILLION, output=MILLION) == 90
    assert "model.prices" in guessed.price_note

    priced = new_model(name=name, prices=Prices(input=1, output=2, cache_write=3, cache_read=0))
    assert (priced.quote(written=MILLION, read=MILLION), priced.price_note) == (3, None)
