"""Runs `autoresearch serve` in a process of its own, against the fakes.

with Server(hub.create_app(), model, tmp_path / "app") as server:
    server.deliver(pull.event())
    server.wait_idle()
"""

import json
import os
import random
import re
import socket
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import coverage
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support.act import ROOT
from tests.support.harness import PROGRAM
from tests.support.waiting import PATIENCE_SECONDS, eventually


def free_port():
    """From below the range that connections are given, so that it stays free while a server restarts."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", random.SystemRandom().randrange(20_000, 32_000)))
            return probe.getsockname()[1]


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _measuring():
    """Under --cov, the variables that have a server measured too."""
    if not coverage.Coverage.current():
        return {}
    return {"COVERAGE_PROCESS_START": str(ROOT / "pyproject.toml"), "COVERAGE_FILE": str(ROOT / ".coverage")}


class Server:
    """`settings` are AUTORESEARCH_ variables, in lower case. The App's webhook goes to its first server."""

    def __init__(self, app, model, folder, **settings):
        self.app, self.folder, self.port = app, folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data_dir = folder / "data"
        self.settings = {"data_dir": self.data_dir, "retry_seconds": 0, "drain_seconds": 0, **settings}
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": model.key,
            **app.environment,
        }
        self.process = None
        app.hook_url = app.hook_url or f"{self.url}/webhook"
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.process.kill()
            raise

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()
        assert not re.findall(r"^Traceback.*|^.*(?:hit a bug|Exception on /).*", self.output, re.MULTILINE)

    def launch(self, *arguments):
        settings = {f"AUTORESEARCH_{name.upper()}": str(value) for name, value in self.settings.items()}
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "serve", "--host", "127.0.0.1", "--port", str(self.port), *arguments],
                env=self.environment | settings | _measuring(),
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    def start(self):
        """Also after `stop` or `kill`, with the same port and data."""
        if self.process is None or self.process.poll() is not None:
            self.launch()
        self.wait_until(lambda: self.request("GET", "/healthz")[0] == 200)
        return self

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def kill(self):
        """kill -9, of the server alone. What it had started must then end by itself."""
        offspring = self.offspring
        self.process.kill()
        self.process.wait()
        eventually(lambda: not any(map(alive, offspring)), lambda: list(filter(alive, offspring)))

    @property
    def offspring(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def job_processes(self):
        return [job for helper in psutil.Process(self.process.pid).children() for job in helper.children()]

    def deliver(self, event, **options):
        """Takes the options of the fake App's `send`, and returns the delivery."""
        delivery = self.app.send(event, url=f"{self.url}/webhook", **options)
        assert delivery.status_code == 202, (delivery.status_code, delivery.answer, self.output[-3000:])
        return delivery

    def request(self, method, path, body=None, headers=None):
        """The status, which is 0 if there was no answer, and the text."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        with closing(connection), suppress(OSError, HTTPException):
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()
        return 0, ""

    def samples(self, name):
        status, text = self.request("GET", "/metrics")
        assert status == 200, self.output[-3000:]
        return [
            s for family in text_string_to_metric_families(text) for s in family.samples if s.name == name
        ]

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        samples = self.samples(f"autoresearch_{name}")
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def wait_until(self, condition, seconds=PATIENCE_SECONDS):
        def met():
            assert self.process.poll() is None, f"The server has exited.\n{self.output[-3000:]}"
            return condition()

        return eventually(met, lambda: self.output[-3000:], seconds)

    def wait_idle(self, delayed=False, seconds=PATIENCE_SECONDS):
        """Until no worker has a job to do now; or, with `delayed`, to do later."""

        def idle():
            samples = self.samples("autoresearch_jobs")
            return samples and not any(s.value for s in samples if delayed or s.labels["state"] != "delayed")

        self.wait_until(idle, seconds)

    @property
    def output(self):
        return (self.folder / "log").read_text(encoding="utf-8")

    def logged(self, **fields):
        """The lines of the log that have these fields."""
        lines = (json.loads(line) for line in self.output.split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if fields.items() <= line.items()]
