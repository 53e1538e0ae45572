"""Carries out the orders that only answer, and leave the pull request's review as it is."""

from dataclasses import replace

from autoresearch.core.arguments import Arguments
from autoresearch.core.errors import UsageError
from autoresearch.core.plaintext import clipped
from autoresearch.core.redaction import mask_secrets
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.comments import Request
from autoresearch.flows.errands import run_errand
from autoresearch.flows.fetching import cached_clone, fetch_branch, fetch_subject
from autoresearch.flows.orders import ERRANDS
from autoresearch.flows.review import run_gates
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.subjects import scoped_subject
from autoresearch.github.api import Api
from autoresearch.github.markers import Kind, Marker
from autoresearch.github.pulls import read_pull
from autoresearch.github.replies import REPLY_BYTES
from autoresearch.repo.history import Remote
from autoresearch.reports import replies
from autoresearch.reports.markdown import summary

_LONGEST_COMMENT, _LONGEST_THREAD = 8_000, 60_000
_TEXT_BYTES = REPLY_BYTES - 1000


def _thread(request: Request) -> str:
    """Only what was there before our reply, so that a resumed run asks the same questions."""
    discussion = request.discussion
    opening = f"Title: {discussion.title}\n\n{clipped(discussion.body, 2 * _LONGEST_COMMENT)}"
    kept: list[str] = []
    room = _LONGEST_THREAD
    for said in reversed(discussion.comments):
        marker = Marker.of(said.body)
        if (
            said.id >= request.reply.id
            or said.id == request.remark.id
            or (marker and marker.kind is not Kind.REPLY)
        ):
            continue
        body = said.body.removeprefix(str(marker)) if marker else said.body
        text = f"{said.author} wrote:\n{clipped(body, _LONGEST_COMMENT)}"
        room -= len(text)
        if room < 0:
            kept.append("(Earlier comments are left out.)")
            break
        kept.append(text)
    return mask_secrets("\n\n".join([opening, *reversed(kept)]))


def _errand(request: Request, arguments: Arguments, subject: Subject, runtime: Runtime) -> str:
    if not arguments.values.get(arguments.free_text):
        task = f"{request.discussion.title}\n\n{request.discussion.body}".strip()
        arguments = replace(arguments, values={**arguments.values, arguments.free_text: task})
    errand = run_errand(arguments, subject, runtime, thread=_thread(request))
    return f"{errand.product.reply(_TEXT_BYTES).rstrip()}\n\n{replies.footer(errand.usage, errand.model)}"


def answer(api: Api, request: Request, runtime: Runtime) -> str:
    order, arguments = request.order, request.order.arguments
    if arguments is None:
        raise UsageError(f"`{order.name}` is not a question.", "Comment on a pull request.")
    options = Options(gates=(order.name,), command=order.name, adjust=arguments.applied_to)
    repository = api.get(request.address.root)
    with cached_clone(runtime.cache, repository["clone_url"]) as git:
        if request.remark.on_pull:
            subject = fetch_subject(git, read_pull(api, request.address), api.token, runtime, options)
        else:
            remote = Remote(repository["clone_url"], api.token)
            subject = fetch_branch(git, remote, repository["default_branch"], runtime, options)
        if order.name in ERRANDS:
            return _errand(request, arguments, subject, runtime)
        subject = scoped_subject(
            arguments.scope, subject.change.head, subject.head, subject.rules, runtime, options
        )
        review = run_gates(subject, ReviewState(), runtime, options, Standing()).review
    return summary(review, limit=_TEXT_BYTES, repository_url=repository["html_url"], on_pull=False)
