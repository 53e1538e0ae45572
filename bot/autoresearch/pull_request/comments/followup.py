"""Answers `ask`, and a reply to one of our findings. A withdrawal is left for the review to record."""

from dataclasses import dataclass, replace
from pathlib import Path

from autoresearch.domain.findings import Finding, ranked
from autoresearch.domain.places import Place
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.conversation import read_conversation
from autoresearch.github.discussion import read_discussion
from autoresearch.github.pulls import Pull, read_pull
from autoresearch.github.replies import first_to_check
from autoresearch.github.stored_state import read_review_state
from autoresearch.model.client import Model
from autoresearch.model.errors import Cause, ModelError, setting
from autoresearch.model.factory import ModelFactory
from autoresearch.progress import say
from autoresearch.pull_request.comments.command import REPLY
from autoresearch.pull_request.comments.gate_commands import require_same_head
from autoresearch.pull_request.comments.pending import Answer, PendingCommand
from autoresearch.pull_request.comments.thread import review_thread_of, thread_of
from autoresearch.pull_request.fetching import cached_clone, fetch_target
from autoresearch.pull_request.load import remaining_budget
from autoresearch.pull_request.rights import Rights
from autoresearch.repo.target import ReviewTarget
from autoresearch.reports import answers, replies, wording
from autoresearch.review.answers import Outcome
from autoresearch.review.followup.evidence import cited_code
from autoresearch.review.followup.questions import (
    Intent,
    ReplyReading,
    answer_question,
    read_reply,
    reconsider,
)
from autoresearch.review.tracking.objections import bar_to_withdrawal
from autoresearch.state.reply import Withdrawal
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact, redact_and_clip

MOST_CALLS = 3
_LONGEST_QUESTION, _LONGEST_ANSWER, _LONGEST_EXPLANATION = 8_000, 4_000, 900
_EARLIER_CHARACTERS = 6_000
_MOST_PATHS = 10
_CHECKED = "it has had its second check at this commit"


@dataclass(frozen=True)
class _Followup:
    api: Api
    pending: PendingCommand
    pull: Pull
    target: ReviewTarget
    state: ReviewState
    model: Model

    @property
    def _said(self) -> str:
        return clip(self.pending.command.text, _LONGEST_QUESTION)

    def ask(self, finding: Finding | None) -> Answer:
        comment, threshold = self.pending.command.comment, self.target.settings.fail_on.severity
        thread, place = self.pending.discussion.thread_with(comment), finding.place if finding else None
        if thread and thread.line and not finding:
            place = Place(path=thread.path, line=thread.line, end_line=thread.line, symbol="", code="")
        text = answer_question(
            self.target,
            self.model,
            author=comment.author,
            question=self._said,
            earlier=thread_of(self.pending),
            finding=finding,
            place=place,
            findings=ranked((f for f in self.state.findings if f.is_open), threshold),
            rounds=MOST_CALLS - 1,
        )
        return Answer(answers.answered(redact_and_clip(text, _LONGEST_ANSWER)))

    def reply(self, finding: Finding) -> Answer:
        author, earlier = (
            self.pending.command.comment.author,
            review_thread_of(self.pending, _EARLIER_CHARACTERS),
        )
        reading = read_reply(self.model, finding, earlier, author, self._said)
        if reading.intent is Intent.NOTHING:
            say(f"The reply needs no answer ({wording.spending(self.model.usage, self._model_name)})")
            self.pending.mark_read(self.api)
            return Answer("")
        objects = reading.intent is Intent.OBJECTION and finding.is_open and self.pull.is_open
        bar = (self._bar(finding) or self._take_check(finding)) if objects else ""
        if objects and not bar:
            return self._reconsider(finding, reading)
        text = answer_question(
            self.target,
            self.model,
            author=author,
            question=self._said,
            earlier=earlier,
            finding=finding,
            place=finding.place,
            names=reading.names,
        )
        return Answer(answers.answered(redact_and_clip(text, _LONGEST_ANSWER), bar))

    @property
    def _model_name(self) -> str:
        return self.target.settings.model.name

    def _bar(self, finding: Finding) -> str:
        rights, author = (
            Rights(self.api, self.pull, self.target.settings),
            self.pending.command.comment.author,
        )
        if why := rights.why_unlisted(author):
            return why.removesuffix(".")
        if rights.is_barred_author(author):
            return f"{setting('self_dismiss')} is off, so the author cannot have it withdrawn"
        if self.pull.from_fork:
            require_same_head(self.api, self.pending.command, self.pull)
        return bar_to_withdrawal(finding, self.target.change)

    def _take_check(self, finding: Finding) -> str:
        """Says why not, if another objection has the one check of this finding at this commit.

        Jobs run side by side, so each posts its claim and then looks whose came first.
        """
        pending, check = self.pending, f"{finding.fingerprint}/{self.pull.head}"
        if first_to_check(pending.discussion.replies, check) not in (0, pending.reply.id):
            return _CHECKED
        pending.checks.append(check)
        pending.write(self.api, answers.CHECKING)
        if first_to_check(read_discussion(self.api, pending.address).replies, check) in (0, pending.reply.id):
            return ""
        pending.checks.clear()
        return _CHECKED

    def _reconsider(self, finding: Finding, reading: ReplyReading) -> Answer:
        target = self.target
        ruling = reconsider(target, self.model, finding, reading)
        explanation = redact_and_clip(ruling.explanation, _LONGEST_EXPLANATION)
        place = cited_code(target, finding, ruling)
        if ruling.outcome is Outcome.UPHELD:
            return Answer(answers.upheld(explanation, place))
        if ruling.outcome is Outcome.UNCERTAIN:
            return Answer(answers.unsettled(explanation))
        if place is None:
            return Answer(answers.without_evidence())
        related = [path for path in ruling.related_paths if path in target.head.blobs][:_MOST_PATHS]
        withdrawal = Withdrawal(
            base=target.change.base,
            head=target.change.head,
            fingerprint=finding.fingerprint,
            explanation=explanation,
            paths=(place.path, *related),
        )
        return Answer(answers.refuted(explanation, place), withdrawal)


