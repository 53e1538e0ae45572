"""Versions, answers, spending and expiry, on both databases."""

import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from autoresearch.errors import UsageError
from autoresearch.model.errors import ModelError
from autoresearch.server import allowance, maintenance
from autoresearch.server import database as storage
from autoresearch.server.allowance import DailyBudget
from autoresearch.server.answers import DatabaseAnswerCache
from autoresearch.server.caches import Caches
from autoresearch.server.endings import AttemptEnd, AttemptResult
from autoresearch.server.job_store import JobStore, Ticket
from autoresearch.server.jobs import AccessRemoval, Job, Task
from autoresearch.server.settings import ServerSettings

VERSION_1 = (Path(__file__).parent / "stored/version-1.sql").read_text(encoding="utf-8")


@pytest.fixture
def old(empty_database):
    with empty_database.engine.begin() as connection:
        for statement in VERSION_1.split(";")[:-1]:
            connection.exec_driver_sql(statement)
    return empty_database


def store_of(database):
    return JobStore(database, lambda *_: None, 0)


def with_job(database, repository_id):
    job = Job(task=Task.REVIEW, delivery="d", installation=1, repository="o/r", repository_id=repository_id)
    store_of(database).accept(f"d{repository_id}", job)
    return DatabaseAnswerCache(database, f"1-{repository_id}")


def test_version_1_opens_whole(old, monkeypatch):
    old.migrate()

    store, written = store_of(old), json.loads(re.search(r"'(\{.*\})'", VERSION_1)[1])
    read = store.start(Ticket("j1", 2, 5)).job.model_dump(mode="json")
    assert written.pop("remark").items() <= read["remark"].items() and written.items() <= read.items()
    assert store.knows("d1")
    assert DatabaseAnswerCache(old, "5-6").get("key") == "an answer"
    monkeypatch.setattr(allowance, "today", lambda: "2026-09-21")
    with pytest.raises(ModelError):
        DailyBudget(old, ServerSettings(daily_cap=100), 5).charge(1, False)


def test_a_migration_runs_once_and_whole_and_an_older_release_then_refuses(old, tmp_path, monkeypatch):
    folder = Path(shutil.copytree(storage.MIGRATIONS, tmp_path / "migrations"))
    later = folder / f"{len(list(folder.iterdir())) + 1}.sql"
    with monkeypatch.context() as patch:
        patch.setattr(storage, "MIGRATIONS", folder)
        later.write_text("ALTER TABLE jobs ADD note TEXT; SELECT nothing_there FROM jobs;")
        with pytest.raises(Exception, match="could not be opened"):
            old.migrate()
        later.write_text("-- One; not two.\nALTER TABLE jobs ADD note TEXT DEFAULT 'a; b';\n")
        old.migrate()
        old.migrate()

    assert old.read("SELECT id, note FROM jobs") == [("j1", "a; b")]
    with pytest.raises(UsageError, match=f"stored data is version {later.stem}"):
        old.migrate()


def test_answers_are_kept_apart_and_go_with_their_repository(database):
    ours, theirs = with_job(database, 1), with_job(database, 2)
    ours.put("key", "first")
    ours.put("key", "second")
    assert (ours.get("key"), theirs.get("key")) == ("second", None)
    theirs.put("key", "theirs")
    ours.drop("key")
    assert (ours.get("key"), theirs.get("key")) == (None, "theirs")

    store_of(database).accept("gone", AccessRemoval(installation=1))
    theirs.put("late", "from a job that was still running")
    assert database.read("SELECT * FROM answers") == []


def test_the_daily_caps_hold_under_a_race_and_are_apart(database, monkeypatch):
    settings = ServerSettings(daily_cap=5, daily_fork_cap=2)

    def granted(dollars, fork=False, installation=1):
        try:
            DailyBudget(database, settings, installation).charge(dollars, fork)
        except ModelError as error:
            assert ("DAILY_FORK_CAP" if fork else "DAILY_CAP") in error.remedy
            return False
        return True

    assert not granted(3, fork=True)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: granted(1, fork=True), range(8))) == 2
    assert [granted(dollars) for dollars in (5, 1, -1, 1)] == [True, False, True, True]
    assert granted(5, installation=2)
    monkeypatch.setattr(allowance, "today", lambda: "2999-01-01")
    assert granted(5)


def test_what_is_old_expires_unless_it_is_in_use(database, tmp_path, monkeypatch):
    store, caches = store_of(database), Caches(tmp_path)
    for repository_id in (1, 2, 3):
        with_job(database, repository_id).put("key", "answer")
        with caches.using(f"1-{repository_id}") as folder:
            (folder / "clone").touch()
    for row in database.read("SELECT id FROM jobs WHERE tenant != '1-3'"):
        store.finish(Ticket(row.id, 0, 1), None, AttemptResult(AttemptEnd.DONE))

    def tidy(days):
        monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 + days * 86_400)
        maintenance.expire(database, keep_days=14)
        maintenance.remove_clones(database, caches)
        return caches.tenants(), [
            len(database.read(f"SELECT * FROM {t}")) for t in ("jobs", "answers", "deliveries")
        ]

    assert tidy(13) == ({"1-1", "1-2", "1-3"}, [3, 3, 3])
    with caches.using("1-2"):
        assert tidy(15) == ({"1-2", "1-3"}, [1, 0, 0])
