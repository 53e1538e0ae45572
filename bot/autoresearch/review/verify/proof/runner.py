"""Runs one experiment on each tree that the rules ask about."""

import os
import uuid
from dataclasses import replace

from autoresearch.domain.proofs import Edit
from autoresearch.ecosystems.registry import is_test_file, only_file, runner_of
from autoresearch.errors import UnavailableError
from autoresearch.model.errors import setting
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.answers import Experiment
from autoresearch.review.verify.proof.hypotheses import Spot
from autoresearch.review.verify.proof.rules import (
    RUNS,
    ExperimentRun,
    Observations,
    Reach,
    Seen,
    always,
    read_reach,
    read_run,
)
from autoresearch.review.verify.proof.scrutiny import leniency
from autoresearch.review.verify.proof.set_up import is_set_up
from autoresearch.review.verify.proof.tripwires import with_tripwire
from autoresearch.text.redaction import redact
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.suite import run_tests
from autoresearch.workspace.workspace import Workspace

_SECONDS_ALONE = 300


def has_base(target: ReviewTarget) -> bool:
    return bool(target.change.files) and not target.change.scope


def _off_limits(path: str) -> str:
    return "it belongs to the tests or their set-up" if is_test_file(path) or is_set_up(path) else ""


def _is_new(target: ReviewTarget, spot: Spot) -> bool:
    """Whether the change added the line, or any of the definition around it."""
    file, around = target.change.by_path.get(spot.path), target.outline(spot.path).enclosing(spot.line)
    span = range(around.start, around.end + 1) if around else range(spot.line, spot.line + 1)
    return file is not None and any(line.new in span for line in file.lines("+"))


class ExperimentRunner:
    """Raises EditError if the test cannot be added, or has no command to run it."""

    def __init__(self, workspace: Workspace, experiment: Experiment) -> None:
        self._workspace, self._experiment = workspace, experiment
        path, source = experiment.test_path, experiment.test_source
        self._test = Edit(path=path, old="", new=source)
        if path in workspace.target.head.blobs or path in workspace.target.base.blobs:
            raise EditError("The test must be a new file.")
        self._candidate = apply_edits(workspace.target.head, [self._test])
        alone = only_file(workspace.plan.tests, path, source)
        self._alone = bool(alone)
        self._command = alone or next(
            (
                test
                for test in workspace.plan.tests
                if not ((call := runner_of(test)) and call.runner.select_file)
            ),
            "",
        )
        if not self._command:
            raise EditError("The project's test command does not run tests in that language.")

    def observe(self, cited: Spot | None) -> Observations:
        """Only the `cited` line counts for a pass. For a failure, so does the one that the model names."""
        experiment = self._experiment
        found = Observations(self._repeat(self._candidate, (Seen.PASSED, Seen.PREDICTED)))
        if always(found.candidate, Seen.PASSED):
            if flaw := leniency(experiment.test_path, experiment.test_source):
                return replace(found, leniency=flaw)
            reach = self._reach(cited, found.candidate[0]) if cited else Reach.NO_STATEMENT
            return replace(found, reach=reach, place=f"`{cited}`")
        if not always(found.candidate, Seen.PREDICTED):
            return found
        for spot in dict.fromkeys(filter(None, (cited, Spot(experiment.path, experiment.line)))):
            found = replace(found, reach=self._reach(spot, found.candidate[0]), place=f"`{spot}`")
            if found.reach is Reach.SHOWN:
                return self._with_fix(self._with_base(found, spot))
        return found

    def _with_base(self, found: Observations, spot: Spot) -> Observations:
        target = self._workspace.target
        if not has_base(target):
            return found
        runs = self._repeat(apply_edits(target.base, [self._test]), (Seen.PASSED,))
        return replace(found, base=runs, new_code=_is_new(target, spot))

    def _with_fix(self, found: Observations) -> Observations:
        edits = self._experiment.fix
        if not edits:
            return replace(found, no_fix="None was given.")
        if any(redact(text) != text for edit in edits for text in (edit.old, edit.new)):
            return replace(found, no_fix="The fix holds what looks like a secret or a personal detail.")
        try:
            tree = apply_edits(self._candidate, edits, _off_limits)
        except EditError as error:
            return replace(found, no_fix=str(error))
        # Once is enough, unless the proof rests on it.
        worth_it = () if always(found.base, Seen.PASSED) else (Seen.PASSED,)
        return replace(found, fixed=self._repeat(tree, worth_it))

    def _repeat(self, tree: Tree, worth_it: tuple[Seen, ...]) -> tuple[ExperimentRun, ...]:
        runs = [self._run(tree)]
        while len(runs) < RUNS and runs[0].seen in worth_it and runs[-1].seen is runs[0].seen:
            runs.append(self._run(tree))
        return tuple(runs)

    def _reach(self, spot: Spot, plain: ExperimentRun) -> Reach:
        head, git = self._workspace.target.head, self._candidate.git
        if is_test_file(spot.path) or not head.document(spot.path):
            return Reach.NO_STATEMENT
        marker = self._workspace.checkout.room / f"reached-{uuid.uuid4().hex}"
        wired = with_tripwire(spot.path, git.blob(head.blobs[spot.path]).data, spot.line, str(marker))
        if wired is None:
            return Reach.NO_STATEMENT
        blob = git.store_blob(wired)
        run = self._run(self._candidate.at(tree_with(git, self._candidate.oid, {spot.path: blob})))
        return read_reach(os.path.lexists(marker), plain, run, self._alone)

    def _run(self, tree: Tree) -> ExperimentRun:
        path = self._experiment.test_path
        run = run_tests(
            self._workspace.checkout, tree, self._command, seconds=_SECONDS_ALONE if self._alone else None
        )
        if not (run.itemised or self._alone or run.broken):
            raise UnavailableError(
                "The test command gives no result for each test.",
                f"Have {setting('regression.test')} write JUnit XML to `{{report}}`.",
            )
        cases = [case for case in run.cases.values() if case.names and (self._alone or case.file == path)]
        errors = [error.message for error in run.errors if self._alone or error.file == path]
        trouble = "\n".join(filter(None, [*errors, run.broken, "" if cases or errors else run.output]))
        return read_run(cases, trouble, self._experiment.predicted_failure)
