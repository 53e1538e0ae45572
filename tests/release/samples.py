"""Saves what a release wrote, and puts it back where a later one will look for it."""

import hashlib
import json
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from tests.fakes.github.state import Comment, Review, Thread
from tests.fakes.github.values import next_id

SAMPLES = Path(__file__).with_name("samples") / "0.1.0"
DATABASE, CREDENTIALS = "autoresearch.sqlite", "credentials.json"
_GITHUB = "https://github.example"
# In a dump, the moment at which it was taken.
_DUMPED_AT, _DUMPED_ON = 1_767_614_400, "'2026-01-05'"


def read(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def load(name):
    return json.loads(read(name))


def reserve(*ids):
    """Keeps the fake from giving out an id that a sample already uses."""
    while next_id() <= max(ids, default=0):
        pass


def conversation_of(pull):
    parts = {part: list(map(asdict, getattr(pull, part))) for part in ("comments", "reviews", "threads")}
    text = json.dumps({"head": pull.head_sha, **parts}, indent=2)
    return text.replace(pull.repository.host_url, _GITHUB) + "\n"


def restore_conversation(pull, name):
    text = read(name)
    reserve(*map(int, re.findall(r'"id": "?(?:PRRT_)?(\d+)', text)))
    saved = json.loads(text.replace(_GITHUB, pull.repository.host_url))
    assert pull.head_sha == saved["head"], "project.py no longer builds the commits that the samples name"
    pull.comments += [Comment(**comment) for comment in saved["comments"]]
    pull.reviews += [Review(**review) for review in saved["reviews"]]
    for thread in saved["threads"]:
        first, *replies = (Comment(**comment) for comment in (thread["comment"], *thread["replies"]))
        pull.threads.append(Thread(**thread | {"comment": first, "replies": replies}))
    return pull


def local_state_file(cache, repository):
    """Where the release keeps the state of `review --base main` on the branch `feature`."""
    key = json.dumps([str(repository.folder), "refs/heads/feature", "refs/heads/main", ""])
    return cache / "reviews" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def _moved(sql, old, new):
    """With each time near `old`, in seconds or milliseconds, as near to `new`."""

    def move(found):
        seconds = int(found[1])
        return str(seconds - old + new) if abs(seconds - old) < 86_400 else found[1]

    return re.sub(r"(?<=[(,])(\d{10})(?=(?:\d{3}|\.\d+)?[,)])", move, sql)


def _today():
    return f"'{datetime.now(UTC).date()}'"


def dump_database(file):
    with closing(sqlite3.connect(file)) as database:
        sql = "".join(f"{statement}\n" for statement in database.iterdump())
    # SQLite writes a time such as 1767614400.5 with an exponent.
    sql = re.sub(r"(?<=[(,])\d\.\d+e\+09(?=[,)])", lambda found: repr(float(found[0])), sql)
    return _moved(sql, int(time.time()), _DUMPED_AT).replace(_today(), _DUMPED_ON)


def restore_database(file, name):
    """As if the server had been killed just now. Otherwise its answers and spending would have expired."""
    sql = _moved(read(name), _DUMPED_AT, int(time.time()) - 1).replace(_DUMPED_ON, _today())
    with closing(sqlite3.connect(file)) as database:
        database.executescript(sql)


def secrets_of(app):
    """Each placeholder in the stored credentials, and the JSON that stands there for this App."""
    return {
        '"<private key>"': json.dumps(app.private_key),
        '"<webhook secret>"': json.dumps(app.webhook_secret),
    }
