"""Reads the runs and results of a SARIF file, within limits."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from autoresearch.review.scanners.json_stream import JsonStream, OverLimitError
from autoresearch.review.scanners.sarif_format import MAX_ITEMS, Artifact, SarifResult, SarifRun

MAX_BYTES = 200_000_000
MAX_RUNS = 1_000
MAX_RESULTS = 500_000
_CHUNK_BYTES = 2**20


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file is read twice, as many tools write their results before their rules. So a pipe is copied."""
    with path.open("rb") as file, TemporaryFile() as copy:
        while not file.seekable() and copy.tell() <= MAX_BYTES and (chunk := file.read(_CHUNK_BYTES)):
            copy.write(chunk)
        source: IO[bytes] = file if file.seekable() else copy
        if source.seek(0, os.SEEK_END) > MAX_BYTES:
            raise OverLimitError(f"it is over the limit of {MAX_BYTES:,} bytes")
        yield source


def _each_run(stream: JsonStream) -> Iterator[None]:
    lists = 0
    for key in stream.members():
        if key == "runs":
            lists += 1
            yield from stream.items()
        elif key != "version":
            stream.skip()
        elif not str(stream.value() or "2.1").startswith("2.1"):
            raise ValueError("it names another version")
    if lists != 1 or stream.peek():
        raise ValueError("it must be one object, with one list of `runs`")


def _limited(stream: JsonStream, limit: int, what: str) -> Iterator[None]:
    items = stream.items()
    yield from islice(items, limit)
    for _ in items:
        raise OverLimitError(f"a run is over the limit of {limit:,} {what}")


def _run(stream: JsonStream) -> SarifRun:
    parts: dict[str, Any] = {}
    for key in stream.members():
        if key == "results" and stream.peek() != "n":
            for _ in _limited(stream, MAX_RESULTS, "results"):
                stream.value()
            parts["hasResults"] = True
        elif key == "artifacts" and stream.peek() != "n":
            listed = _limited(stream, MAX_ITEMS, "artifacts")
            parts[key] = [Artifact.model_validate(stream.value() or {}) for _ in listed]
        elif key in ("tool", "invocations", "originalUriBaseIds"):
            parts[key] = stream.value()
        else:
            stream.skip()
    return SarifRun.model_validate(parts)


def _results(stream: JsonStream) -> Iterator[SarifResult]:
    for key in stream.members():
        if key == "results" and stream.peek() == "[":
            values = (stream.value() for _ in stream.items())
            yield from (SarifResult.model_validate(value) for value in values if value is not None)
        else:
            stream.skip()


def read_runs(file: IO[bytes]) -> Iterator[tuple[SarifRun, Iterator[SarifResult]]]:
    """A run's results must be used up before the next run is asked for."""
    stream, runs = JsonStream(file), list[SarifRun]()
    for _ in _each_run(stream):
        if len(runs) == MAX_RUNS:
            raise OverLimitError(f"it is over the limit of {MAX_RUNS:,} runs")
        runs.append(_run(stream))
    stream = JsonStream(file)
    for run, _ in zip(runs, _each_run(stream), strict=True):
        yield run, _results(stream)
