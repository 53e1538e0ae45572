import shlex
import sys

import pytest

from autoresearch.regression.dimensions.data_migration import measure
from autoresearch.regression.dimensions.database_urls import allowed_database
from autoresearch.settings.regression import DataMigration

SETTINGS = DataMigration(
    command=f"{shlex.quote(sys.executable)} -IS migrate.py", database_url="sqlite:///var/app.db"
)
USERS = "create table if not exists users (name); insert into users values ('ann'), ('ann');"


def project(sql):
    # Leaving without closing keeps what was written in the write-ahead log.
    script = f"""import os, sqlite3
os.makedirs("var", exist_ok=True)
database = sqlite3.connect(os.environ["DATABASE_URL"].removeprefix("sqlite:///"))
database.executescript("pragma synchronous = off; pragma journal_mode = wal;" + {sql!r})
os._exit(0)
"""
    return {"migrate.py": script}


def test_migrations_apply_on_top_of_the_bases_database(sides):
    files = project("create index if not exists names on users (name)") | {"var/app.db": "left over"}
    result = measure(SETTINGS, *sides(project(USERS), files))
    assert (result.name, result.ran, result.breaks) == ("data-migration", True, ())


@pytest.mark.parametrize(
    ("sql", "step", "message"),
    [
        (
            "create table orders (id); create unique index one on users (name)",
            "Migrating the base's",
            "UNIQUE",
        ),
        ("alter table users add age", "Applying the migrations again", "duplicate column"),
    ],
)
def test_breaks(sides, sql, step, message):
    (found,) = measure(SETTINGS, *sides(project(USERS), project(sql))).breaks
    assert found.startswith(step) and message in found.splitlines()[-1]


@pytest.mark.parametrize(
    "files", [project("nonsense"), project("create table users (name)"), {"migrate.py": ""}]
)
def test_a_base_that_fails_cannot_be_repeated_or_writes_nothing_is_unavailable(sides, files):
    result = measure(SETTINGS, *sides(files, files))
    assert (result.unavailable, result.ran, result.breaks) == (True, False, ())


def test_the_database_is_not_written_through_a_link(sides, tmp_path):
    base, candidate = sides(project(USERS), project(USERS))
    (outside := tmp_path / "outside").mkdir()
    (candidate.tree / "var").symlink_to(outside)
    assert measure(SETTINGS, base, candidate).unavailable
    assert list(outside.iterdir()) == []


def test_a_refused_url_runs_nothing_and_is_not_repeated(scripted, calls):
    settings = SETTINGS.but(database_url="postgres://ann:hunter2@prod.invalid/app")
    result = measure(settings, scripted("b"), scripted("c"))
    assert result.unavailable and calls == [] and "hunter2" not in result.summary


@pytest.mark.parametrize(
    "url",
    [
        "postgres://localhost/app",
        "postgresql+psycopg://ann:p%40ss@127.0.0.1:5432/app?sslmode=disable",
        "jdbc:mysql://DB:3306/app",
        "postgres://prod.invalid/app_test",
        "postgres:///app_ci",
        "sqlite:///app.db",
        "sqlite:db/app.db?mode=rwc",
        "file:./dev.db",
    ],
)
def test_allowed(url):
    assert allowed_database(url, ("db",))


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost",
        "host=localhost dbname=app_test",
        "postgres:///app",
        "postgres://localhost.evil.invalid/app",
        "postgres://db.invalid/app",
        "postgres://user:localhost@prod.invalid/app",
        "postgres://localhost:5432@prod.invalid/app",
        "postgres://a@prod.invalid@localhost/app",
        "postgres://localhost#@prod.invalid/app",
        "postgres://localhost?user=@prod.invalid/app",
        "postgres://localhost/app?host=prod.invalid",
        "postgres://localhost/app?sslmode=disable&hostaddr=192.0.2.1",
        "postgres://localhost/app?%68ost=prod.invalid",
        "postgres://localhost/app?service=prod",
        "postgres://prod.invalid/app_test?dbname=app",
        "postgres://localhost,prod.invalid/app",
        "postgres://localhost:5432,prod.invalid:5432/app",
        "postgres://prod.invalid/x_test_prod",
        "postgres://prod.invalid/app/x_test",
        "postgres://prod.invalid/app?application_name=x_test",
        "postgres://prod_test",
        "postgres://localhost/app\n",
        "sqlite:////var/app_test",
        "sqlite:///../app.db",
        "sqlite://localhost/app.db",
        "sqlite:///:memory:",
        "sqlite:///file:/var/app.db?uri=true",
        "file:///app_test",
    ],
)
def test_refused(url):
    assert not allowed_database(url, ("db",))
