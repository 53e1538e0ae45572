"""Checks what the model wrote: its answers and its tool calls."""

from collections.abc import Sequence

from pydantic import ValidationError

from autoresearch.model.prompts import A, Question, Tool, ToolError, sendable
from autoresearch.model.response import Json
from autoresearch.text.redaction import redact

LISTED_FAULTS = 5


class UnusableAnswerError(Exception):
    """Says what was wrong, in words for both the model and the user."""


def parse_answer(text: str, shape: type[A], question: Question[A]) -> A:
    try:
        answer = shape.model_validate_json(text)
    except ValidationError as error:
        raise UnusableAnswerError(_faults(error)) from None
    if question.check and (complaint := question.check(answer)):
        raise UnusableAnswerError(complaint)
    return answer


def redact_answer(answer: A) -> A:
    """Done on receipt, so that what is judged and counted is the text that will be shown."""

    def clean(value: object) -> object:
        if isinstance(value, dict):
            return {key: clean(part) for key, part in value.items()}
        if isinstance(value, list):
            return [clean(part) for part in value]
        return redact(value).rstrip() if isinstance(value, str) else value

    return answer.model_validate(clean(answer.model_dump(mode="json")))


def tool_result(call: Json, tools: Sequence[Tool]) -> Json:
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    try:
        return result | {"content": sendable(_run(call, tools))}
    except ToolError as error:
        # The API rejects an error result that is empty.
        return result | {"content": sendable(str(error)) or "The tool failed.", "is_error": True}


def _run(call: Json, tools: Sequence[Tool]) -> str:
    tool = next((tool for tool in tools if tool.name == call["name"]), None)
    if tool is None:
        raise ToolError(f"There is no such tool. Use one of: {', '.join(tool.name for tool in tools)}.")
    try:
        parameters = tool.parameters.model_validate(call["input"])
    except ValidationError as error:
        raise ToolError(f"Invalid input: {_faults(error)}") from None
    return tool.run(parameters)


def _faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
        for fault in error.errors()[:LISTED_FAULTS]
    )
