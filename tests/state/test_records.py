"""Every stored format has a version, opens whole, and is apart from the working types."""

import base64
import dataclasses
import json
import zlib

import pytest

from autoresearch.github.markers import Marker
from autoresearch.server.jobs import Job
from autoresearch.state.credentials import Credentials
from autoresearch.state.goal import GoalState
from autoresearch.state.record import NewerRecordError, Record
from autoresearch.state.reply import ReplyProgress
from autoresearch.state.review import STORED_KEYS, ReviewState
from autoresearch.state.verdicts import VerdictFile, Verdicts
from tests.release import samples


def stored_state():
    summary = samples.load("action/history/conversation.json")["comments"][0]["body"]
    return json.loads(zlib.decompress(base64.b64decode(Marker.of(summary).payload)))


def lost(old, new, path=""):
    """The paths in `old` whose values are not in `new`."""
    if isinstance(old, dict | list) and type(old) is type(new) and len(new) >= len(old):
        keys = old.keys() - {"version"} if isinstance(old, dict) else range(len(old))
        held = new if isinstance(new, dict) else dict(enumerate(new))
        return [gone for key in keys for gone in lost(old[key], held.get(key, ...), f"{path}/{key}")]
    return [] if old == new else [path]


def test_a_state_with_everything_in_it_is_written_back_whole():
    old = stored_state()
    findings = old["findings"]
    assert old["override"] and old["arguments"] and old["spent_usd"] and old["commands"]
    assert all(any(finding[key] for finding in findings) for key in ("dismissal", "proof", "rule"))
    new = json.loads(ReviewState.model_validate(old).text)
    # The migration takes this out, as no gate is advisory any more.
    assert [gate.pop("advisory") for gate in old["verdicts"]["gates"].values()] == [False, False]
    assert lost(old, new) == []


@pytest.mark.parametrize("kind", STORED_KEYS)
def test_a_new_field_must_be_given_its_place_in_the_schema(kind):
    fields = (
        [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else kind.model_fields
    )
    assert {key.rpartition("=")[2] for key in STORED_KEYS[kind].split()} == set(fields)


def test_migrations_run_in_order_from_the_stored_version():
    class Note(Record):
        NAME = "A note"
        MIGRATIONS = (lambda old: {"body": old["text"]}, lambda old: {"lines": old["body"].split()})
        lines: list[str]

    stored = [
        {"version": 1, "text": "a b"},
        {"version": 2, "body": "a b"},
        {"version": 3, "lines": ["a", "b"]},
    ]
    assert [Note.model_validate(data).model_dump() for data in stored] == [stored[2]] * 3
    with pytest.raises(ValueError, match="no known version"):
        Note.model_validate({"version": 1, "body": "a b"})


@pytest.mark.parametrize(
    "kind", [ReviewState, Verdicts, VerdictFile, ReplyProgress, GoalState, Job, Credentials]
)
def test_a_newer_record_is_never_taken_for_a_damaged_one(kind):
    with pytest.raises(NewerRecordError, match="Upgrade"):
        kind.model_validate_json('{"version": 99}')
