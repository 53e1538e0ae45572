import pytest
from pydantic import BaseModel

from autoresearch.model.access import Access
from autoresearch.model.client import Model
from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.prompts import Prefix, Question
from autoresearch.model.response import ModelResponse
from autoresearch.settings.model import ModelSettings
from tests.fakes.model import FakeModel, WebSearch


class Verdict(BaseModel):
    text: str


def test_a_search_that_pauses_without_end_is_given_up():
    with FakeModel(lambda request: WebSearch({"https://example.org": "A page"})) as fake:
        model = Model(ModelSettings(), Access(api_key=fake.key, base_url=fake.url), cap=3)
        with pytest.raises(ModelError) as failure:
            model.ask(Prefix("System", "Context", Verdict, web_searches=1), Question("q", "Why?"))
    assert (failure.value.cause, len(fake.requests), fake.violations) == (Cause.BAD_ANSWER, 5, [])


def test_a_broken_reply_keeps_its_citations_and_pays_for_the_searches_that_began():
    reply, citation = (
        ModelResponse(lambda: None),
        {"type": "web_search_result_location", "encrypted_index": "x"},
    )
    for index, block in enumerate([{"type": "server_tool_use"}, {"type": "text", "text": "So."}]):
        reply.add({"type": "content_block_start", "index": index, "content_block": block})
    reply.add({"type": "content_block_delta", "index": 1, "delta": {"citation": citation}})
    assert (reply.searches, reply.content[1]["citations"]) == (1, [citation])
