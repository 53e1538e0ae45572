"""`autoresearch report`: gathers outcomes from a backtest, from pull requests or from the App."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from autoresearch.cli.origin import origin_of
from autoresearch.domain.outcomes import ChangeOutcome, TrackRecord
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.outcomes import OutcomeReader
from autoresearch.repo.user_repository import NoRepositoryError, UserRepository
from autoresearch.reports.track_record.document import FILE_NAME
from autoresearch.state.track_record import TrackRecordFile
from autoresearch.text.plaintext import count, list_names

_ACTION = "github-actions[bot]"
_REPOSITORY = re.compile(r"[\w-][\w.-]*/(?!\.+$)[\w.-]+", re.ASCII)
_UNREADABLE = "damaged, edited or from a newer release"


def _day(text: str, flag: str) -> date:
    with suppress(ValueError):
        if days := re.fullmatch(r"(\d{1,4}) ?d(?:ays?)?", text.strip().lower()):
            return datetime.now(UTC).date() - timedelta(days=int(days[1]))
        return date.fromisoformat(text.strip())
    raise UsageError(
        f"`{text}` is not a day.", f"Give {flag} a date such as 2026-01-31, or an age such as 30d."
    )


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @classmethod
    def parse(cls, since: str | None, until: str | None) -> Self:
        period = cls(_day(since or "30d", "--since"), _day(until or "0d", "--until"))
        if period.first > period.last:
            raise UsageError(f"The period from {period} ends before it starts.", "Give an earlier --since.")
        return period

    @property
    def moments(self) -> tuple[datetime, datetime]:
        return datetime.combine(self.first, time.min, UTC), datetime.combine(self.last, time.max, UTC)

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


def home_folder() -> Path:
    """Where run folders go: the root of the repository, if this is in one."""
    try:
        return UserRepository.containing(Path.cwd()).folder
    except NoRepositoryError:
        return Path.cwd()


def _repository(given: str | None, endpoint: Endpoint) -> str:
    """An `origin` on another host could share its name with a stranger's repository on this one."""
    if given is not None:
        name = given.strip().removeprefix(f"{endpoint.web_url}/").rstrip("/").removesuffix(".git")
        if not _REPOSITORY.fullmatch(name):
            raise UsageError(f"`{given}` is not a repository's name.", "Give --repo as OWNER/REPO.")
        return name
    host = urlsplit(endpoint.web_url).hostname
    with suppress(NoRepositoryError):
        origin = origin_of(UserRepository.containing(Path.cwd()))
        if origin and origin.is_on(endpoint.web_url):
            return origin.repository
    raise UsageError(f"There is no remote `origin` on {host} here.", "Give --repo OWNER/REPO.")


def _left_out(reader: OutcomeReader) -> Iterator[str]:
    kinds = {
        f"whose record is {_UNREADABLE}": reader.unreadable,
        "with no review": reader.unreviewed,
        "in draft": reader.drafts,
        "whose last commit has no verdict yet": reader.under_way,
    }
    for kind, numbers in kinds.items():
        if numbers:
            named = list_names([f"#{number}" for number in numbers], 5)
            yield f"Not counted: {count(len(numbers), 'pull request')} {kind} ({named})."
    if not reader.knows_maintainers:
        yield "This token may not ask who is a maintainer, so votes and resolved threads do not count."
    for account, number in reader.strangers.most_common(3):
        yield (
            f"{account} wrote a summary on {count(number, 'pull request')}, and is not a trusted account, "
            f"so those are not counted. If that is your App, add `--account '{account}'`."
        )


def _from_app(repository: str, period: Period) -> tuple[list[ChangeOutcome], int]:
    if not all(map(find_spec, ("sqlalchemy", "pydantic_settings"))):
        raise UsageError("The App's libraries are not installed.", "Run this where the App runs.")
    from autoresearch.server.database import Database
    from autoresearch.server.outcomes import stored_outcomes
    from autoresearch.server.settings import read_settings

    database = Database(read_settings())
    try:
        return stored_outcomes(database, repository, *period.moments)
    finally:
        database.engine.dispose()


def pull_requests(given: str | None, period: Period, accounts: Sequence[str], app: bool) -> TrackRecord:
    endpoint = Endpoint.from_environment(os.environ)
    repository = _repository(given, endpoint)
    if app:
        outcomes, unread = _from_app(repository, period)
        notes = [f"Not counted: {count(unread, 'record')} that is {_UNREADABLE}."] if unread else []
    elif endpoint.token:
        reader = OutcomeReader(Api(endpoint), repository, [_ACTION, *map(str.strip, accounts)])
        outcomes = reader.between(*period.moments)
        unread, notes = len(reader.unreadable), list(_left_out(reader))
    else:
        raise UsageError("Reading pull requests needs a GitHub token.", "Set GITHUB_TOKEN.")
    return TrackRecord(
        source="pull requests",
        repository=repository,
        url=f"{endpoint.web_url}/{repository}",
        period=f"pull requests from {period}",
        unread=unread,
        notes=tuple(notes),
        changes=tuple(outcomes),
    )


def earlier_run(path: Path) -> TrackRecord:
    """`path` is a run folder, or the JSON in it."""
    return TrackRecordFile.load(path / FILE_NAME if path.is_dir() else path)
