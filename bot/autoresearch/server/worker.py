"""Takes a job from its ticket to its fate."""

import logging
import threading
import time
from functools import partial

from autoresearch.server.backlog import Backlog, Claim, Ticket
from autoresearch.server.endings import End, Ending, State
from autoresearch.server.isolation import DiedError, isolated
from autoresearch.server.kit import Kit
from autoresearch.server.lease import Lease
from autoresearch.server.logs import about
from autoresearch.server.metrics import ATTEMPTS, DURATION, FAILURES

log = logging.getLogger(__name__)

# When its time is up a job is interrupted, and has this long to post what it has.
_GRACE_SHARE = 0.1
_LEAST_GRACE_SECONDS = 10


class Worker:
    def __init__(self, kit: Kit, backlog: Backlog, lease: Lease) -> None:
        self._kit = kit
        self._backlog = backlog
        self._lease = lease
        self.let_go = threading.Event()
        """Stops every job where it is, posting nothing, and leaves it to be resumed."""

    def serve(self, ticket: Ticket) -> None:
        if not (claim := self._backlog.start(ticket)):
            return
        job, started = claim.job, time.monotonic()
        log.info(f"Giving the job up. {claim.why}" if claim.why else "The job starts.", extra=about(job))
        ending = self._attempt(claim)
        fate = self._backlog.finish(ticket, claim, ending)
        seconds = round(time.monotonic() - started, 3)
        ATTEMPTS.labels(job.task, ending.end).inc()
        DURATION.labels(job.task).observe(seconds)
        if fate is None:
            message = "The job was taken over or dropped."
        elif fate.state is State.WAITING:
            message = f"The job is queued again, in {fate.delay:g} s. {ending.why}"
        elif fate.state is State.FAILED:
            FAILURES.labels(job.task).inc()
            message = f"The job has failed. {fate.why}"
        else:
            message = "The job is done."
        level = logging.WARNING if ending.why or claim.why else logging.INFO
        log.log(level, message.strip(), extra=about(job) | {"outcome": ending.end, "seconds": seconds})

    def _attempt(self, claim: Claim) -> Ending:
        minutes = self._kit.settings.job_minutes
        deadline = time.monotonic() + minutes * 60 + max(minutes * 60 * _GRACE_SHARE, _LEAST_GRACE_SECONDS)

        def wanted() -> bool:
            return self._lease.held and not self.let_go.is_set() and time.monotonic() < deadline

        try:
            work = partial(self._kit.attempt, claim.job, claim.why)
            if wanted() and (ending := isolated(work, wanted)):
                return ending
        except DiedError as error:
            return Ending(End.CRASHED, f"The job's process died ({error}).")
        if time.monotonic() >= deadline:
            return Ending(End.HOPELESS, f"The job ran past its limit of {minutes:g} minutes.")
        return Ending(End.RELEASED)
