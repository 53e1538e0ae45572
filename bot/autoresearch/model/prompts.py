"""What a caller puts to the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from autoresearch.text.masking import mask_secrets

A = TypeVar("A", bound=BaseModel)


def sendable(text: str) -> str:
    """All our text passes here on its way to the model, so this is where its secrets are masked."""
    # File names and contents that are not UTF-8 decode to lone surrogates, which cannot be sent.
    return mask_secrets(text.encode(errors="replace").decode())


class ToolError(Exception):
    """A tool could not do as it was asked. The model is told why, and carries on."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: type[BaseModel]
    run: Callable[[Any], str]
    """Takes a validated instance of `parameters`."""
    repeatable: bool = True
    """Whether the tree alone decides its results. If not, an answer that rests on it is never stored."""


@dataclass(frozen=True)
class Prefix(Generic[A]):
    """What all calls of a batch have in common, so that they share the prompt cache."""

    system: str
    context: str
    answer: type[A]
    tools: tuple[Tool, ...] = ()
    tools_version: str = ""
    """Names the tree that the tools read."""
    web_searches: int = 0
    """How many times the API may search the web in one request."""

    @cached_property
    def sendable_context(self) -> str:
        """It is long, and is masked once for all of the batch's calls."""
        return sendable(self.context)


@dataclass(frozen=True)
class Question(Generic[A]):
    identity: str
    """Tells stored answers to the same text apart, as in "analysis/security". Never sent."""
    text: str
    check: Callable[[A], str | None] | None = None
    """Returns a complaint if a well-formed answer is unusable."""


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / 4)


@cache
def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return shape.model_json_schema()
