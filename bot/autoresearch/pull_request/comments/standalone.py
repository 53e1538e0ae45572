"""Carries out the commands that answer. They run beside the pull request's review, and never write it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from autoresearch.commands.arguments import Arguments
from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.chains.conversions import Input, convert
from autoresearch.commands.handoffs import review_handoff
from autoresearch.commands.proposals import push_branch
from autoresearch.commands.result import Proposal
from autoresearch.commands.steps import Step
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.findings import Finding, Label, ranked
from autoresearch.domain.results import Result, Review
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.github.conversation import read_conversation
from autoresearch.github.issues import open_issues
from autoresearch.github.pulls import read_pull
from autoresearch.github.replies import room_for
from autoresearch.github.stored_state import read_review_state
from autoresearch.github.visibility import is_public
from autoresearch.pull_request.comments.chain_reply import chain_reply
from autoresearch.pull_request.comments.command import FOLLOWUPS, MEMORY_COMMANDS
from autoresearch.pull_request.comments.debug_results import collect_results
from autoresearch.pull_request.comments.followup import follow_up
from autoresearch.pull_request.comments.gate_commands import require_same_head
from autoresearch.pull_request.comments.memory_commands import answer_from_memory
from autoresearch.pull_request.comments.pending import Answer, PendingCommand
from autoresearch.pull_request.comments.thread import thread_of
from autoresearch.pull_request.fetching import cached_clone, fetch_branch, fetch_target
from autoresearch.pull_request.load import remaining_budget
from autoresearch.pull_request.rights import Rights
from autoresearch.repo.commits import patch_between
from autoresearch.repo.git import Git
from autoresearch.repo.remote import Remote
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.state.review import ReviewState
from autoresearch.text.redaction import redact

_STATUS_BYTES = 8_000
"""Left free for what recording the results adds to the reply."""


def _pushed(pending: PendingCommand, git: Git, remote: Callable[[], Remote], proposal: Proposal) -> str:
    branch = f"autoresearch/{pending.command.name}-{pending.address.number}-{pending.command.comment.id}"
    try:
        push_branch(git, remote(), proposal, branch)
    except UnavailableError as error:
        return redact(f"Nothing was pushed. {error}")
    return f"Pushed to the new branch `{branch}`."


def _open_findings(state: ReviewState, target: ReviewTarget, command: str) -> Input | None:
    """With no text of their own, debug and fix take up what the pull request's review has found."""
    stored = state.findings if state.judged(target.change) else map(Finding.untested, state.findings)
    own = (f for f in stored if f.is_open and f.introduced and f.fingerprint not in state.accepted)
    threshold = target.settings.fail_on.severity
    findings = tuple(ranked(own, threshold))
    if command == "debug":
        # A chain passes over a finding that is in doubt. Where it could block, a test is what can settle it.
        findings = tuple(f.but(label=Label.PROBABLE) if f.could_block(threshold) else f for f in findings)
    review = Review(
        target.change.base, target.change.head, target.settings, {}, Result.PASS, findings=findings
    )
    return convert(review_handoff("review", review, ()), command, target)


def _first_step(
    pending: PendingCommand, arguments: Arguments, target: ReviewTarget, state: ReviewState, chain: Chain
) -> Step:
    name, given = pending.command.name, None
    if name in MODEL_GATES:
        options = ReviewOptions((name,), command=name, sandbox=True, incremental=not pending.command.full)
        if scope := arguments.scope:
            target, state = chain.audited(target, scope), ReviewState()
        run = run_gates(arguments.apply(target), state, options, chain.models, chain.executors, chain.cache)
        return Step.of_gate(name, "", run, arguments.evals)
    if name != "evals" and not pending.own_text:
        arguments = replace(arguments, values={**arguments.values, arguments.free_text: ""})
        if pending.command.comment.on_pull and name in ("debug", "fix"):
            has_own = arguments.values.keys() & {"check", "hypotheses"}
            given = None if has_own else _open_findings(state, target, name)
            values = given.values if given else {}
        else:
            values = {arguments.free_text: f"{pending.discussion.title}\n\n{pending.discussion.body}".strip()}
        arguments = replace(arguments, values=values | {key: v for key, v in arguments.values.items() if v})
    return chain.step(arguments, target, given.handoff if given else None)


def answer(
    api: Api,
    pending: PendingCommand,
    chain: Chain,
    clones: Path,
    writer: Api | None = None,
    *,
    will_retry: bool = False,
) -> Answer:
    """`chain` is still empty. `writer` has the token for `--push`, if that is another.

    A caller that `will_retry` gets an outage of the model or of git raised, in place of a partial answer.
    """
    command, arguments = pending.command, pending.command.arguments
    if command.name in FOLLOWUPS:
        return follow_up(api, pending, chain.models, clones, chain.cache, will_retry=will_retry)
    if command.name in MEMORY_COMMANDS:
        return Answer(answer_from_memory(api, pending.address, command))
    assert arguments
    repository, state = api.get(pending.address.root), ReviewState()
    url, pull = repository["clone_url"], None
    chain.thread, chain.issues = thread_of(pending), partial(open_issues, api, pending.address.root)
    chain.public = is_public(repository)
    with cached_clone(clones, url, api.token_for) as git:
        if command.comment.on_pull:
            pull = read_pull(api, pending.address)
            if command.push and pull.from_fork:
                # On a branch here, the fork's code would get this repository's secrets.
                raise UsageError(
                    "A fork's commits are never pushed to this repository.", "Leave out `--push`."
                )
            target = fetch_target(git, pull, api.token, chain.cache)
            if pull.from_fork and (command.name != "reason" or arguments.chain):
                require_same_head(api, command, pull)
            conversation = read_conversation(api, pull.address)
            state = read_review_state(conversation)
            chain.models = pending.metered(
                chain.models, remaining_budget(target.settings, state, conversation)
            )
        else:
            target = fetch_branch(git, Remote(url, api.token), repository["default_branch"], chain.cache)
        chain.steps.append(_first_step(pending, arguments, target, state, chain))
        chain.follow(arguments.chain)
        rights = Rights(api, pull, target.settings) if pull else None
        results = collect_results(chain, command, rights, target, state) if rights else None
        if will_retry and (outage := chain.models.outage or git.outage):
            raise outage
        patch, notes = "", list(chain.notes)
        if proposal := chain.proposal:
            patch = patch_between(git, proposal.base, proposal.tip).decode(errors="replace")
            if command.push and not chain.models.interrupt.is_set():
                notes.append(_pushed(pending, git, lambda: Remote(url, (writer or api).token), proposal))
    reserved = room_for(results) + _STATUS_BYTES if results else 0
    return Answer(chain_reply(chain, patch, notes, repository["html_url"], reserved), results)
