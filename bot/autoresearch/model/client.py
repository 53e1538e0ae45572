"""Typed questions to the model, within one run's cap and deadline."""

import math
import threading
from collections.abc import Sequence
from contextlib import suppress

from autoresearch.domain.usage import Usage
from autoresearch.model.access import Access
from autoresearch.model.answers import UnusableAnswerError, parse_answer
from autoresearch.model.errors import Cause, ModelError, RefusalError
from autoresearch.model.exchange import Exchange
from autoresearch.model.failures import Diagnosis, RejectedReplayError
from autoresearch.model.halt import Halt
from autoresearch.model.meter import Charge, Meter
from autoresearch.model.names import fallback_of
from autoresearch.model.prompts import A, Prefix, Question
from autoresearch.model.remedies import NO_KEY_REMEDIES, Host
from autoresearch.model.response import Trail
from autoresearch.model.sender import Sender
from autoresearch.model.store import AnswerCache, read_answers, write_answer
from autoresearch.parallel import in_parallel
from autoresearch.progress import say
from autoresearch.settings.model import ModelSettings, Provider
from autoresearch.text.plaintext import count
from autoresearch.values import digest

# What a model that thinks writes in one call of a review.
_USUAL_OUTPUT_TOKENS = 6_000
# A longer wait is a daily or monthly quota. People must be told of that, and not left with no verdict.
_LONGEST_OUTAGE_SECONDS = 3 * 3600


