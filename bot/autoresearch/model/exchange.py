"""The turns between one question and its answer."""

from typing import Generic

from autoresearch.model.answers import UnusableAnswerError, parse_answer, tool_result
from autoresearch.model.errors import Cause, ModelError, RefusalError, setting, too_large
from autoresearch.model.prompts import A, Prefix, Question, schema_of, sendable
from autoresearch.model.response import Json, ModelResponse, Page, ToolCall, Trail, without_thinking
from autoresearch.settings.model import ModelSettings, Provider
from autoresearch.values import digest

ANSWER_NOW = "You have no tool calls left. Answer now, from what you have read."
BE_BRIEF = "Your last attempt ran out of room. Be brief: think less, and keep every field short."
TRY_AGAIN = (
    "Your last answer could not be used: {}\nAnswer again in full, with only JSON that fits the schema."
)
COMPLAINT_CHARS = 300
MOST_PAUSES = 3
# Each model has one of these limits and rejects a request for more, so a retry must not cross one.
SMALL_OUTPUT_LIMIT, LARGE_OUTPUT_LIMIT = 64_000, 128_000

_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}


class Exchange(Generic[A]):
    """Only ever appends: the API rejects a thinking block if anything before it has changed."""

    def __init__(self, settings: ModelSettings, prefix: Prefix[A], question: Question[A]) -> None:
        self._settings = settings
        self._prefix = prefix
        self._question = question
        self._head = _head(settings, prefix)
        opening = _text(prefix.sendable_context, _CACHE_MARK) + _text(sendable(question.text))
        self._messages: list[Json] = [{"role": "user", "content": opening}]
        self._max_tokens = settings.max_output_tokens
        self._retried: set[Cause] = set()
        self.prefix_id = digest(self._head, prefix.context)
        self.tool_turns = 0
        self.repeatable = True
        """Whether every tool that was called would say the same again."""
        self._pauses = 0
        self._calls: list[ToolCall] = []
        self._pages: list[Page] = []

    @property
    def trail(self) -> Trail:
        return Trail(calls=tuple(self._calls), pages=tuple(self._pages))

    def request(self) -> Json:
        body = self._head | {"messages": self._messages, "max_tokens": self._max_tokens}
        if self.tool_turns and self._settings.provider is Provider.ANTHROPIC:
            body |= _CACHE_MARK
        # Changing `tool_choice` loses the cached context, so it waits until asking nicely has failed.
        if self.tool_turns > self._settings.tool_turns:
            body["tool_choice"] = {"type": "none"}
        return body

    def receive(self, reply: ModelResponse) -> A | None:
        """The answer, or None when there is another request to send."""
        self._pages += reply.pages
        match reply.stop_reason:
            case "end_turn" if reply.text and not reply.tool_calls:
                try:
                    return parse_answer(reply.text, self._prefix.answer, self._question)
                except UnusableAnswerError as error:
                    self._append_turn(reply, [])
                    self._complain(str(error))
            case "tool_use" if reply.tool_calls and self._may_use_tools:
                self._run_tools(reply)
            case "pause_turn" if self._prefix.web_searches and reply.content and self._pauses < MOST_PAUSES:
                # The API has paused its own search, and goes on when it gets the turn back as it is.
                self._pauses += 1
                self._messages.append({"role": "assistant", "content": reply.content})
            case "max_tokens":
                self._make_room()
            case "refusal":
                raise RefusalError(self._settings.name, reply.refusal_category)
            case "model_context_window_exceeded":
                raise too_large()
            case reason:
                self._complain(f"it stopped with `{reason}` and no answer that fits the schema")
        return None

    def drop_thinking(self) -> bool:
        """For when the API rejects a turn as it was replayed. Returns whether there was any to drop."""
        plain = [turn | {"content": without_thinking(turn["content"])} for turn in self._messages]
        changed, self._messages = plain != self._messages, plain
        return changed

    @property
    def _may_use_tools(self) -> bool:
        return "tools" in self._head and self.tool_turns <= self._settings.tool_turns

    def _run_tools(self, reply: ModelResponse) -> None:
        allowed = self.tool_turns < self._settings.tool_turns
        results = [
            tool_result(call, self._prefix.tools)
            if allowed
            else {"type": "tool_result", "tool_use_id": call["id"], "content": "Not run.", "is_error": True}
            for call in reply.tool_calls
        ]
        self._calls += [
            ToolCall(name=call["name"], input=call["input"])
            for call, result in zip(reply.tool_calls, results, strict=True)
            if not result.get("is_error")
        ]
        called = {call["name"] for call in reply.tool_calls}
        self.repeatable &= all(tool.repeatable for tool in self._prefix.tools if tool.name in called)
        self._append_turn(reply, results)
        self.tool_turns += 1
        if self.tool_turns >= self._settings.tool_turns:
            self._add_user_text(ANSWER_NOW)

    def _make_room(self) -> None:
        self._retry_once(
            Cause.CUT_OFF,
            f"The model's answer was cut off twice, the second time at {self._max_tokens:,} tokens.",
            f"Raise {setting('model.max_output_tokens')}, or lower `model.effort`.",
        )
        limit = SMALL_OUTPUT_LIMIT if self._max_tokens <= SMALL_OUTPUT_LIMIT else LARGE_OUTPUT_LIMIT
        self._max_tokens = min(2 * self._max_tokens, limit)
        self._add_user_text(BE_BRIEF)

    def _complain(self, complaint: str) -> None:
        summary = " ".join(complaint.split())[:COMPLAINT_CHARS].rstrip(".")
        self._retry_once(
            Cause.BAD_ANSWER,
            f"The model twice gave an answer that could not be used ({summary}).",
            f"Run it again, or try another {setting('model.name')}.",
        )
        self._add_user_text(TRY_AGAIN.format(complaint))

    def _retry_once(self, cause: Cause, problem: str, remedy: str) -> None:
        if cause in self._retried:
            raise ModelError(cause, problem, remedy) from None
        self._retried.add(cause)

    def _append_turn(self, reply: ModelResponse, response: list[Json]) -> None:
        self._messages.append({"role": "assistant", "content": reply.content})
        self._messages.append({"role": "user", "content": response})

    def _add_user_text(self, text: str) -> None:
        """Add to the last user turn. A broken reply to it is left out, as the API may not take it back."""
        while self._messages[-1]["role"] == "assistant":
            # A paused turn that never ended is part of the broken reply.
            self._messages.pop()
        self._messages[-1]["content"] += _text(sendable(text))


def _head(settings: ModelSettings, prefix: Prefix[A]) -> Json:
    output_config: Json = {"format": {"type": "json_schema", "schema": schema_of(prefix.answer)}}
    if settings.effort:
        output_config["effort"] = settings.effort.value
    head: Json = {"model": settings.name, "output_config": output_config}
    if system := _text(sendable(prefix.system), _CACHE_MARK):
        head["system"] = system
    if prefix.tools and settings.tool_turns:
        head["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": schema_of(tool.parameters)}
            for tool in prefix.tools
        ]
    if prefix.web_searches:
        # The plain version: later ones can run code on the results, which is not needed here.
        search = {"type": "web_search_20250305", "name": "web_search", "max_uses": prefix.web_searches}
        head["tools"] = [*head.get("tools", ()), search]
    return head


def _text(text: str, mark: Json | None = None) -> list[Json]:
    """The API rejects a blank block."""
    return [{"type": "text", "text": text, **(mark or {})}] if text.strip() else []
