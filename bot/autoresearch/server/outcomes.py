"""The App's record of what each pull request came to, from which `autoresearch report --app` reads."""

import logging
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from autoresearch.domain.outcomes import ChangeOutcome
from autoresearch.errors import ExplainedError, UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.github.outcomes import OutcomeReader
from autoresearch.server.database import Database, describe_error
from autoresearch.server.jobs import Job, Task
from autoresearch.state.outcome import StoredOutcome
from autoresearch.state.record import NewerRecordError
from autoresearch.text.plaintext import list_names

log = logging.getLogger(__name__)

# A job that outlives the App's access must leave nothing behind.
_STORE = (
    "INSERT INTO outcomes SELECT :id, :number, tenant, installation, :repository, :moment, :outcome"
    " FROM repositories WHERE tenant = :tenant"
    " ON CONFLICT (repository_id, number) DO UPDATE SET tenant = excluded.tenant,"
    " installation = excluded.installation, repository = excluded.repository,"
    " moment = excluded.moment, outcome = excluded.outcome"
)


def record_outcome(database: Database, api: Api, job: Job) -> None:
    """After a job that may have changed it. If this fails, the job stands."""
    if job.task not in (Task.REVIEW, Task.GATE_COMMAND):
        return
    try:
        if outcome := OutcomeReader(api, job.repository).one(job.number):
            database.write(
                _STORE,
                id=job.repository_id,
                number=job.number,
                tenant=job.tenant,
                repository=job.repository.lower(),
                moment=outcome.date.timestamp(),
                outcome=StoredOutcome(outcome=outcome).model_dump_json(),
            )
    except ExplainedError as error:
        log.warning("The outcome was not recorded for reports. %s", error.problem)
    except SQLAlchemyError as error:
        log.warning("The outcome was not recorded for reports: %s.", describe_error(error))


def _stored(database: Database, repository: str, start: datetime, end: datetime) -> list[str]:
    """Rows from before a renaming count too."""
    remedy = "Set AUTORESEARCH_DATA_DIR or AUTORESEARCH_DATABASE_URL as the App has it."
    if not (database.shared or Path(str(database.url.database)).exists()):
        raise UsageError(f"The App has no database at {database.url.database}.", remedy)
    if not sa.inspect(database.engine).has_table("outcomes"):
        raise UsageError(
            "This release of the App has not run on that database.", f"{remedy} Or start the App."
        )
    known = [row.repository for row in database.read("SELECT DISTINCT repository FROM outcomes ORDER BY 1")]
    if repository.lower() not in known:
        choices = f"Give --repo with one of: {list_names(known, 20)}." if known else "Leave out --app."
        raise UsageError(f"The App has recorded no pull request of {repository}.", choices)
    sql = (
        "SELECT outcome FROM outcomes WHERE moment >= :start AND moment < :end AND repository_id IN"
        " (SELECT repository_id FROM outcomes WHERE repository = :repository)"
        " ORDER BY moment DESC, number DESC"
    )
    rows = database.read(sql, start=start.timestamp(), end=end.timestamp(), repository=repository.lower())
    return [row.outcome for row in rows]


def stored_outcomes(
    database: Database, repository: str, start: datetime, end: datetime
) -> tuple[list[ChangeOutcome], int]:
    """The latest first, and how many more could not be read. It writes nothing."""
    try:
        texts = _stored(database, repository, start, end)
    except SQLAlchemyError as error:
        problem = f"The App's database could not be read: {describe_error(error)}."
        raise UnavailableError(problem, "Fix that, and run the command again.") from None
    outcomes = []
    for text in texts:
        with suppress(NewerRecordError, ValueError):
            outcomes.append(StoredOutcome.model_validate_json(text).outcome)
    return outcomes, len(texts) - len(outcomes)
