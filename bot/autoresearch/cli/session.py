"""One run at a terminal: live progress on standard error, Ctrl-C, and the result on standard output."""

import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.text import Text

from autoresearch.cli.origin import origin_issues
from autoresearch.cli.results import print_chain
from autoresearch.core.cache import cache_folder
from autoresearch.core.plaintext import listed, loggable
from autoresearch.core.results import EXIT_INCOMPLETE
from autoresearch.flows.chains.chain import Chain
from autoresearch.flows.errands import Errand
from autoresearch.flows.local import change_subject
from autoresearch.flows.proposals import keep_on_branch, write_patch
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.flows.steps import Step
from autoresearch.model.access import Access
from autoresearch.repo import left_out
from autoresearch.repo.commits import uncommitted_in
from autoresearch.repo.git import Git
from autoresearch.reports.wording import spending

_MOST_NAMED = 30


class Session:
    def __init__(
        self, format: str = "text", output_dir: Path | None = None, *, unconfined: bool = False
    ) -> None:
        self._format = format
        self._output_dir = output_dir
        self._errors = Console(stderr=True, highlight=False)
        self._spinner = self._errors.status("Working")
        self._cleanup = ExitStack()
        self.runtime = Runtime(
            Access.from_environment(os.environ),
            cache_folder(os.environ),
            self.say,
            env=os.environ,
            unconfined=unconfined,
            issues=lambda: origin_issues(Git(Path.cwd()), os.environ),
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

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a question to the user: no spinner, and Ctrl-C raises as usual."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def _interrupted(self, *_: object) -> None:
        """The first Ctrl-C ends the model's work and keeps what it found. The second leaves at once."""
        if self.runtime.interrupt.is_set():
            self._spinner.stop()
            os._exit(EXIT_INCOMPLETE)
        self.runtime.interrupt.set()

    def say(self, message: str) -> None:
        self._errors.print(Text(loggable(message), "dim"), soft_wrap=True)

    def announce(self, line: str) -> None:
        """On standard output, unless a document is to stand there."""
        print(line, file=sys.stdout if self._format == "text" else sys.stderr, flush=True)

    def finish(
        self,
        first: Step,
        root: Path,
        targets: Sequence[str] = (),
        *,
        home: Path | None = None,
        sandbox: bool = False,
    ) -> int:
        """Runs the rest of the chain, prints the results and writes the folders. Returns the exit status."""
        git = first.subject.head.git if first.subject else None
        chain = Chain(
            [first],
            self.runtime,
            sandbox=sandbox,
            change=(lambda: change_subject(git, None, None, self.runtime, Options())) if git else None,
        )
        chain.follow(targets)
        return self.conclude(chain, root, home)

    def conclude(self, chain: Chain, root: Path, home: Path | None = None) -> int:
        """`home` is a folder that was opened for the first step."""
        self._spinner.stop()
        print_chain(chain, self._format)
        for note in chain.notes:
            self.say(note)
        proposal, subject = chain.proposal, chain.steps[0].subject
        if subject and subject.left_out and isinstance(chain.steps[0].done, Errand):
            self.say(f"Left out: {listed(subject.left_out, _MOST_NAMED)} ({left_out.REASON})")
        # First, so that the commits are safe even if no report can be written.
        if proposal and subject:
            first = next(step for step in chain.steps if step.proposal)
            branch = keep_on_branch(subject.head.git, proposal, first.command, first.topic)
            self.say(f"Your files are unchanged. The commits are on the branch {branch}")
            if held := uncommitted_in(subject.head.git, proposal.base):
                self.say(f"The first of them is your uncommitted work. {held}")
        folders = [
            self._write(step, self.parent(root), None if index else home)
            for index, step in enumerate(chain.steps)
        ]
        if proposal and subject:
            advice = write_patch(subject.head.git, proposal, folders[chain.steps.index(first)])
            if advice:
                self.say(advice)
        return chain.exit_status

    def parent(self, root: Path) -> Path:
        return self._output_dir or root / "autoresearch"

    def _write(self, step: Step, parent: Path, home: Path | None) -> Path:
        if isinstance(step.done, Errand):
            for line in (*step.done.notes, f"Cost: {spending(step.usage, step.done.model)}"):
                self.say(line)
        folder = step.write(parent, home)
        self.say(f"Reports: {folder}")
        return folder
