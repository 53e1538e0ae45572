"""Carries out the orders that only answer, and leave the pull request's review as it is."""

from collections.abc import Callable
from dataclasses import replace

from autoresearch.core.arguments import Arguments
from autoresearch.core.errors import UnavailableError, UsageError
from autoresearch.core.findings import ranked
from autoresearch.core.product import Proposal
from autoresearch.core.redaction import redact
from autoresearch.core.results import Review
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.chains.chain import Chain
from autoresearch.flows.chains.conversions import Input, convert
from autoresearch.flows.errands import run_errand
from autoresearch.flows.fetching import cached_clone, fetch_branch, fetch_subject
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.proposals import push_branch
from autoresearch.flows.review import run_gates
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.slash.amendments import require_same_head
from autoresearch.flows.slash.chain_reply import chain_reply
from autoresearch.flows.slash.comments import Request
from autoresearch.flows.slash.orders import ERRANDS
from autoresearch.flows.slash.thread import thread_of
from autoresearch.flows.steps import Step
from autoresearch.flows.subjects import scoped_subject
from autoresearch.github.api import Api
from autoresearch.github.conversation import read_conversation
from autoresearch.github.issues import open_issues
from autoresearch.github.pulls import read_pull
from autoresearch.github.recall import recall
from autoresearch.repo.commits import patch_between
from autoresearch.repo.git import Git
from autoresearch.repo.history import Remote


def _open_findings(state: ReviewState, subject: Subject, target: str) -> Input | None:
    """With no text of their own, debug and fix take up what the pull request's review has found."""
    findings = tuple(ranked(finding for finding in state.findings if finding.is_open and finding.introduced))
    review = Review(subject.change.base, subject.change.head, subject.settings, {}, findings)
    return convert(Step("review", "", Outcome(review, state, subject=subject)).handoff, target, subject)


def _first_step(
    request: Request, arguments: Arguments, subject: Subject, state: ReviewState, runtime: Runtime
) -> Step:
    name = request.order.name
    if name not in ERRANDS:
        options = Options(
            (name,),
            command=name,
            sandbox=True,
            incremental=not request.order.full,
            adjust=arguments.applied_to,
        )
        subject = replace(subject, settings=arguments.applied_to(subject.settings))
        if scope := arguments.scope:
            subject = scoped_subject(
                scope, subject.change.head, subject.head, subject.rules, runtime, options
            )
        outcome = run_gates(subject, ReviewState() if scope else state, runtime, options, Standing())
        return Step.of_gate(name, "", outcome, arguments.evals)
    given = None
    if name != "evals" and not arguments.values.get(arguments.free_text):
        if request.remark.on_pull and name in ("debug", "fix"):
            given = None if "check" in arguments.values else _open_findings(state, subject, name)
            values = given.values if given else {}
        else:
            values = {arguments.free_text: f"{request.discussion.title}\n\n{request.discussion.body}".strip()}
        arguments = replace(arguments, values=values | {key: v for key, v in arguments.values.items() if v})
    return Step.of(
        run_errand(
            arguments, subject, runtime, thread=thread_of(request), handoff=given.handoff if given else None
        )
    )


def _pushed(request: Request, git: Git, remote: Callable[[], Remote], proposal: Proposal) -> str:
    branch = f"autoresearch/{request.order.name}-{request.address.number}-{request.remark.id}"
    try:
        push_branch(git, remote(), proposal, branch)
    except UnavailableError as error:
        return redact(f"Nothing was pushed. {error}")
    return f"Pushed to the new branch `{branch}`."


def answer(api: Api, request: Request, runtime: Runtime, writer: Api | None = None) -> str:
    """`writer` has the token for `--push`, if that is another."""
    order, arguments = request.order, request.order.arguments
    assert arguments
    repository, state = api.get(request.address.root), ReviewState()
    url = repository["clone_url"]
    runtime = replace(runtime, issues=lambda: open_issues(api, request.address.root))
    with cached_clone(runtime.cache, url) as git:
        if request.remark.on_pull:
            pull = read_pull(api, request.address)
            if order.push and pull.from_fork:
                # On a branch here, the fork's code would get this repository's secrets.
                raise UsageError(
                    "A fork's commits are never pushed to this repository.", "Leave out `--push`."
                )
            subject = fetch_subject(git, pull, api.token, runtime, Options())
            if pull.from_fork and (order.name != "reason" or arguments.chain):
                require_same_head(api, request.directive, pull)
            state = recall(read_conversation(api, pull.address))
        else:
            subject = fetch_branch(git, Remote(url, api.token), repository["default_branch"], runtime)
        chain = Chain([_first_step(request, arguments, subject, state, runtime)], runtime, thread_of(request))
        chain.follow(arguments.chain)
        patch, notes = "", list(chain.notes)
        if proposal := chain.proposal:
            patch = patch_between(git, proposal.base, proposal.tip).decode(errors="replace")
            if order.push and not runtime.interrupt.is_set():
                notes.append(_pushed(request, git, lambda: Remote(url, (writer or api).token), proposal))
    return chain_reply(chain, patch, notes, repository["html_url"])
