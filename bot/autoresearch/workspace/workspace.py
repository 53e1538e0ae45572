"""One run's means of running the project's code. Nothing is started until it is needed."""

import math
import time
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.folders import scratch_folder
from autoresearch.repo.commits import commit_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.sandbox.commands import Executor
from autoresearch.sandbox.executors import Executors, Unconfined
from autoresearch.settings.regression import RegressionSettings
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.file_runs import FileRunner
from autoresearch.workspace.linting import Linting
from autoresearch.workspace.plan import TestPlan, make_plan
from autoresearch.workspace.tree_writer import TreeWriter


class Workspace:
    """Its members raise UnavailableError, with the cause, where code cannot run. It is for one thread."""

    def __init__(
        self,
        target: ReviewTarget,
        executors: Executors,
        *,
        sandbox: bool | None = None,
        plan: TestPlan | None = None,
        limited: bool = False,
        seconds: float = math.inf,
    ) -> None:
        """By default it is for a model's code. `limited` holds it to `regression.max_runs`.

        After `seconds`, a command that is running is stopped, and no more are started.
        """
        self.deadline = time.monotonic() + seconds
        self.target, self.executors, self.env, self.runs = target, executors, executors.env, 0
        self._sandbox = not executors.unconfined if sandbox is None else sandbox
        self._plan, self._limited, self._cleanup = plan, limited, ExitStack()
        self._checkouts: dict[tuple[SuiteCommands, ...], Checkout] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def executor(self) -> Executor:
        return self.executors.choose(sandbox=self._sandbox, foreign=self.target.foreign)

    @property
    def _changed(self) -> Collection[str]:
        return () if self.target.change.scope else self.target.change.by_path

    @cached_property
    def plan(self) -> TestPlan:
        """The project's set-up and test commands. `tests` is empty if it has none."""
        tree = self.target.head if self.target.change.scope else self.target.base
        return self._plan or make_plan(self.target.settings, tree, self._changed)

    @cached_property
    def head_plan(self) -> TestPlan:
        """Detected commands follow the tree, so that a change may switch its runner or package manager."""
        if self._plan or self.target.settings.regression.test:
            return self.plan
        return make_plan(self.target.settings, self.target.head, self._changed)

    @property
    def settings(self) -> RegressionSettings:
        return self.plan.settings

    @cached_property
    def folder(self) -> Path:
        return self._cleanup.enter_context(scratch_folder())

    @cached_property
    def tree_writer(self) -> TreeWriter:
        confined = not isinstance(self.executor, Unconfined)
        return TreeWriter(self.target, self.folder / "store", self._cleanup, confined=confined)

    def _new_checkout(self, name: str, plan: TestPlan) -> Checkout:
        head = self.target.head
        # A branch may have no commits yet.
        return Checkout(self, name, self.target.change.head or commit_of(head, ""), head, plan)

    def _checkout(self, plan: TestPlan) -> Checkout:
        if plan.suites not in self._checkouts:
            self._checkouts[plan.suites] = self._new_checkout("the change", plan)
        return self._checkouts[plan.suites]

    @property
    def checkout(self) -> Checkout:
        """Of the head, set up for all the suites."""
        return self._checkout(self.head_plan)

    def checkout_for(self, suite: SuiteCommands) -> Checkout:
        """Of the head. Projects are kept apart, so that one's packages or failure cannot reach another."""
        return self._checkout(self.head_plan.sharing_with(suite))

    @cached_property
    def scratch_checkout(self) -> Checkout:
        """For a model's own scripts. Nothing is measured here, so what they leave cannot sway a result."""
        return self._new_checkout("a copy for the model's scripts", self.head_plan)

    @cached_property
    def file_runner(self) -> FileRunner:
        """It remembers which way of running a test file has worked in these checkouts."""
        return FileRunner(self)

    @cached_property
    def linting(self) -> Linting:
        return Linting(self)

    def count_run(self) -> None:
        if self._limited and self.runs >= self.settings.max_runs:
            raise StoppedError(f"The limit of {self.runs} runs was reached.", "Raise `regression.max_runs`.")
        self.runs += 1
