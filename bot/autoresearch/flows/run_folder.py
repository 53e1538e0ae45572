"""The folder in which a run leaves its reports."""

import itertools
import re
from datetime import datetime
from pathlib import Path

from autoresearch.core.errors import UsageError
from autoresearch.flows.outcome import Outcome
from autoresearch.reports.json_report import as_json
from autoresearch.reports.markdown import summary
from autoresearch.reports.sarif import as_sarif


def _slug(topic: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", topic.lower()))[:40].strip("-") or "change"


def _claim(parent: Path, name: str) -> Path:
    for number in itertools.count(1):
        folder = parent / (name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder
    raise AssertionError


def write_run_folder(parent: Path, command: str, topic: str, outcome: Outcome) -> Path:
    now = datetime.now().astimezone()
    files = {
        "review.sarif": as_sarif(outcome.review),
        ".gitignore": "*\n",
        "review.json": as_json(outcome.review),
        "summary.md": summary(outcome.review),
    }
    for gate, documents in outcome.documents:
        # A review's own reports are predict's. Other gates' have names in common with them.
        own = "" if gate == command or (gate, command) == ("predict", "review") else f"{gate}/"
        files |= {own + name: text for name, text in documents(outcome.review, now).items()}
    try:
        parent.mkdir(parents=True, exist_ok=True)
        folder = _claim(parent, f"{command}-{now:%y%m%d-%H%M}-{_slug(topic)}")
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(
            f"The reports cannot be written in {parent}: {error.strerror}.", "Choose another --output-dir."
        ) from error
    return folder
