"""A webhook that only keeps what it is sent."""

from .wire import Response, Server


class Receiver:
    def __init__(self, status=202):
        self._server = Server(self._answer)
        self.url = f"{self._server.url}/webhook"
        self.status, self.received = status, []

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *exception):
        self._server.stop()

    @property
    def guids(self):
        return [received.headers["X-GitHub-Delivery"] for received in self.received]

    def _answer(self, received):
        self.received.append(received)
        return Response(self.status)
