import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from autoresearch.model import sender
from autoresearch.model.errors import Cause
from tests.fakes.model import HttpError, Stop, in_order
from tests.model.support import GOOD, PREFIX, QUESTION, questions


def writers(fake):
    return [request.usage["cache_creation_input_tokens"] > 0 for request in fake.requests]


def meeting(count):
    """A script that answers only once this many requests are in flight together."""
    barrier = threading.Barrier(count, timeout=60)

    def script(_):
        barrier.wait()
        return GOOD

    return script


def test_outcomes_come_in_the_order_of_the_questions(fake, new_model):
    fake.script = lambda request: (
        Stop("refusal") if request.question == "1" else {"score": int(request.question)}
    )
    first, second, third = new_model().ask_all(PREFIX, questions(3))
    assert (first.score, second.cause, third.score) == (0, Cause.REFUSAL, 2)
    assert new_model().ask_all(PREFIX, []) == []


def test_one_call_writes_the_cache_and_the_rest_follow_while_it_still_runs(fake, new_model):
    followers = meeting(4)

    def script(request):
        if request is not fake.requests[0]:
            followers(request)
        return GOOD

    fake.script, fake.delay = script, 1

    new_model().ask_all(PREFIX, questions(5))

    assert writers(fake) == [True, False, False, False, False]
    assert fake.peak_concurrency == 5


def test_when_the_leader_fails_one_other_leads(fake, new_model):
    fake.script, fake.delay = in_order(HttpError(400), GOOD), 0.1
    new_model().ask_all(PREFIX, questions(4))
    assert writers(fake) == [False, True, False, False]


def test_an_expired_prefix_is_led_again(fake, new_model, monkeypatch):
    monkeypatch.setattr(sender, "CACHE_SECONDS", 0)
    fake.delay = 0.05
    new_model().ask_all(PREFIX, questions(3))
    assert fake.peak_concurrency == 1


def test_prefixes_do_not_wait_for_each_other_but_share_the_concurrency_limit(fake, new_model):
    fake.script, fake.delay = meeting(2), 0.05
    model = new_model(concurrency=2)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda context: model.ask(replace(PREFIX, context=context), QUESTION), "abcdef"))

    assert (fake.peak_concurrency, model.usage.calls) == (2, 6)
