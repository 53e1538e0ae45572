"""One attempt at a job, inside its own process."""

import logging
import os
import threading
from collections.abc import Mapping
from pathlib import Path

from autoresearch.errors import ExplainedError, UnavailableError
from autoresearch.github.app import GoneError
from autoresearch.github.errors import RateLimitError
from autoresearch.model.factory import ModelFactory
from autoresearch.model.remedies import Host
from autoresearch.progress import progress_to
from autoresearch.repo.remote import RemoteRefusedError
from autoresearch.sandbox import environment
from autoresearch.sandbox.executors import Executors
from autoresearch.server.allowance import DailyBudget
from autoresearch.server.answers import DatabaseAnswerCache
from autoresearch.server.caches import Caches
from autoresearch.server.config import WorkerConfig
from autoresearch.server.database import Database
from autoresearch.server.endings import AttemptEnd, AttemptResult
from autoresearch.server.handlers import JobContext, give_up, run_job
from autoresearch.server.job_store import JobClaim
from autoresearch.server.logs import log_fields, start_logging
from autoresearch.server.outcomes import record_outcome
from autoresearch.state.record import NewerRecordError
from autoresearch.text.masking import mask_secrets

log = logging.getLogger(__name__)
UNLISTED = (
    "This App does not run this repository's code.",
    "Its operator can list it in AUTORESEARCH_RUN_CODE.",
)


def _without_secrets(env: Mapping[str, str]) -> dict[str, str]:
    home = Path.home()
    return {**environment.safe_variables(env, home), "HOME": str(home)}


def _context(config: WorkerConfig, claim: JobClaim, database: Database, cache: Path) -> JobContext:
    job = claim.job
    settings, interrupt = config.settings, threading.Event()
    timer = threading.Timer(settings.job_minutes * 60, interrupt.set)
    timer.daemon = True
    timer.start()
    charge = DailyBudget(database, settings, job.installation).charge
    models = ModelFactory(
        config.access,
        interrupt,
        DatabaseAnswerCache(database, job.tenant),
        charge,
        list_prices=True,
        host=Host.APP,
    )
    no_code = None if settings.runs_code(job.repository) else UNLISTED
    executors = Executors(_without_secrets(os.environ), interrupt, no_code=no_code, whole_env=os.environ)
    api = config.app().api_for(job.installation, job.repository_id)
    writer = config.app().api_for(job.installation, job.repository_id, push=True)
    return JobContext(api, models, executors, cache, settings.patience_minutes * 60, writer, claim.will_retry)


def attempt(config: WorkerConfig, claim: JobClaim) -> AttemptResult:
    job, why = claim.job, claim.why
    start_logging(**log_fields(job))
    try:
        with Caches(config.settings.data_dir).using(job.tenant) as cache, progress_to(log.info):
            database = Database(config.settings)
            context = _context(config, claim, database, cache)
            if why:
                give_up(job, context, why)
            follow_ups = () if why else tuple(run_job(job, context))
            record_outcome(database, context.api, job)
            return AttemptResult(AttemptEnd.DONE, follow_ups=follow_ups)
    except GoneError as error:
        return AttemptResult(AttemptEnd.GONE, error.problem)
    except (NewerRecordError, RemoteRefusedError) as error:
        return AttemptResult(AttemptEnd.HOPELESS, str(error))
    except UnavailableError as error:
        end = AttemptEnd.LIMITED if isinstance(error, RateLimitError) else AttemptEnd.UNAVAILABLE
        return AttemptResult(end, mask_secrets(error.problem), retry_after=error.retry_after)
    except ExplainedError as error:
        return AttemptResult(AttemptEnd.HOPELESS, mask_secrets(error.problem))
    except Exception as error:
        log.exception("The job hit a bug.")
        return AttemptResult(
            AttemptEnd.CRASHED, f"Autoresearch hit a bug ({type(error).__name__}); see the App's log."
        )
