"""Runs the job that a ticket names, and records what comes next."""

import logging
import threading
import time
from functools import partial

from autoresearch.server.config import WorkerConfig
from autoresearch.server.database import retry_database
from autoresearch.server.endings import AttemptEnd, AttemptResult, JobState
from autoresearch.server.isolation import DiedError, run_isolated
from autoresearch.server.job_store import JobClaim, JobStore, Ticket
from autoresearch.server.lease import Lease
from autoresearch.server.logs import log_fields
from autoresearch.server.metrics import ATTEMPTS, DURATION, FAILURES

log = logging.getLogger(__name__)

# When its time is up a job is interrupted, and has this long to post what it has.
_GRACE_SHARE = 0.1
_LEAST_GRACE_SECONDS = 10


class Worker:
    def __init__(self, config: WorkerConfig, store: JobStore, lease: Lease) -> None:
        self._config = config
        self._store = store
        self._lease = lease
        self.let_go = threading.Event()
        """Stops every job where it is, posting nothing, and leaves it to be resumed."""

    def serve(self, ticket: Ticket) -> None:
        if not (
            claim := retry_database(
                partial(self._store.start, ticket), self._config.settings.database_patience
            )
        ):
            return
        job, started = claim.job, time.monotonic()
        log.info(f"Giving the job up. {claim.why}" if claim.why else "The job starts.", extra=log_fields(job))
        ending = self._attempt(claim)
        step = retry_database(
            partial(self._store.finish, ticket, claim, ending), self._config.settings.database_patience
        )
        seconds = round(time.monotonic() - started, 3)
        ATTEMPTS.labels(job.task, ending.end).inc()
        DURATION.labels(job.task).observe(seconds)
        if step is None:
            message = "The job was taken over or dropped."
        elif ending.end is AttemptEnd.LIMITED:
            message = f"{ending.why} The installation's jobs wait for {ending.retry_after:.0f} s."
        elif step.state is JobState.WAITING:
            message = f"The job is queued again, in {step.delay:.0f} s. {ending.why}"
        elif step.state is JobState.FAILED:
            FAILURES.labels(job.task).inc()
            message = f"The job has failed. {step.why}"
        else:
            message = "The job is done."
        level = logging.WARNING if ending.why or claim.why else logging.INFO
        log.log(level, message.strip(), extra=log_fields(job) | {"outcome": ending.end, "seconds": seconds})

    def _attempt(self, claim: JobClaim) -> AttemptResult:
        minutes = self._config.settings.job_minutes
        deadline = time.monotonic() + minutes * 60 + max(minutes * 60 * _GRACE_SHARE, _LEAST_GRACE_SECONDS)

        def wanted() -> bool:
            return self._lease.held and not self.let_go.is_set() and time.monotonic() < deadline

        try:
            work = partial(self._config.attempt, claim)
            if wanted() and (ending := run_isolated(work, wanted)):
                return ending
        except DiedError as error:
            return AttemptResult(AttemptEnd.CRASHED, f"The job's process died ({error}).")
        if time.monotonic() >= deadline:
            return AttemptResult(AttemptEnd.HOPELESS, f"The job ran past its limit of {minutes:g} minutes.")
        return AttemptResult(AttemptEnd.RELEASED)
