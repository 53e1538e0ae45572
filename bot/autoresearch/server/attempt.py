"""One attempt at a job, inside its own process."""

import logging
import os
import threading
from collections.abc import Mapping
from pathlib import Path

from autoresearch.core.errors import ExplainedError, UnavailableError
from autoresearch.core.jobs import Job
from autoresearch.core.masking import mask_secrets
from autoresearch.execution import environment
from autoresearch.flows.hosted.jobs import Host, attend, give_up
from autoresearch.flows.runtime import Runtime
from autoresearch.github.app import GoneError
from autoresearch.server.allowance import Allowance
from autoresearch.server.answers import Answers
from autoresearch.server.caches import Caches
from autoresearch.server.database import Database
from autoresearch.server.endings import End, Ending
from autoresearch.server.kit import Kit
from autoresearch.server.logs import about, start_logging
from autoresearch.server.tenants import tenant_of

log = logging.getLogger(__name__)


def _without_secrets(env: Mapping[str, str]) -> dict[str, str]:
    home = Path.home()
    return {
        **environment.harmless(env, home),
        **environment.routes(env),
        **environment.certificates(env),
        "HOME": str(home),
    }


def _host(kit: Kit, job: Job, cache: Path) -> Host:
    settings, database, interrupt = kit.settings, Database(kit.settings), threading.Event()
    timer = threading.Timer(settings.job_minutes * 60, interrupt.set)
    timer.daemon = True
    timer.start()
    runtime = Runtime(
        kit.access,
        cache,
        progress=log.info,
        interrupt=interrupt,
        env=_without_secrets(os.environ),
        shelf=Answers(database, tenant_of(job)),
        charge=Allowance(database, settings, job.installation).charge,
    )
    api = kit.app().api_for(job.installation, job.repository_id)
    writer = kit.app().api_for(job.installation, job.repository_id, push=True)
    return Host(api, runtime, settings.runs_code(job.repository), settings.patience_minutes * 60, writer)


def attempt(kit: Kit, job: Job, why: str) -> Ending:
    """Gives the job up, if there is a `why`."""
    start_logging(**about(job))
    try:
        with Caches(kit.settings.data_dir).using(tenant_of(job)) as cache:
            host = _host(kit, job, cache)
            if why:
                give_up(job, host, why)
                return Ending(End.DONE)
            return Ending(End.DONE, sequels=tuple(attend(job, host)))
    except GoneError as error:
        return Ending(End.GONE, error.problem)
    except ExplainedError as error:
        end = End.UNAVAILABLE if isinstance(error, UnavailableError) else End.HOPELESS
        return Ending(end, mask_secrets(error.problem))
    except Exception as error:
        log.exception("The job hit a bug.")
        return Ending(End.CRASHED, f"Autoresearch hit a bug ({type(error).__name__}); see the App's log.")
