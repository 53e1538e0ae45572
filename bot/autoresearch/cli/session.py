"""One run at a terminal: live progress on standard error, Ctrl-C, and the result on standard output."""

import io
import os
import re
import shutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from rich.console import Console
from rich.text import Text

from autoresearch.cli.next_steps import how_to_merge, how_to_run_plan
from autoresearch.cli.origin import origin_issues
from autoresearch.cli.results import print_chain
from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.journal import Journal
from autoresearch.commands.proposals import PATCH_FILE, write_patch
from autoresearch.commands.runner import CommandRun
from autoresearch.commands.steps import Step
from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_PASS, Result
from autoresearch.errors import UsageError
from autoresearch.folders import cache_folder
from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.model.remedies import MAX_COST_VARIABLE
from autoresearch.model.store import FolderCache
from autoresearch.progress import progress_to
from autoresearch.repo import left_out
from autoresearch.repo.commits import uncommitted_in
from autoresearch.repo.git import Git
from autoresearch.repo.pruning import prune_daily
from autoresearch.reports.wording import spending
from autoresearch.sandbox.executors import Executors
from autoresearch.sandbox.user_data import data_mount
from autoresearch.text.plaintext import list_names, loggable, one_line

_MOST_NAMED = 30


def _max_cost() -> float | None:
    if not (given := os.environ.get(MAX_COST_VARIABLE, "").strip()):
        return None
    if not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", given) and float(given)):
        raise UsageError(
            f"{MAX_COST_VARIABLE} is `{given[:40]}`.", "Set it to a number of dollars above 0, such as 10."
        )
    return float(given)


