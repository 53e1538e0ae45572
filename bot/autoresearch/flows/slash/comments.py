"""Answers a comment: acknowledges it at once, then keeps one reply up to date."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from autoresearch.core.errors import UsageError
from autoresearch.core.jobs import Remark
from autoresearch.core.redaction import redact
from autoresearch.flows.runtime import Runtime
from autoresearch.flows.slash.amendments import Directive
from autoresearch.flows.slash.orders import Order, read_order
from autoresearch.flows.watch import Watch, canceller
from autoresearch.github.api import Api
from autoresearch.github.discussion import Discussion, read_discussion
from autoresearch.github.pulls import Pull, PullAddress, read_pull
from autoresearch.github.replies import Progress, Reply, may_write, progress_in, react
from autoresearch.reports import replies


@dataclass(frozen=True)
class Request:
    """An order that has been acknowledged, and is still to be carried out."""

    address: PullAddress
    remark: Remark
    order: Order
    discussion: Discussion
    reply: Reply
    progress: Progress

    @property
    def directive(self) -> Directive:
        return Directive(self.order, self.remark, self.progress.head)

    def finish(self, api: Api, text: str) -> None:
        self.reply.write(api, self.progress.but(done=True), text)

    def fail(self, api: Api, why: str) -> None:
        self.finish(api, replies.failure(self.order.name, redact(why)))


def _is_command(remark: Remark) -> bool:
    try:
        return read_order(remark) is not None
    except UsageError:
        return True


def _refuse_stranger(
    api: Api, address: PullAddress, remark: Remark, discussion: Discussion, reply: Reply
) -> None:
    react(api, address, remark, "confused")
    refusal = Progress(author=remark.author, done=True)
    # Once is enough, or anyone could make us flood the thread.
    if refusal not in progress_in(discussion.replies):
        reply.write(api, refusal, replies.NO_ACCESS)


def _cancelled(discussion: Discussion) -> str:
    running = [progress.command for progress in progress_in(discussion.replies) if not progress.done]
    return replies.cancelling(running, discussion.head)


def acknowledge(api: Api, address: PullAddress, remark: Remark) -> Request | None:
    """None if nothing is left to do. Safe to repeat: each stage of a command starts here."""
    if not _is_command(remark):
        return None
    allowed = may_write(api, address, remark.author)
    discussion = read_discussion(api, address)
    reply = Reply(address, remark, discussion.replies)
    if reply.progress and reply.progress.done:
        return None
    if not allowed:
        _refuse_stranger(api, address, remark, discussion, reply)
        return None
    if not reply.progress:
        react(api, address, remark, "eyes")
    try:
        order = read_order(remark)
    except UsageError as error:
        reply.write(api, Progress(author=remark.author, done=True), replies.mistake(redact(str(error))))
        return None
    assert order
    turn = (remark.written_at.timestamp() if remark.written_at else 0.0, remark.id)
    progress = reply.progress or Progress(
        author=remark.author, command=order.name, head=discussion.head, turn=turn
    )
    request = Request(address, remark, order, discussion, reply, progress)
    if order.name in ("help", "cancel"):
        request.finish(api, replies.manual() if order.name == "help" else _cancelled(discussion))
        return None
    if not reply.progress:
        reply.write(api, progress, replies.working(order.name))
    return request


def open_pull(api: Api, request: Request) -> Pull:
    pull = read_pull(api, request.address)
    if not pull.is_open:
        raise UsageError("This pull request is closed.", "Reopen it first.")
    return pull


def carry_out(api: Api, request: Request, runtime: Runtime, work: Callable[[Runtime], str]) -> None:
    """`work` returns the reply's text. If a service fails, the caller tries again or calls `fail`."""
    if by := canceller(request.discussion.replies, request.progress.turn):
        request.finish(api, replies.cancelled(by))
        return
    steps: list[str] = []

    def progress(step: str) -> None:
        runtime.progress(step)
        steps.append(step)

    def show(own: Api) -> None:
        if steps:
            text = replies.working(request.order.name, redact(steps[-1]))
            steps.clear()
            request.reply.write(own, request.progress, text)

    try:
        with Watch(api, request.address, runtime, after=request.progress.turn, tick=show) as watch:
            text = work(replace(runtime, progress=progress))
    except UsageError as error:
        text = replies.mistake(redact(str(error)))
    request.finish(api, f"{replies.cancelled(watch.cancelled_by)}\n\n{text}" if watch.cancelled_by else text)
