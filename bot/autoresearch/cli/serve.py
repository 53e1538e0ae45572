"""Starts the App, whose libraries are an extra."""

from importlib.util import find_spec

from autoresearch.errors import UsageError

_LIBRARIES = ("dbos", "flask", "prometheus_client", "pydantic_settings", "waitress")


def run_serve(host: str, port: int, public_url: str | None) -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise UsageError(
            "The App's libraries are not installed.", "Install them: python3 bootstrap.py install DIR app"
        )
    from autoresearch.server.main import serve

    serve(host, port, public_url)
