"""Brings a team's memory to one pull request's review. If that fails, the review goes on and says so."""

import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from autoresearch.domain.feedback import Feedback, FindingFate, Lesson
from autoresearch.domain.findings import Finding
from autoresearch.errors import ExplainedError, UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.errors import ForbiddenError
from autoresearch.github.fates import PastPull, past_pulls
from autoresearch.github.memory_issue import MemoryIssue, read_memory
from autoresearch.github.pulls import Pull
from autoresearch.model.factory import ModelFactory
from autoresearch.pull_request.rights import Rights
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.review.tracking.lessons import fold, foldable, unfold
from autoresearch.settings.schema import Settings
from autoresearch.state.memory import TeamMemory
from autoresearch.state.review import ReviewState
from autoresearch.text.redaction import redact

if TYPE_CHECKING:
    from autoresearch.model.client import Model

# Reading the fates takes about 25 of the 1,000 points that a workflow's token has for an hour.
_RESERVED_POINTS = 300
_MATCHING_SECONDS = 120


def known_feedback(pulls: Iterable[PastPull], forgotten: Collection[str]) -> list[Feedback]:
    """With what their folded findings keep of older pull requests. The latest comes first."""
    by_number = {pull.number: pull for pull in pulls}
    lessons = (f.lesson for pull in by_number.values() for f in pull.findings if f.lesson)
    older = (each for lesson in lessons for each in lesson.precedents if each.pull not in by_number)
    every = {each.id: each for each in (*(f for p in by_number.values() for f in p.feedback), *older)}
    return sorted((each for id, each in every.items() if id not in forgotten), key=lambda each: -each.pull)


def _counts(feedback: Feedback, rights: Rights, memory: TeamMemory) -> bool:
    """For this pull request's review."""
    pull, settings = rights.pull, rights.settings
    if feedback.pull == pull.address.number or (feedback.by and rights.why_unlisted(feedback.by)):
        return False
    if forgetting := memory.forgotten.get(feedback.id):
        # A fix counts against folding, so a pull request could fold its own remarks by forgetting one.
        is_own = not forgetting.counts_for(pull.address.number, pull.author, pull.opened_at)
        return is_own and feedback.fate is FindingFate.FIXED
    return settings.self_dismiss or not (feedback.by_author or feedback.by.lower() == pull.author.lower())


@dataclass
class Matcher:
    """Finds the lessons for remarks. Batches ask side by side, and the fates are read once, if at all."""

    rights: Rights
    issue: MemoryIssue
    rules: dict[str, str]
    """Those that hold for this pull request, by ID."""
    _feedback: list[Feedback] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def lessons(self, model: "Model", remarks: Sequence[Finding]) -> dict[str, Lesson]:
        """By fingerprint, for those to fold. It may raise ExplainedError."""
        from autoresearch.review.memory.kinds import find_lessons  # it imports the model's client

        memory, points = self.issue.memory, self.issue.points_left
        if points is not None and points < _RESERVED_POINTS:
            raise UnavailableError("Little is left of GitHub's rate limit.", "It is renewed within the hour.")
        rights = self.rights
        with self._lock:
            if self._feedback is None:
                every = known_feedback(past_pulls(rights.api, rights.pull.address), ())
                self._feedback = [each for each in every if _counts(each, rights, memory)]
            # Only the word of those who may dismiss a finding can fold one.
            ignored = {rule.id for rule in memory.rules if rights.why_unlisted(rule.source.by)}
        rules = {id: text for id, text in self.rules.items() if id not in {*memory.forgotten, *ignored}}
        return find_lessons(model, remarks, self._feedback, rules)

    def foresee(self, model: "Model", remarks: Sequence[Finding]) -> Collection[str]:
        """Those that will be folded if they are upheld. Any trouble is reported when they are to be."""
        try:
            return self.lessons(model, remarks).keys()
        except ExplainedError:
            return ()


@dataclass(frozen=True)
class LoadedMemory:
    matcher: Matcher | None = None
    """None if memory is off, or could not be read."""
    notes: tuple[str, ...] = ()
    went_without: tuple[str, ...] = ()

    def applied_to(self, options: ReviewOptions) -> ReviewOptions:
        if not self.matcher:
            return options
        return replace(options, team_rules=tuple(self.matcher.rules.values()), unwanted=self.matcher.foresee)


def load_memory(
    api: Api, pull: Pull, settings: Settings, state: ReviewState
) -> tuple[LoadedMemory, ReviewState]:
    """Also returns the state, with nothing folded on the strength of what has been forgotten since."""
    if not settings.memory:
        return LoadedMemory(), state.but(findings=unfold(state.findings, None))
    try:
        issue = read_memory(api, pull.address)
    except ExplainedError as error:
        notes = (redact(f"This review went without the team's memory. {error}"),)
        # A workflow without the permission may simply have no use for a memory.
        is_chosen = isinstance(error, ForbiddenError)
        return LoadedMemory(went_without=notes) if is_chosen else LoadedMemory(notes=notes), state
    rules = issue.memory.rules_for(pull.address.number, pull.author, pull.opened_at)
    state = state.but(findings=unfold(state.findings, issue.memory.forgotten))
    return LoadedMemory(Matcher(Rights(api, pull, settings), issue, {r.id: r.text for r in rules})), state


def apply_memory(run: ReviewRun, recalled: LoadedMemory, models: ModelFactory) -> ReviewRun:
    """Folds the new remarks that the team does not want. Fates are read only if one could be folded."""
    run, found, settings = run.noting(*recalled.notes), run.found, run.target.settings
    if not (found and recalled.matcher and found.runs):
        return run
    findings, previous = found.findings, run.previous.findings
    if not (remarks := foldable(findings, previous, settings.fail_on.severity)):
        return run
    model = replace(models, spent=models.spent + found.usage.cost_usd).client(settings)
    if model.halted:
        return run
    model.finish_within(_MATCHING_SECONDS)
    try:
        findings = fold(
            run.target, findings, previous, recalled.matcher.lessons(model, remarks), run.accepted
        )
    except ExplainedError as error:
        run = run.noting(redact(f"New findings were not compared with the team's memory. {error}"))
    return replace(run, found=replace(found, findings=findings, usage=found.usage + model.usage))
