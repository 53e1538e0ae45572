"""The log: one JSON object a line, on standard error."""

import json
import logging
from collections.abc import Mapping
from datetime import UTC, datetime

from autoresearch.server.jobs import Job
from autoresearch.text.masking import mask_data, mask_secrets

_FIELDS = ("delivery", "event", "installation", "repository", "number", "task", "outcome", "seconds", "port")


class _Json(logging.Formatter):
    def __init__(self, context: Mapping[str, object]) -> None:
        super().__init__()
        self._context = context

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": mask_secrets(super().format(record)),
            **self._context,
            **{name: getattr(record, name) for name in _FIELDS if hasattr(record, name)},
        }
        return json.dumps(mask_data(line))


def log_fields(job: Job) -> dict[str, object]:
    return job.model_dump(include=set(_FIELDS))


def start_logging(**context: object) -> None:
    """Every line of this process carries `context`."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(context))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("autoresearch").setLevel(logging.INFO)
    # It warns whenever a request waits for a thread, however briefly.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    dbos = logging.getLogger("dbos")
    dbos.handlers, dbos.propagate = [handler], False
    dbos.setLevel(logging.WARNING)
