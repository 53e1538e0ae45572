"""What the model looked at on its way to an answer. It is stored with the answer, to check citations by."""

from typing import Any

from autoresearch.values import Value


class ToolCall(Value):
    """A call of one of our tools, whose result the model was given."""

    name: str
    input: dict[str, Any]


class Page(Value):
    """A result of the API's web search."""

    url: str
    title: str


class Trail(Value):
    calls: tuple[ToolCall, ...] = ()
    pages: tuple[Page, ...] = ()
