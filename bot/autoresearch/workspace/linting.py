"""Holds a model's change to the project's own linters and formatters, on the files that it touches."""

import base64
import binascii
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autoresearch.ecosystems.command_line import in_folder
from autoresearch.ecosystems.interface import Linter
from autoresearch.ecosystems.missing_imports import files_mentioned, missing_imports
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.errors import UnavailableError
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.symbols.syntax import syntax_faults
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.text.credentials import real_credentials
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.plan import TestPlan, project_of
from autoresearch.workspace.scripts import Objection, failure, run_script, transcript

if TYPE_CHECKING:
    from autoresearch.workspace.workspace import Workspace

_SECONDS = 180
_PLACE = re.compile(r"\d[:,]\d++\b|\.\w++:\d")
_SHELL_CANNOT_RUN = (126, 127)
# With a `$`, it is a variable in the user's own command.
_FILE = re.compile(r"(?<!\$)\{file\}")


@dataclass(frozen=True)
class _LintRun:
    linter: Linter
    folder: str
    path: str
    setup: str
    """Installs the linters that the project's own set-up does not."""

    def script(self, template: str) -> str:
        file = shlex.quote(f"./{posixpath.relpath(self.path, self.folder)}")
        return in_folder(self.folder, _FILE.sub(lambda _: file, template))


def _complaints(done: Completed) -> int:
    lines = f"{done.stdout}\n{done.stderr}".split("\n")
    return 0 if done.ok else max(1, sum(bool(_PLACE.search(line)) for line in lines))


def _broke_down(done: Completed, tree: Tree) -> bool:
    """An interpreter that cannot load or run a linter exits with 1, as a linter that objects does."""
    said = f"{done.stdout}\n{done.stderr}"
    return not done.ok and (
        "Traceback (most recent call last):" in done.stderr
        or bool(missing_imports(said, tree.blobs) and not files_mentioned(said, tree.blobs))
    )


class Linting:
    """What a linter already said of a file is not held against a change to it."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._project = workspace, project_of(workspace.target.head)
        self._checkouts: dict[str, Checkout] = {}
        self._results: dict[tuple[str, str], Completed] = {}
        self._used: dict[str, None] = {}
        self._unusable: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        used = [name for name in self._used if name not in self._unusable]
        return [
            *([f"Changes were held to the project's linters: {', '.join(used)}."] if used else []),
            *(f"Not linted with {name}, which could not run. {why}" for name, why in self._unusable.items()),
        ]

    def _jobs(self, before: Tree, after: Tree) -> Iterator[_LintRun]:
        own = self._workspace.target.settings.commands.get("lint")
        for path in (path for path in before.changed_paths(after) if path in after.blobs):
            if own:
                yield _LintRun(Linter("`commands.lint`", own), ".", path, "")
            elif language := ecosystem_of(path):
                for project in self._project.at(posixpath.dirname(path)).upwards():
                    if linters := list(language.linters(project)):
                        setup = "\n".join(dict.fromkeys(filter(None, (each.install for each in linters))))
                        yield from (_LintRun(each, project.folder, path, setup) for each in linters)
                        break

    def _run(self, job: _LintRun, tree: Tree, script: str) -> Completed:
        """Linters are installed in a checkout of their own, so that the tests' packages stay as they are."""
        workspace, checkout = self._workspace, self._workspace.checkout
        if job.setup:
            plan = TestPlan(workspace.settings.but(setup=job.setup), ())
            apart = Checkout(workspace, "the linters", checkout.commit, checkout.files, plan)
            checkout = self._checkouts.setdefault(job.setup, apart)
        if (script, tree.oid) not in self._results:
            self._results[script, tree.oid] = run_script(checkout, tree, script, _SECONDS)
        return self._results[script, tree.oid]

    def _check(self, job: _LintRun, tree: Tree) -> Completed:
        return self._run(job, tree, job.script(job.linter.check))

    def _allowance(self, job: _LintRun, before: Tree, after: Tree) -> int | None:
        """How many complaints the file had before. None if that cannot be known."""
        name, is_new = job.linter.name, job.path not in before.blobs and _FILE.search(job.linter.check)
        # A syntax error hides what else a linter would have said.
        if name in self._unusable or (
            job.path in before.blobs and syntax_faults(job.path, before.text(job.path))[1]
        ):
            return None
        try:
            done = self._check(job, after if is_new else before)
        except StoppedError:
            raise
        except UnavailableError as error:
            self._unusable[name] = error.problem
            return None
        has_verdict = done.status in (0, 1) or (
            _complaints(done) > 1 and done.status not in _SHELL_CANNOT_RUN
        )
        if done.ending is not Ending.EXITED or not has_verdict or _broke_down(done, after):
            self._unusable[name] = failure("It", done)
            return None
        self._used[name] = None
        return 0 if is_new else _complaints(done)

    def _corrected(self, job: _LintRun, tree: Tree) -> Tree:
        """The file comes back through the sandbox's output, since code that ran there could plant a link."""
        script = f"( {job.script(job.linter.fix)} ) >&2 || true; base64 < {shlex.quote(f'./{job.path}')}"
        done = self._run(job, tree, script)
        with suppress(binascii.Error):
            data = base64.b64decode("".join(done.stdout.split()), validate=True)
            if done.ok and data and not real_credentials(data.decode(errors="replace")):
                return tree.at(tree_with(tree.git, tree.oid, {job.path: tree.git.store_blob(data)}))
        return tree

    def tidy(self, before: Tree, after: Tree) -> Tree:
        """With the linters' own corrections, in the files where these can only concern the change."""
        for job in list(self._jobs(before, after)):
            if job.linter.fix and self._allowance(job, before, after) == 0 and not self._check(job, after).ok:
                after = self._corrected(job, after)
        return after

    def objection(self, before: Tree, after: Tree) -> Objection | None:
        for job in self._jobs(before, after):
            if (allowed := self._allowance(job, before, after)) is None:
                continue
            if _complaints(done := self._check(job, after)) > allowed:
                return Objection(f"{job.linter.name} objects to the change in {job.path}.", transcript(done))
        return None
