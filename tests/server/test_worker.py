"""A job's process is stopped, with all that it started, when the job is no longer ours to run."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from autoresearch.server import worker
from autoresearch.server.database import Database
from autoresearch.server.job_store import JobStore
from autoresearch.server.jobs import Job, Task
from autoresearch.server.lease import Lease
from autoresearch.server.settings import ServerSettings
from tests.support.server import alive
from tests.support.waiting import eventually


@dataclass
class StuckKit:
    settings: ServerSettings

    @property
    def witness(self):
        return Path(self.settings.data_dir, "pid")

    def attempt(self, claim):
        subprocess.run(
            f"echo $$ > draft; mv draft {self.witness.name}; exec sleep 300",
            shell=True,
            cwd=self.witness.parent,
        )


@pytest.mark.parametrize(
    ("cause", "why"), [("time", "The job ran past its limit of 60 minutes."), ("lease", "")]
)
def test_a_stuck_job_is_stopped(postgres, tmp_path, monkeypatch, cause, why):
    config = StuckKit(ServerSettings(data_dir=tmp_path, database_url=postgres.create_database()))
    database, tickets = Database(config.settings), []
    database.migrate()
    store = JobStore(database, lambda _, ticket, *rest: tickets.append(ticket), 0)
    store.accept("d", Job(task=Task.REVIEW, delivery="d", installation=1, repository="o/r", repository_id=1))
    clock = SimpleNamespace(monotonic=lambda: 10**9 if config.witness.exists() else 0)
    monkeypatch.setattr(f"autoresearch.server.{'worker' if cause == 'time' else 'lease'}.time", clock)
    lease = Lease(database, "me", 3000)
    lease.renew()

    worker.Worker(config, store, lease).serve(tickets.pop())

    pid = int(config.witness.read_text())
    eventually(lambda: not any(alive(process) for process in psutil.process_iter() if process.pid == pid))
    assert store.start(tickets.pop()).why == why
    database.engine.dispose()
