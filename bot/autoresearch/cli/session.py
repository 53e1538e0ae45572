"""One run at a terminal: live progress on standard error, Ctrl-C, and the result on standard output."""

import io
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.text import Text

from autoresearch.core.plaintext import loggable
from autoresearch.core.results import EXIT_INCOMPLETE
from autoresearch.flows.errands import Errand
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.run_folder import write_product, write_run_folder
from autoresearch.flows.runtime import Runtime, cache_folder
from autoresearch.model.access import Access
from autoresearch.reports import terminal
from autoresearch.reports.json_report import as_json
from autoresearch.reports.markdown import summary
from autoresearch.reports.sarif import as_sarif
from autoresearch.reports.wording import spending

_DOCUMENTS = {"markdown": lambda review: loggable(summary(review)), "json": as_json, "sarif": as_sarif}


class Session:
    def __init__(self, format: str = "text", output_dir: Path | None = None) -> None:
        self._format = format
        self._output_dir = output_dir
        self._errors = Console(stderr=True, highlight=False)
        self._spinner = self._errors.status("Working")
        self._cleanup = ExitStack()
        self.runtime = Runtime(
            Access.from_environment(os.environ), cache_folder(os.environ), self.say, env=os.environ
        )

    def __enter__(self) -> Self:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        self._cleanup.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self._interrupted))
        if self._errors.is_terminal:
            self._cleanup.enter_context(self._spinner)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _interrupted(self, *_: object) -> None:
        """The first Ctrl-C ends the model's work and keeps what it found. The second leaves at once."""
        if self.runtime.interrupt.is_set():
            self._spinner.stop()
            os._exit(EXIT_INCOMPLETE)
        self.runtime.interrupt.set()

    def say(self, message: str) -> None:
        self._errors.print(Text(loggable(message), "dim"), soft_wrap=True)

    def finish(self, outcome: Outcome, command: str, topic: str, root: Path) -> int:
        """Prints the result, then writes the run's folder. Returns the exit status."""
        self._spinner.stop()
        if self._format in _DOCUMENTS:
            sys.stdout.write(_DOCUMENTS[self._format](outcome.review))
        else:
            self._errors.print()
            terminal.show(outcome.review, Console(highlight=False))
        sys.stdout.flush()
        self.say(
            f"Reports: {write_run_folder(self._output_dir or root / 'autoresearch', command, topic, outcome)}"
        )
        return outcome.review.exit_status

    def finish_errand(self, errand: Errand, root: Path) -> int:
        """Like `finish`, for a command that is not a gate."""
        # Rich's Markdown brings in Pygments, which no review needs.
        from autoresearch.reports.products import product_json, show_product

        self._spinner.stop()
        product = errand.product
        if self._format == "json":
            sys.stdout.write(product_json(product, errand.usage))
        elif self._format == "markdown":
            sys.stdout.write(loggable(product.reply(sys.maxsize)))
        else:
            self._errors.print()
            show_product(product, Console(highlight=False))
        sys.stdout.flush()
        for line in (*errand.notes, f"Cost: {spending(errand.usage, errand.model)}"):
            self.say(line)
        self.say(f"Reports: {write_product(self._output_dir or root / 'autoresearch', product)}")
        return product.exit_status
