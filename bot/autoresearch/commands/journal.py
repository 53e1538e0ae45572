"""Writes a local run's branch and folders as it goes, so that it can be watched and outlasts a kill."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from autoresearch.commands.proposals import keep_on_branch, move_branch, write_patch
from autoresearch.commands.result import Proposal, RunProgress
from autoresearch.commands.run_folder import open_folder, write_report
from autoresearch.commands.steps import Step
from autoresearch.errors import ExplainedError
from autoresearch.progress import say
from autoresearch.repo.git import Git


@contextmanager
def _or_later() -> Iterator[None]:
    """Paid work is not stopped for this. The run's end writes again, and fails if it cannot."""
    try:
        yield
    except (ExplainedError, OSError) as error:
        say(f"The progress so far could not be saved. {error}")


class RunBranch:
    def __init__(self, label: tuple[str, str] | None = None) -> None:
        """`label` is the command and the topic to name it for. By default they are its first commit's."""
        self._label = label
        self.name = self._tip = ""

    def keep(self, git: Git, proposal: Proposal | None, command: str, topic: str) -> str:
        """Brings it to the proposal. If the user has taken it over, another is made."""
        tip = proposal.tip if proposal else ""
        if self.name and not (move_branch(git, self.name, self._tip, tip) and tip):
            self.name = ""
        if proposal and not self.name:
            self.name = keep_on_branch(git, proposal, *(self._label or (command, topic)))
        self._tip = tip
        return self.name


class Journal:
    def __init__(self, parent: Path, branch: RunBranch | None = None) -> None:
        self.parent, self.branch = parent, branch or RunBranch()
        self.homes: dict[int, Path] = {}
        """The folders, by the step's place in its chain."""
        self._saved = 0

    def keep_steps(self, steps: Sequence[Step], proposal: Proposal | None) -> str:
        """The branch is named for the first step that proposes commits."""
        if not (steps and (target := steps[0].target)):
            return ""
        first = next((step for step in steps if step.proposal), steps[0])
        return self.branch.keep(target.head.git, proposal, first.command, first.topic)

    def write(self, index: int, step: Step) -> Path:
        self.homes[index] = step.write(self.parent, self.homes.get(index))
        return self.homes[index]

    def save(self, steps: Sequence[Step], proposal: Proposal | None) -> None:
        """Before a chain's next step."""
        with _or_later():
            self.keep_steps(steps, proposal)
            for index in range(self._saved, len(steps)):
                self.write(index, steps[index])
            self._saved = len(steps)

    def watcher(
        self, index: int, command: str, topic: str, git: Git, earlier: Proposal | None
    ) -> Callable[[RunProgress], None]:
        """For the step that is about to run. `earlier` is what the steps before it have proposed."""
        written: dict[int, Proposal] = {}

        def watch(progress: RunProgress) -> None:
            with _or_later():
                known = self.branch.name
                if self.branch.keep(git, progress.proposal or earlier, command, topic) not in (known, ""):
                    say(f"What is kept goes to {self.branch.name}")
                if index not in self.homes:
                    self.homes[index] = open_folder(self.parent, command, topic)
                    say(f"Each iteration is written to {self.homes[index]}")
                folder = self.homes[index]
                for iteration, change in progress.attempts.items() - written.items():
                    (folder / "attempts").mkdir(exist_ok=True)
                    write_patch(git, change, folder / f"attempts/{iteration:03}.patch")
                    written[iteration] = change
                for name, text in progress.files.items():
                    write_report(folder / name, text)

        return watch
