"""Reviews a pull request, and brings it into line with the result."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autoresearch.core.changes import Change
from autoresearch.core.errors import UnavailableError
from autoresearch.core.hits import Scan
from autoresearch.core.values import digest
from autoresearch.evidence.subject import Subject
from autoresearch.flows.memory import Memory
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.policy import model_bar, model_waiver
from autoresearch.flows.review import run_gates
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.subjects import read_subject
from autoresearch.github.api import Api, ForbiddenError, GitHubError
from autoresearch.github.conversation import read_conversation
from autoresearch.github.dependencies import vulnerable_dependencies
from autoresearch.github.publish import CHECK_RUN, publish, with_failures
from autoresearch.github.pulls import Pull
from autoresearch.github.recall import dismissals, recall
from autoresearch.github.stored_state import summary_state
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.history import Remote, is_shallow, merge_base
from autoresearch.repo.tree import Tree

_ANYTHING = "anything"


class SupersededError(UnavailableError):
    def __init__(self, head: str) -> None:
        super().__init__(
            f"The pull request has moved on to {head[:7]}, so nothing was posted.",
            "That commit gets its own review.",
        )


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

    @property
    def forbidden(self) -> dict[str, GitHubError]:
        return {what: error for what, error in self.failures.items() if isinstance(error, ForbiddenError)}


def cached_clone(cache: Path, pull: Pull) -> Git:
    folder = cache / "clones" / digest(pull.clone_url)
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    git.run("init", "--quiet", "--bare", ".")
    return git


def fetch_subject(git: Git, pull: Pull, token: str, runtime: Runtime, options: Options) -> Subject:
    remote, refs = Remote(pull.clone_url, token), f"refs/autoresearch/{pull.address.number}"
    depth = ["--depth=50"] if is_shallow(git) or not git.text("for-each-ref", "--count=1") else []
    base = pull.base
    if pull.is_open and not pull.queued:
        # `base.sha` lags behind the branch, and would miss settings that were mended since the last push.
        with suppress(GitError):
            remote.fetch(git, *depth, f"+refs/heads/{pull.base_ref}:{refs}/base")
            base = git.commit(f"{refs}/base") or base
    if missing := [
        f"+{sha}:{refs}/{name}" for name, sha in (("base", base), ("head", pull.head)) if not git.commit(sha)
    ]:
        remote.fetch(git, *depth, *missing)
    about = Change(merge_base(git, base, pull.head, remote), pull.head, (), pull.title, pull.description)
    return read_subject(about, Tree(git, pull.head), Tree(git, base), f"on {pull.base_ref}", runtime, options)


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


def review_pull(git: Git, api: Api, pull: Pull, token: str, runtime: Runtime, options: Options) -> Published:
    conversation = read_conversation(api, pull.address)
    subject = fetch_subject(git, pull, token, runtime, options)
    state, settings = recall(conversation), subject.settings
    standing = Standing(
        posts=True,
        dismissed=tuple(dismissals(conversation, state, settings.fail_on.severity)),
        allowance=settings.max_cost_per_pull_request - state.spent_usd,
        barred=model_bar(pull, subject, runtime.access),
    )
    options = replace(options, model_off=options.model_off or model_waiver(pull, subject, runtime.access))
    outcome = run_gates(subject, state, runtime, with_advisories(options, api, pull), standing)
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
    return Published.of(
        outcome, publish(api, pull, conversation, subject.change, outcome.review, outcome.state)
    )
