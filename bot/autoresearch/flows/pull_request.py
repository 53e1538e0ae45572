"""Reviews a pull request, and brings it into line with the result."""

from dataclasses import dataclass, replace

from autoresearch.core.errors import UnavailableError
from autoresearch.core.hits import Scan
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.redaction import redact
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.errands import grammar
from autoresearch.flows.fetching import fetch_subject
from autoresearch.flows.memory import Memory
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.policy import model_bar, model_waiver
from autoresearch.flows.review import run_gates
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.slash.amendments import Directive, amended, check_standing
from autoresearch.flows.watch import Watch
from autoresearch.github.api import Api, ForbiddenError, GitHubError
from autoresearch.github.conversation import read_conversation
from autoresearch.github.dependencies import vulnerable_dependencies
from autoresearch.github.publish import CHECK_RUN, SUMMARY, publish, with_failures
from autoresearch.github.pulls import Pull
from autoresearch.github.recall import dismissals, recall
from autoresearch.github.replies import progress_in
from autoresearch.github.stored_state import summary_state
from autoresearch.repo.git import Git

_UNAPPROVED = ("A fork's code runs only when asked.", "A maintainer can comment `/autoresearch review`.")
_ANYTHING = "anything"


class SupersededError(UnavailableError):
    def __init__(self, head: str) -> None:
        super().__init__(
            f"The pull request has moved on to {head[:7]}, so nothing was posted.",
            "That commit gets its own review.",
        )
        self.head = head


@dataclass(frozen=True)
class Published:
    outcome: Outcome
    failures: dict[str, GitHubError]
    """What could not be written, and why."""

    @classmethod
    def of(cls, outcome: Outcome, failures: dict[str, GitHubError]) -> "Published":
        return cls(replace(outcome, review=with_failures(outcome.review, failures)), failures)

    @property
    def has_check(self) -> bool:
        return CHECK_RUN not in self.failures and _ANYTHING not in self.failures

    def require_record(self) -> None:
        """A command has taken effect only if the state was written."""
        for what in (_ANYTHING, SUMMARY):
            if what in self.failures:
                raise self.failures[what]

    @property
    def forbidden(self) -> dict[str, GitHubError]:
        return {what: error for what, error in self.failures.items() if isinstance(error, ForbiddenError)}


def with_advisories(options: Options, api: Api, pull: Pull) -> Options:
    def advisories(subject: Subject) -> Scan:
        def read(path: str) -> str:
            document = subject.document(path)
            return document.text if document else ""

        return vulnerable_dependencies(api, pull.address, subject.change, read)

    return replace(options, advisories=advisories)


def preview_pull(git: Git, pull: Pull, token: str, runtime: Runtime, options: Options) -> Outcome:
    """Reviews it, and posts nothing."""
    memory = Memory(runtime.cache, pull.clone_url, pull.address.number)
    outcome = run_gates(
        fetch_subject(git, pull, token, runtime, options), memory.recall(), runtime, options, Standing()
    )
    memory.keep(outcome.state)
    return outcome


def _as_last_asked(subject: Subject, state: ReviewState) -> tuple[Subject, list[str]]:
    """The subject with the arguments that commands gave its gates, and a note on each."""
    notes = []
    for gate, values in state.arguments.items():
        subject = replace(subject, settings=grammar(gate)(values).applied_to(subject.settings))
        listed = clipped(redact(one_line("; ".join(f"{key}: {value}" for key, value in values.items()))), 300)
        notes.append(
            f"As a command asked, {gate} runs with {listed}. A bare `/autoresearch {gate}` ends that."
        )
    return subject, notes


def review_pull(
    git: Git, api: Api, pull: Pull, runtime: Runtime, options: Options, directive: Directive | None = None
) -> Published:
    conversation = read_conversation(api, pull.address)
    subject = fetch_subject(git, pull, api.token, runtime, options)
    state = recall(conversation)
    if directive and directive.remark.id not in state.commands:
        check_standing(api, directive, pull, subject)
        state = amended(directive, state, pull, conversation)
    # Only the App, which has a tester, reviews a stranger's code with a key and without being asked.
    if options.tester and pull.from_fork and state.approved != pull.head:
        runtime = replace(runtime, no_code=runtime.no_code or _UNAPPROVED)
    subject, notes = _as_last_asked(subject, state)
    settings, asked = subject.settings, bool(directive and directive.asks_model)
    bar = model_bar(pull, subject, runtime.access, conversation, commanded=directive is not None)
    standing = Standing(
        posts=True,
        dismissed=tuple(dismissals(conversation, state, settings.fail_on.severity)),
        allowance=settings.max_cost_per_pull_request - state.spent_usd,
        barred=None if asked else bar,
        for_fork=pull.from_fork and not asked,
    )
    waiver = "" if asked else model_waiver(pull, subject)
    options = with_advisories(replace(options, model_off=options.model_off or waiver), api, pull)
    latest = max((progress.turn for progress in progress_in(conversation.replies)), default=(0.0, 0))
    with Watch(api, pull.address, runtime, after=latest, head=pull.head):
        outcome = run_gates(subject, state, runtime, options, standing).noting(*notes)
    if conversation.summary and summary_state(conversation) is None:
        outcome = outcome.noting(
            "The record in this summary was edited or damaged, so every file was looked at again."
        )
    try:
        conversation = read_conversation(api, pull.address)
    except GitHubError as error:
        return Published.of(outcome, {_ANYTHING: error})
    if conversation.head != pull.head:
        raise SupersededError(conversation.head)
    failures = publish(
        api, pull, conversation, subject.change, outcome.review, outcome.state, anew=options.anew
    )
    return Published.of(outcome, failures)
