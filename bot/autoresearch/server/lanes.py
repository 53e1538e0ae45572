"""The queues, on DBOS. All that it stores of a job is a ticket."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import astuple

from dbos import DBOS, DBOSClient, EnqueueOptions, WorkflowSerializationFormat

from autoresearch.server.database import Database, Transaction
from autoresearch.server.job_store import Ticket
from autoresearch.server.jobs import Lane

_APPLICATION = "autoresearch"
# By default this is a hash of the workflow's source, and an edit would strand every waiting job.
_VERSION = "1"
_WORKFLOW = "job"
_POLL_SECONDS = 0.2
_BATCH = 500


class Lanes:
    """DBOS allows one of these to be open in a process."""

    def __init__(self, database: Database) -> None:
        self.worker = uuid.uuid4().hex
        """New at every start, since processes that share an id take each other's live work."""
        self._database = database
        self._client = DBOSClient(
            system_database_engine=database.engine, application_name=_APPLICATION, lazy=True
        )

    def open(self, serve: Callable[[Ticket], None], slots: int) -> None:
        @DBOS.step(name="serve")
        def step(job_id: str, number: int, installation: int) -> None:
            serve(Ticket(job_id, number, installation))

        # The job store counts takeovers itself, so that it can say why it gave up.
        @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)
        def workflow(job_id: str, number: int, installation: int) -> None:
            step(job_id, number, installation)

        DBOS(
            config={
                "name": _APPLICATION,
                "application_version": _VERSION,
                "executor_id": self.worker,
                "system_database_url": self._database.url.render_as_string(hide_password=False),
                "sys_db_pool_size": 6,
                "use_listen_notify": False,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        for lane in Lane:
            # DBOS serves partitions in random order. The spare slot lets another installation start at once.
            DBOS.register_queue(
                lane.value,
                worker_concurrency=slots,
                partition_worker_concurrency=slots - 1,
                polling_interval_sec=_POLL_SECONDS,
            )

    def close(self, seconds: int) -> None:
        """Starts no more jobs, and waits for those that are running."""
        DBOS.destroy(workflow_completion_timeout_sec=seconds)

    def enqueue(self, transaction: Transaction, ticket: Ticket, lane: Lane, delay: float) -> None:
        options: EnqueueOptions = {
            "workflow_name": _WORKFLOW,
            "workflow_id": "/".join(map(str, astuple(ticket))),
            "queue_name": lane.value,
            "queue_partition_key": str(ticket.installation),
            "app_version": _VERSION,
            "serialization_type": WorkflowSerializationFormat.PORTABLE,
        }
        if delay > 0:
            options["delay_seconds"] = delay
        self._client.enqueue_in_transaction(transaction.connection, options, *astuple(ticket))

    def busy_workers(self) -> set[str]:
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {workflow.executor_id for workflow in running if workflow.executor_id}

    def take_over(self, workers: set[str]) -> int:
        return len(DBOS.recover_workflows(sorted(workers)))

    def sweep(self) -> Iterator[Ticket]:
        """Deletes used tickets, first yielding each whose job may have been left without a next step."""
        statuses = ["SUCCESS", "ERROR", "CANCELLED"]
        while used := DBOS.list_workflows(status=statuses, limit=_BATCH, load_input=False, load_output=False):
            for workflow in used:
                if workflow.status != "SUCCESS":
                    job_id, number, installation = workflow.workflow_id.split("/")
                    yield Ticket(job_id, int(number), int(installation))
            DBOS.delete_workflows([workflow.workflow_id for workflow in used])
