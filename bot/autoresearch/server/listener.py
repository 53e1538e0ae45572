"""The HTTP server. It keeps its socket while the application behind it changes."""

import socket
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.server import create_server

from autoresearch.errors import UsageError

# GitHub sends no event over 25 MB.
MAX_BYTES = 26 * 2**20


class Listener:
    """Until there is an application, connections wait."""

    def __init__(self, host: str, port: int) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            problem = f"Cannot listen on {host} port {port}: {error.strerror}."
            raise UsageError(problem, "Choose another --host or --port.") from None
        self.port: int = self._socket.getsockname()[1]
        self._app: WSGIApplication | None = None

    def serve(self, app: WSGIApplication) -> None:
        running, self._app = self._app, app
        if running is None:
            server = create_server(
                self._answer,
                sockets=[self._socket],
                threads=8,
                connection_limit=500,
                channel_timeout=30,
                max_request_body_size=MAX_BYTES,
                asyncore_use_poll=True,
                # Nothing trusts them, and `/metrics` needs to see that a request came through a proxy.
                clear_untrusted_proxy_headers=False,
                ident="autoresearch",
            )
            threading.Thread(target=server.run, daemon=True).start()

    def _answer(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        assert self._app
        return self._app(environ, start_response)