class Session:
    def __init__(
        self,
        format: str = "text",
        output_dir: Path | None = None,
        *,
        unconfined: bool = False,
        mounts: Sequence[Path] = (),
    ) -> None:
        if mounts and unconfined:
            raise UsageError(
                "Only the sandbox can keep a mount read-only.", "Leave out --no-sandbox or --mount."
            )
        self._format = format
        self._output_dir = output_dir
        self._errors = Console(stderr=True, highlight=False)
        self._spinner = self._errors.status("Working")
        self._cleanup = ExitStack()
        self.catches_sigterm = False
        """Whether SIGTERM ends the run in good order. It does in any chain; a gate alone just dies of it."""
        self._was_terminated = False
        self.cache = cache_folder(os.environ)
        prune_daily(self.cache)
        self.models = ModelFactory(
            Access.from_environment(os.environ),
            answers=FolderCache(self.cache / "answers"),
            max_cost=_max_cost(),
        )
        self.executors = Executors(
            os.environ, self.models.interrupt, unconfined, mounts=tuple(map(data_mount, mounts))
        )

    def __enter__(self) -> Self:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        self._cleanup.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self._interrupted))
        if self.catches_sigterm:
            self._catch_sigterm()
        self._cleanup.enter_context(progress_to(self.say))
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

    @contextmanager
    def progress_bar(self, done: int, total: int) -> Iterator[Callable[[int, str], None]]:
        """On a terminal, in place of the spinner. Yields what takes the steps done and the latest news."""
        from rich import progress
        from rich.table import Column

        self._spinner.stop()
        news = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        with progress.Progress(
            progress.BarColumn(24),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", "dim", markup=False, table_column=news),
            console=self._errors,
            expand=True,
            transient=True,
            speed_estimate_period=3600,
            redirect_stdout=False,
            disable=not self._errors.is_terminal,
        ) as bar:
            task = bar.add_task("", completed=done, total=total)
            yield lambda steps, line: bar.update(task, advance=steps, description=one_line(loggable(line)))

    def _interrupted(self, *_: object) -> None:
        """The first Ctrl-C ends the model's work and keeps what it found. The second leaves at once."""
        if self.models.interrupt.is_set():
            self._spinner.stop()
            self._errors.show_cursor()
            os._exit(EXIT_INCOMPLETE)
        self.models.interrupt.set()

    def _catch_sigterm(self) -> None:
        self._cleanup.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, self._terminated))

    def _terminated(self, *_: object) -> None:
        """Like the first Ctrl-C, however often it comes: `timeout` signals both a process and its group."""
        if not self._was_terminated:
            self._was_terminated = True
            self.models.interrupt.set()

    def say(self, message: str) -> None:
        self._errors.print(Text(loggable(message), "dim"), soft_wrap=True)

    def announce(self, line: str) -> None:
        """On standard output, unless a document is to stand there."""
        print(line, file=sys.stdout if self._format == "text" else sys.stderr, flush=True)

    def chain(self, **fields: Any) -> Chain:
        return Chain(
            self.models,
            self.executors,
            self.cache,
            lambda: origin_issues(Git(Path.cwd()), os.environ),
            **fields,
        )

    def finish(
        self,
        first: Step,
        root: Path,
        targets: Sequence[str] = (),
        *,
        home: Path | None = None,
        sandbox: bool = False,
        journal: Journal | None = None,
    ) -> int:
        """Runs the rest of the chain, prints the results and writes the folders. Returns the exit status.

        `home` is a folder that was opened for the first step, and `journal` the one that it ran with.
        """
        journal = journal or Journal(self.parent(root))
        if home:
            journal.homes[0] = home
        if targets:
            self._catch_sigterm()
        chain = self.chain(steps=[first], sandbox=sandbox, local=True, journal=journal)
        chain.follow(targets)
        # `on_incomplete: pass` must not turn a run that was killed into a success.
        return self._conclude(chain, journal) or (EXIT_INCOMPLETE if self._was_terminated else EXIT_PASS)

    def _conclude(self, chain: Chain, journal: Journal) -> int:
        self._spinner.stop()
        print_chain(chain, self._format)
        for note in chain.notes:
            self.say(note)
        proposal, target = chain.proposal, chain.steps[0].target
        if target and target.left_out and isinstance(chain.steps[0].done, CommandRun):
            self.say(f"Left out: {list_names(target.left_out, _MOST_NAMED)} ({left_out.REASON})")
        # First, so that the commits are safe even if no report can be written.
        branch = journal.keep_steps(chain.steps, proposal)
        if proposal and target:
            self.say(f"Your files are unchanged. The commits are on the branch {branch}")
            if held := uncommitted_in(target.head.git, proposal.base):
                self.say(f"The first of them is your uncommitted work. {held}")
        folders = [self._write(step, index, journal) for index, step in enumerate(chain.steps)]
        if proposal and target:
            folder = next(folder for folder, step in zip(folders, chain.steps, strict=True) if step.proposal)
            patch = write_patch(target.head.git, proposal, folder / PATCH_FILE)
            merging = how_to_merge(target.head.git, proposal, branch, patch, folder)
            last = next(step for step in reversed(chain.steps) if step.proposal)
            caution = (
                "" if last.result is Result.PASS else "The work is unfinished, so read it before you merge."
            )
            self.say("\n".join(filter(None, [patch.advice, caution, *merging])))
        if (chain.steps[-1].command, chain.steps[-1].result) == ("plan", Result.PASS):
            self.say("\n".join(how_to_run_plan(folders[-1], self.executors.mounts)))
        return chain.exit_status

    def parent(self, root: Path) -> Path:
        return self._output_dir or root / "autoresearch"

    def fresh_folder(self, root: Path, name: str) -> Path:
        """A run folder that takes the place of the last one of that name."""
        shutil.rmtree(folder := self.parent(root) / name, ignore_errors=True)
        return folder

    def _write(self, step: Step, index: int, journal: Journal) -> Path:
        if isinstance(step.done, CommandRun):
            for line in (*step.done.notes, f"Cost: {spending(step.usage, step.done.model)}"):
                self.say(line)
        folder = journal.write(index, step)
        self.say(f"Reports: {folder}")
        return folder