def _answer(
    api: Api, pending: PendingCommand, models: ModelFactory, clones: Path, cache: Path | None
) -> Answer:
    pull, is_reply = read_pull(api, pending.address), pending.command.name == REPLY
    conversation = read_conversation(api, pull.address)
    state, thread = read_review_state(conversation), pending.discussion.thread_with(pending.command.comment)
    finding = next((f for f in state.findings if thread and f.fingerprint == thread.fingerprint), None)
    with cached_clone(clones, pull.clone_url, api.token_for) as git:
        target = fetch_target(git, pull, api.token, cache)
        settings = target.settings
        if is_reply and not (finding and settings.answer_replies):
            return Answer("")
        # Reading a reply takes one of its calls, and the answer itself another.
        rounds = min(settings.model.tool_turns, MOST_CALLS - 1 - is_reply)
        models = pending.metered(models, remaining_budget(settings, state, conversation))
        model = models.client(settings.but(model=settings.model.but(tool_turns=rounds)))
        model.limit_calls(MOST_CALLS)
        followup = _Followup(api, pending, pull, target, state, model)
        answer = followup.reply(finding) if is_reply and finding else followup.ask(finding)
    footer = replies.footer(model.usage, settings.model.name)
    return replace(answer, text=answer.text and f"{answer.text}\n\n{footer}")


def follow_up(
    api: Api,
    pending: PendingCommand,
    models: ModelFactory,
    clones: Path,
    cache: Path | None,
    *,
    will_retry: bool = False,
) -> Answer:
    """The text is empty if nothing is to be said. A caller that `will_retry` gets an outage raised."""
    try:
        return _answer(api, pending, models, clones, cache)
    except (ModelError, UsageError) as error:
        if isinstance(error, ModelError) and will_retry and models.outage:
            raise
        # No verifier has ruled, so the next objection may have the check.
        pending.checks.clear()
        say(redact(str(error)))
        text = answers.unanswered(redact(str(error)))
        if pending.command.name != REPLY or pending.has_paid:
            return Answer(text)
        # Nobody has read the reply, which may not even be for us. Saying why once is enough.
        keyless = isinstance(error, ModelError) and error.cause is Cause.NO_KEY
        repeated = any(posted.body.endswith(text) for posted in pending.discussion.replies)
        return Answer("" if keyless or repeated else text)
