"""One run's means of running the project's code. Nothing is started until it is needed."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from autoresearch.core.scratch import scratch_folder
from autoresearch.core.stability import StabilityReport
from autoresearch.evidence.subject import Subject
from autoresearch.execution.commands import Executor
from autoresearch.lab.bench import Bench
from autoresearch.lab.checkouts import Checkout, Workshop
from autoresearch.lab.plan import Plan, make_plan
from autoresearch.repo.commits import commit_of
from autoresearch.repo.tree import Tree

Compare = Callable[["Laboratory", Tree, Tree], StabilityReport]


class Laboratory:
    """Its members raise UnavailableError, with the cause, where code cannot run. It is for one thread."""

    def __init__(
        self,
        subject: Subject,
        executor: Callable[[], Executor],
        env: Mapping[str, str],
        progress: Callable[[str], None],
        compare: Compare,
    ) -> None:
        self.subject, self.env, self.progress = subject, env, progress
        self._executor, self._compare = executor, compare
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def executor(self) -> Executor:
        return self._executor()

    @cached_property
    def plan(self) -> Plan:
        """The project's set-up and test commands. `tests` is empty if it has none."""
        subject = self.subject
        return make_plan(
            subject.settings.regression, subject.head if subject.change.scope else subject.base, self.env
        )

    @cached_property
    def folder(self) -> Path:
        return self._cleanup.enter_context(scratch_folder())

    @cached_property
    def _workshop(self) -> Workshop:
        # A command's own iterations bound its runs.
        settings = self.plan.settings.but(max_runs=sys.maxsize)
        return Workshop(self.folder, self.executor, settings, self.env, self.progress)

    @cached_property
    def bench(self) -> Bench:
        """Set up from the head."""
        head = self.subject.head
        # A branch may have no commits yet.
        return self.new_bench("the change", self.subject.change.head or commit_of(head, ""), head)

    def new_bench(self, name: str, commit: str, tree: Tree) -> Bench:
        return Bench(Checkout(self._workshop, name, commit, tree))

    def compare(self, before: Tree, after: Tree) -> StabilityReport:
        """The regression gate, between two trees."""
        return self._compare(self, before, after)
