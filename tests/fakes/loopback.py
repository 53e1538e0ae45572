"""What the fakes listen with."""

import socket
import threading
from socketserver import ThreadingTCPServer


class Loopback(ThreadingTCPServer):
    """Not an HTTPServer, whose start-up waits for a reverse DNS look-up."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.stopped = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def start(self):
        self._thread.start()

    def stop(self):
        self.stopped.set()
        socket.create_connection(self.server_address).close()
        self._thread.join()
        self.server_close()

    def _serve(self):
        """Sleeps until someone connects. `serve_forever` polls, so it is either slow to stop or never idle."""
        while not self.stopped.is_set():
            self.handle_request()
