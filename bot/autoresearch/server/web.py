"""The App's three routes."""

import logging
import re
from collections.abc import Callable

from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from autoresearch.server.events import is_signed, payload_from, work_from
from autoresearch.server.intake import Intake
from autoresearch.server.metrics import ACKNOWLEDGEMENT, DELIVERIES

log = logging.getLogger(__name__)

_NAME = re.compile(r"[\w-]{1,100}", re.ASCII)
# The proxy that lets GitHub reach the webhook lets everyone else in too.
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via")


def _header(name: str) -> str:
    """Headers are not signed, and go into the log."""
    value = request.headers.get(name, "")
    return value if _NAME.fullmatch(value) else ""


def _receive(event: str, delivery: str, secret: str, intake: Intake) -> tuple[int, str, str]:
    """The status, the outcome, and a sentence for the log and for GitHub's list of deliveries."""
    body = request.get_data()
    if not is_signed(body, request.headers.get("X-Hub-Signature-256", ""), secret):
        return 401, "unsigned", "The signature does not match the webhook secret."
    if not event or not delivery:
        return 400, "malformed", "X-GitHub-Event or X-GitHub-Delivery is missing or not valid."
    try:
        work = work_from(event, delivery, payload_from(body, request.mimetype))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return 400, "malformed", f"This is not a GitHub App's {event} event."
    if work is None:
        return 202, "ignored", "There is nothing to do."
    if outcome := intake.accept(delivery, work):
        return 202, outcome, "The delivery is stored."
    return 503, "unstored", "The database did not take the delivery in time. It will be tried again."


def web_app(secret: str, intake: Intake, health_problem: Callable[[], str]) -> Flask:
    """`health_problem` says what is wrong with this worker, if anything."""
    app = Flask(__name__, static_folder=None)

    @app.post("/webhook")
    def webhook() -> tuple[dict[str, str], int]:
        event, delivery = _header("X-GitHub-Event"), _header("X-GitHub-Delivery")
        with ACKNOWLEDGEMENT.time():
            status, outcome, message = _receive(event, delivery, secret, intake)
        DELIVERIES.labels(outcome).inc()
        fields = {"delivery": delivery, "event": event, "outcome": outcome}
        log.log(logging.INFO if status == 202 else logging.WARNING, message, extra=fields)
        return {"outcome": outcome, "message": message}, status

    @app.get("/healthz")
    def health() -> tuple[dict[str, str], int]:
        wrong = health_problem()
        return {"status": wrong or "ok"}, 503 if wrong else 200

    @app.get("/metrics")
    def metrics() -> Response:
        if any(name in request.headers for name in _PROXY_HEADERS):
            text = "Metrics are not served through a proxy. Scrape each worker at its own address.\n"
            return Response(text, 403, content_type="text/plain")
        return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)

    return app
