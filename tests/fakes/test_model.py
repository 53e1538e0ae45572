"""The fake must be strict, or the tests that rely on it prove nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest

from tests.fakes.model import FakeModel, ToolCall, in_order

MARK = {"cache_control": {"type": "ephemeral"}}
TOOLS = [{"name": "look", "input_schema": {"type": "object"}}]


def text(words, **extra):
    return {"type": "text", "text": words, **extra}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def answer_schema(**keywords):
    return {"output_config": {"format": {"type": "json_schema", "schema": keywords}}}


@pytest.fixture
def fake():
    with FakeModel(lambda _: {"ok": True}) as server:
        yield server


def send(fake, key=None, max_tokens=100, **body):
    with (
        anthropic.Anthropic(api_key=key or fake.key, base_url=fake.url, max_retries=0) as client,
        client.messages.stream(
            model="claude-sonnet-5-6", max_tokens=max_tokens, messages=[user(text("Hi"))], extra_body=body
        ) as stream,
    ):
        return stream.get_final_message()


def counts(message):
    usage = message.usage
    return usage.cache_creation_input_tokens, usage.cache_read_input_tokens, usage.input_tokens


def test_the_sdk_reads_an_answer_and_the_request_is_recorded(fake):
    message = send(fake, system="Rules", messages=[user(text("Diff"), text("Why?"))])

    assert [block.type for block in message.content] == ["thinking", "text"]
    assert (message.content[1].text, message.stop_reason) == ('{"ok": true}', "end_turn")
    [request] = fake.requests
    assert (request.system, request.context, request.question, request.turns) == ("Rules", "Diff", "Why?", 1)
    assert (request.usage["input_tokens"], request.usage["output_tokens"]) == (4, 6)
    assert request.started <= request.ended


def test_an_answer_is_cut_off_at_max_tokens(fake):
    message = send(fake, max_tokens=4)
    assert (message.stop_reason, message.content[1].text, message.usage.output_tokens) == (
        "max_tokens",
        '{"ok',
        4,
    )


def test_a_wrong_key_is_401(fake):
    with pytest.raises(anthropic.AuthenticationError):
        send(fake, key="wrong")


def test_an_exception_in_the_script_is_a_violation(fake):
    fake.script = lambda _: 1 / 0
    with pytest.raises(anthropic.BadRequestError):
        send(fake)
    assert "ZeroDivisionError" in fake.violations[0]


@pytest.mark.parametrize(
    ("body", "violation"),
    [
        ({"temperature": 0}, "temperature"),
        ({"thinking": {"type": "disabled"}}, "thinking"),
        ({"tools": TOOLS, "tool_choice": {"type": "any"}}, "forced"),
        ({"messages": [user(text("Hi")), {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"messages": [user(*[text("Hi", **MARK)] * 4)], **MARK}, "marks"),
        ({"messages": [user(text(""))]}, "blank"),
        (answer_schema(type="array", items={"type": "integer", "minimum": 1}), "minimum"),
        (answer_schema(type="array", minItems=2), "minItems"),
        (answer_schema(oneOf=[]), "oneOf"),
        (answer_schema(type="string", anyOf=[]), "beside"),
        (answer_schema(type="object"), "additionalProperties"),
        (answer_schema(**{"$defs": {"A": {"items": {"$ref": "#/$defs/A"}}}}), "recursive"),
    ],
)
def test_a_forbidden_request_is_400_and_a_violation(fake, body, violation):
    with pytest.raises(anthropic.BadRequestError):
        send(fake, **body)
    assert violation in fake.violations[0]


@pytest.mark.parametrize(
    ("tamper", "violation"),
    [
        (lambda body: body["messages"][1]["content"].pop(0), "dropped"),
        (lambda body: body["messages"][1]["content"][0].update(thinking="Other"), "altered"),
        (lambda body: body["messages"][0]["content"].append(text("More")), "altered"),
        (lambda body: body.update(system="New"), "altered"),
        (lambda body: body.pop("tools"), "altered"),
        (lambda body: body["messages"][2].update(content="No result"), "tool_result"),
    ],
)
def test_history_must_come_back_unchanged(fake, tamper, violation):
    fake.script = in_order(ToolCall("look", {"at": "x"}), "Done")
    content = [block.to_dict() for block in send(fake, tools=TOOLS).content]
    result = {"type": "tool_result", "tool_use_id": content[1]["id"], "content": "Seen"}
    body = {
        "tools": TOOLS,
        "messages": [user(text("Hi")), {"role": "assistant", "content": content}, user(result)],
    }
    send(fake, **body)
    assert fake.requests[1].tool_results == ["Seen"]

    tamper(body)
    with pytest.raises(anthropic.BadRequestError, match=violation):
        send(fake, **body)


def cacheable(context="c" * 4000, **extra):
    return {
        "system": [text("s" * 8000, **MARK)],
        "messages": [user(text(context, **MARK), text("q" * 40))],
        **extra,
    }


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (cacheable(), (0, 3000, 10)),
        (cacheable(**MARK), (10, 3000, 0)),
        (cacheable("d" * 4000), (1000, 2000, 10)),
        (cacheable(output_config={"effort": "low"}), (1000, 2000, 10)),
        (cacheable(model="claude-opus-5-6"), (3000, 0, 10)),
        (cacheable(**answer_schema(type="null")), (3004, 0, 10)),
        (cacheable(tools=TOOLS), (3013, 0, 10)),
    ],
)
def test_the_cache_matches_exact_prefixes(fake, second, expected):
    assert counts(send(fake, **cacheable())) == (3000, 0, 10)
    assert counts(send(fake, **second)) == expected


def test_a_short_prefix_is_not_cached(fake):
    assert counts(send(fake, messages=[user(text("c" * 4092, **MARK))])) == (0, 0, 1023)


def test_requests_launched_together_all_miss(fake):
    together = threading.Barrier(3, timeout=60)
    fake.script = lambda _: {"place": together.wait()}
    with ThreadPoolExecutor(3) as pool:
        messages = list(pool.map(lambda _: send(fake, **cacheable()), range(3)))
    assert [counts(message) for message in messages] == [(3000, 0, 10)] * 3
    assert fake.peak_concurrency == 3
