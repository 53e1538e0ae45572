"""The files that a run of the gates leaves in its run folder."""

from datetime import datetime
from importlib import import_module

from autoresearch.domain.commands import GATES
from autoresearch.reports.json_report import as_json
from autoresearch.reports.markdown import summary
from autoresearch.reports.sarif import as_sarif
from autoresearch.review.run import ReviewRun
from autoresearch.text.plaintext import table


def gate_files(run: ReviewRun, gate: str, now: datetime) -> dict[str, str]:
    """Empty if that gate had no part."""
    took_part = {
        "predict": "predict" in run.runs,
        "security": run.found and run.found.scan,
        "regression": run.review.stability,
        "ship": "ship" in run.options.gates,
    }
    if not took_part.get(gate):
        return {}
    # Imported late, as a run of only the tests needs few of them.
    files: dict[str, str] = import_module(f"autoresearch.commands.{gate}.report").report_files(run, now)
    return files


def review_files(run: ReviewRun, command: str, now: datetime) -> dict[str, str]:
    files = {
        "review.sarif": as_sarif(run.review),
        "review.json": as_json(run.review),
        "summary.md": summary(run.review),
    }
    if run.found:
        rows = (
            (c.gate, c.fate, c.severity, f"{c.path}:{c.line}", c.title, c.reason, c.fingerprint)
            for c in run.review.candidates
        )
        header = ("gate", "fate", "severity", "location", "title", "reason", "fingerprint")
        files["candidates.tsv"] = table([header, *rows])
    for gate in GATES:
        # A review's own reports are predict's. Other gates' have names in common with them.
        folder = "" if gate == command or (gate, command) == ("predict", "review") else f"{gate}/"
        files |= {folder + name: text for name, text in gate_files(run, gate, now).items()}
    return files
