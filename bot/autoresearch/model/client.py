"""Typed questions to the model, within one run's cap and deadline."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from autoresearch.domain.usage import Usage
from autoresearch.model.access import Access
from autoresearch.model.answers import UnusableAnswerError, parse_answer
from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.exchange import Exchange
from autoresearch.model.failures import Diagnosis
from autoresearch.model.halt import Halt
from autoresearch.model.meter import Charge, Meter
from autoresearch.model.prices import Pricing
from autoresearch.model.prompts import A, Prefix, Question
from autoresearch.model.response import Trail
from autoresearch.model.sender import Sender
from autoresearch.model.store import AnswerCache, read_answers, write_answer
from autoresearch.parallel import in_parallel
from autoresearch.settings.schema import ModelSettings, Provider
from autoresearch.values import digest

# What a model that thinks writes in one call of a review.
_USUAL_OUTPUT_TOKENS = 6_000


class Model:
    def __init__(
        self,
        settings: ModelSettings,
        access: Access,
        *,
        cap: float,
        cap_setting: str = "max_cost",
        store: AnswerCache | None = None,
        reuse: bool = True,
        interrupt: threading.Event | None = None,
        barred: ModelError | None = None,
        charge: Charge = lambda _: None,
    ) -> None:
        """`barred` is a reason why no request may be sent, such as the pull request being a draft."""
        self._settings = settings
        self._access = access
        self._store = store
        self._reuse = reuse
        pricing = Pricing.of(settings)
        self.quote = pricing.quote
        self.price_note = pricing.note
        """A sentence for the user if the model's price had to be guessed."""
        self._halt = Halt(settings.deadline_minutes, interrupt)
        self._meter = Meter(pricing, self._halt, cap, cap_setting, settings.concurrency, charge)
        self._sender = Sender(Diagnosis(settings, access), self._meter, self._halt)
        if barred:
            self._halt.declare(barred)
        if settings.provider is Provider.ANTHROPIC and not access.secret:
            remedy = "Set ANTHROPIC_API_KEY (in GitHub Actions, from a repository secret)."
            self._halt.declare(ModelError(Cause.NO_KEY, "There is no key for the model.", remedy))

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
        if self._store and self._reuse:
            for text, trail in read_answers(self._store, key, prefix.tools_version):
                with suppress(UnusableAnswerError):
                    return parse_answer(text, prefix.answer, question), trail
        self._halt.check()
        answer = None
        while answer is None:
            reply = self._sender.send(conversation.prefix_id, conversation.request())
            answer = conversation.receive(reply)
        if self._store:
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
