"""What an installation may spend in a day. Forks have their own purse, so strangers cannot block merges."""

import logging
from datetime import UTC, datetime
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from autoresearch.model.errors import Cause, ModelError
from autoresearch.server.database import Database, describe_error, retry_database
from autoresearch.server.settings import ServerSettings

log = logging.getLogger(__name__)


def today() -> str:
    return datetime.now(UTC).date().isoformat()


class DailyBudget:
    def __init__(self, database: Database, settings: ServerSettings, installation: int) -> None:
        self._database = database
        self._settings = settings
        # Fixed for the job, so that a refund after midnight goes to the day that was charged.
        self._row_key = {"installation": installation, "day": today()}

    def charge(self, dollars: float, for_fork: bool) -> None:
        cap = self._settings.daily_fork_cap if for_fork else self._settings.daily_cap
        draw = partial(
            self._database.write,
            "INSERT INTO spending VALUES (:installation, :day, :purse, :dollars)"
            " ON CONFLICT (installation, day, purse) DO UPDATE SET dollars = spending.dollars + :dollars"
            " WHERE :dollars <= 0 OR spending.dollars + :dollars <= :cap RETURNING dollars",
            purse="forks" if for_fork else "own",
            dollars=float(dollars),
            cap=float(cap),
            **self._row_key,
        )
        try:
            granted = dollars <= cap and retry_database(draw, self._database.patience)
        except SQLAlchemyError as error:
            log.warning("Spending could not be recorded: %s.", describe_error(error))
            if dollars <= 0:
                return
            problem = "The App could not reach its record of spending."
            raise ModelError(Cause.OUTAGE, problem, "Run it again.") from None
        if not granted:
            on, name = (" on forks", "DAILY_FORK_CAP") if for_fork else ("", "DAILY_CAP")
            raise ModelError(
                Cause.BUDGET,
                f"Too little is left of the ${cap:.2f} that this installation may spend{on} in a day.",
                f"Run it again after midnight UTC, or ask the App's operator to raise AUTORESEARCH_{name}.",
            )
