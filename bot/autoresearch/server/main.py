"""Starts the App, and stops it without losing work."""

import logging
import math
import os
import secrets
import signal
import threading
import time
from functools import partial

from prometheus_client import REGISTRY
from sqlalchemy.exc import SQLAlchemyError

from autoresearch.errors import UsageError
from autoresearch.github.endpoint import Endpoint
from autoresearch.model.access import Access
from autoresearch.repo.git_version import git_version
from autoresearch.server import isolation, maintenance
from autoresearch.server.caches import Caches
from autoresearch.server.config import WorkerConfig
from autoresearch.server.credentials import load_credentials
from autoresearch.server.database import Database
from autoresearch.server.intake import Intake
from autoresearch.server.job_store import JobStore
from autoresearch.server.lanes import Lanes
from autoresearch.server.lease import Lease
from autoresearch.server.listener import Listener
from autoresearch.server.logs import start_logging
from autoresearch.server.metrics import DatabaseCollector
from autoresearch.server.probe import DatabaseProbe
from autoresearch.server.settings import PREFIX, ServerSettings, read_settings
from autoresearch.server.setup import setup_app
from autoresearch.server.web import web_app
from autoresearch.server.worker import Worker
from autoresearch.state.credentials import Credentials

log = logging.getLogger(__name__)

_SECRETS = (PREFIX, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GITHUB_TOKEN")
_RECOVERY_SECONDS = 600
_EXPIRY_SECONDS = 3600
_LETTING_GO_SECONDS = 8
_POLL_SECONDS = 0.1


class _Stop:
    """Set by SIGTERM and SIGINT. A handler must take no lock, so this is not an Event."""

    def __init__(self) -> None:
        self.asked = False
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(self, "asked", True))

    def wait(self, unless: threading.Event | None = None) -> None:
        while not self.asked and not (unless and unless.is_set()):
            time.sleep(_POLL_SECONDS)


def _create_app(
    settings: ServerSettings, endpoint: Endpoint, public_url: str, listener: Listener, stop: _Stop
) -> Credentials | None:
    token, done = secrets.token_urlsafe(24), threading.Event()
    listener.serve(setup_app(settings.data_dir, endpoint, public_url, token, done.set))
    log.info("Waiting for the App to be created.", extra={"port": listener.port})
    # Not through the log, which would mask the token.
    print(f"To create the App, open {public_url.rstrip('/')}/setup?token={token}", flush=True)
    stop.wait(unless=done)
    return load_credentials(os.environ, settings.data_dir)


def _health_problem(writing: DatabaseProbe[None], intake: Intake, lease: Lease, stop: _Stop) -> str:
    try:
        writing.ask()
    except SQLAlchemyError:
        return "the database cannot be reached, or cannot be written to"
    except TimeoutError:
        return "the database is locked, or does not answer"
    if intake.stalled:
        return "the database does not take deliveries"
    return "draining" if stop.asked else "" if lease.held else "the worker's lease has expired"


def _drain(lanes: Lanes, worker: Worker, seconds: float) -> None:
    log.info("Draining: running jobs have %g s to finish.", seconds)
    limit = math.ceil(seconds) + _LETTING_GO_SECONDS
    closing = threading.Thread(target=lanes.close, args=(limit,), daemon=True)
    closing.start()
    closing.join(seconds)
    worker.let_go.set()
    closing.join(_LETTING_GO_SECONDS - 1)
    log.info("Stopped.")
    if closing.is_alive():
        # DBOS waits for a lost database without end, in threads that the interpreter would wait for.
        os._exit(0)


def serve(host: str, port: int, public_url: str | None) -> None:
    settings, endpoint = read_settings(), Endpoint.from_environment(os.environ)
    credentials = load_credentials(os.environ, settings.data_dir)
    if not credentials and not public_url:
        raise UsageError(
            "There is no webhook secret, so deliveries could not be checked.",
            "Create the App with --setup PUBLIC_URL, or set AUTORESEARCH_APP_ID, AUTORESEARCH_PRIVATE_KEY "
            "and AUTORESEARCH_WEBHOOK_SECRET.",
        )
    git_version()
    start_logging()
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(settings)
    lanes = Lanes(database)
    lease = Lease(database, lanes.worker, settings.lease_seconds)
    database.migrate()
    listener, stop = Listener(host, port), _Stop()
    if not credentials and public_url:
        credentials = _create_app(settings, endpoint, public_url, listener, stop)
    if not credentials:
        return

    config = WorkerConfig(
        settings, credentials.app_id, credentials.private_key, endpoint, Access.from_environment(os.environ)
    )
    # git and the scanners inherit the environment.
    for name in [name for name in os.environ if name.startswith(_SECRETS)]:
        del os.environ[name]
    isolation.preload("autoresearch.server.preload")
    store = JobStore(database, lanes.enqueue, settings.retry_seconds)
    worker, never, draining = Worker(config, store, lease), threading.Event(), threading.Event()
    often = settings.lease_seconds / 6
    lease.renew()
    maintenance.repeat(lease.renew, often, never)
    lanes.open(worker.serve, settings.slots)
    REGISTRY.register(DatabaseCollector(database))
    intake = Intake(store)
    health = partial(_health_problem, DatabaseProbe(database.try_writing), intake, lease, stop)
    listener.serve(web_app(credentials.webhook_secret, intake, health))
    log.info("Ready.", extra={"port": listener.port})
    for task, seconds in (
        (partial(maintenance.requeue_orphans, lanes, lease, store), often),
        (partial(maintenance.remove_clones, database, Caches(settings.data_dir)), often),
        (partial(maintenance.recover_deliveries, config.app(), database, store), _RECOVERY_SECONDS),
        (partial(Caches(settings.data_dir).prune, settings.keep_days), _EXPIRY_SECONDS),
        (partial(maintenance.expire, database, settings.keep_days), _EXPIRY_SECONDS),
    ):
        maintenance.repeat(task, seconds, draining)
    stop.wait()
    draining.set()
    _drain(lanes, worker, settings.drain_seconds)