class Model:
    def __init__(
        self,
        settings: ModelSettings,
        access: Access,
        *,
        cap: float,
        cap_setting: str = "max_cost",
        host: Host = Host.TERMINAL,
        store: AnswerCache | None = None,
        reuse: bool = True,
        interrupt: threading.Event | None = None,
        barred: ModelError | None = None,
        charge: Charge = lambda _: None,
        is_fallback: bool = False,
    ) -> None:
        """`barred` is a reason why no request may be sent, such as the pull request being a draft.

        `is_fallback` is for trying the fallback model by itself.
        """
        self._settings = settings
        self._access = access
        self._store = store
        self._reuse = reuse
        self._halt = Halt(settings.deadline_minutes, interrupt)
        self._meter = Meter(self._halt, cap, cap_setting, settings.concurrency, charge, host)
        self._sender = Sender(Diagnosis(settings, access, is_fallback), self._meter, self._halt)
        fallback = fallback_of(settings)
        self._fallback = fallback and Sender(Diagnosis(fallback, access, True), self._meter, self._halt)
        self._most_calls = math.inf
        self._fallback_answers: set[str] = set()
        self._refusal_categories: set[str] = set()
        self.outage: ModelError | None = None
        """Trouble that may pass, if it has left a question unanswered."""
        self.quote = self._sender.pricing.quote
        self.price_note = self._sender.pricing.note
        """A sentence for the user if the model's price had to be guessed."""
        if barred:
            self._halt.declare(barred)
        if settings.provider is Provider.ANTHROPIC and not access.secret:
            self._halt.declare(
                ModelError(Cause.NO_KEY, "There is no key for the model.", NO_KEY_REMEDIES[host])
            )

    @property
    def usage(self) -> Usage:
        return self._meter.usage

    @property
    def remaining(self) -> float:
        """Dollars left under the cap."""
        return self._meter.remaining

    @property
    def usual_output(self) -> int:
        """The tokens to plan for in one answer, thinking included: a guess that each call corrects."""
        guess = min(_USUAL_OUTPUT_TOKENS, self._settings.max_output_tokens)
        return (guess + self.usage.output_tokens) // (1 + self.usage.calls)

    @property
    def halted(self) -> ModelError | None:
        """The error that ended a question and would end any other that has no stored answer."""
        return self._halt.error

    @property
    def notes(self) -> list[str]:
        """What the user should know about the answers so far."""
        notes = [self.price_note if self.usage.calls else None]
        if self._fallback and self._fallback_answers:
            why = ", ".join(sorted(self._refusal_categories))
            notes.append(
                f"`{self._settings.name}` refused {count(len(self._fallback_answers), 'request')}"
                f"{why and f' (category: {why})'}, "
                f"so the fallback model `{self._fallback.settings.name}` answered instead."
            )
        if self._fallback and self.usage.fallback_calls:
            notes.append(self._fallback.pricing.note)
        return list(filter(None, notes))

    def finish_within(self, seconds: float) -> None:
        """For a run's last stage, which has a time limit of its own."""
        self._halt.bring_forward(seconds)

    def limit_calls(self, most: int) -> None:
        """For questions that are asked one at a time. Tool turns and second tries count."""
        self._most_calls = most

    def out_of_budget(self, needed: float = 0) -> ModelError:
        """`needed` is what the next piece of work costs."""
        return self._meter.exhausted(needed)

    def ask(self, prefix: Prefix[A], question: Question[A]) -> A:
        """Block until there is a valid answer, or raise ModelError. Safe to call from many threads."""
        return self.consult(prefix, question)[0]

    def consult(self, prefix: Prefix[A], question: Question[A]) -> tuple[A, Trail]:
        """As `ask`, with what the model looked at."""
        conversation = Exchange(self._settings, prefix, question)
        endpoint = self._settings.provider, self._access.base_url
        key = digest(*endpoint, conversation.prefix_id, question.text, question.identity)
        # Apart from what that model answers in a run where it is the main one.
        fallback_key = digest(key, self._fallback and self._fallback.settings.name)
        if stored := self._stored(key, prefix, question):
            return stored
        if stored := self._stored(fallback_key, prefix, question):
            self._fallback_answers.add(key)
            return stored
        try:
            return self._converse(self._sender, conversation, key, prefix)
        except RefusalError as error:
            if not self._fallback:
                raise
            refusal = error
        say(f"{refusal.problem} Asking {self._fallback.settings.name}")
        # From the start, as one model cannot read another's thinking.
        conversation = Exchange(self._fallback.settings, prefix, question)
        try:
            answered = self._converse(self._fallback, conversation, fallback_key, prefix)
        except ModelError as error:
            problem = f"{refusal.problem} Its fallback gave no answer either. {error.problem}"
            raise ModelError(error.cause, problem, error.remedy, error.retry_after) from None
        self._fallback_answers.add(key)
        self._refusal_categories.add(refusal.category)
        return answered

    def _stored(self, key: str, prefix: Prefix[A], question: Question[A]) -> tuple[A, Trail] | None:
        if self._store and self._reuse:
            for text, trail in read_answers(self._store, key, prefix.tools_version):
                with suppress(UnusableAnswerError):
                    return parse_answer(text, prefix.answer, question), trail
        return None

    def _converse(
        self, sender: Sender, conversation: Exchange[A], key: str, prefix: Prefix[A]
    ) -> tuple[A, Trail]:
        answer = None
        while answer is None:
            if self.usage.calls >= self._most_calls:
                problem = f"The model gave no usable answer in {count(self.usage.calls, 'call')}."
                raise ModelError(Cause.BAD_ANSWER, problem, "Ask again.")
            try:
                with self._halt.waiting():
                    self._halt.check()
                    reply = sender.send(conversation.prefix_id, conversation.request())
            except RejectedReplayError:
                if not conversation.drop_thinking():
                    raise
            except ModelError as error:
                if error.temporary and error.retry_after <= _LONGEST_OUTAGE_SECONDS:
                    self.outage = error
                raise
            else:
                answer = conversation.receive(reply)
        if self._store and conversation.repeatable:
            version = prefix.tools_version if conversation.tool_turns else None
            write_answer(self._store, key, version, reply.text, conversation.trail)
        return answer, conversation.trail

    def ask_all(self, prefix: Prefix[A], questions: Sequence[Question[A]]) -> list[A | ModelError]:
        """Ask in parallel. Each question's answer, or its failure, is returned in its place."""

        def outcome(question: Question[A]) -> A | ModelError:
            try:
                return self.ask(prefix, question)
            except ModelError as error:
                return error

        return in_parallel(outcome, questions, self._settings.concurrency)
