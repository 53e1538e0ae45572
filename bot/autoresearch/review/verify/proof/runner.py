"""Runs one experiment on each tree that the rules ask about."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from autoresearch.domain.places import Side
from autoresearch.domain.proofs import Edit
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.answers import Experiment
from autoresearch.review.verify.proof.cited import CitedCode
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
from autoresearch.workspace.edit_policy import objection_to_inline_edits
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.file_runs import FileRun, FileRunner

_SECONDS_ALONE = 300
_MOST_LINES, _MOST_TRIPWIRES = 40, 3


def _off_limits(path: str) -> str:
    return "it belongs to the tests or their set-up" if is_test_file(path) or is_set_up(path) else ""


def _is_new(target: ReviewTarget, cited: CitedCode) -> bool:
    """Whether the change added the lines, or any of the definition around them."""
    file, around = target.change.by_path.get(cited.path), target.outline(cited.path).enclosing(cited.line)
    span = range(around.start, max(around.end, cited.end_line) + 1) if around else cited.lines
    return cited.side is Side.NEW and file is not None and any(line.new in span for line in file.lines("+"))


class ExperimentRunner:
    """Raises EditError if the test cannot be added, or has no command to run it."""

    def __init__(self, target: ReviewTarget, files: FileRunner, experiment: Experiment) -> None:
        self._target, self._files, self._experiment = target, files, experiment
        path, source = experiment.test_path, experiment.test_source
        self._test = Edit(path=path, old="", new=source)
        if path in target.head.blobs or path in target.base.blobs:
            raise EditError("The test must be a new file.")
        self._candidate = apply_edits(target.head, [self._test])
        if not files.can_run(path, source):
            raise EditError("The project's test command does not run tests in that language or folder.")

    def observe(self, cited: CitedCode) -> Observations:
        runs = self._repeat(self._candidate, (Seen.PASSED, Seen.PREDICTED))
        found = Observations(
            runs, place=f"`{cited}`" if cited.side is Side.NEW else f"the removed `{cited}` on the base"
        )
        if always(runs, Seen.PASSED):
            if flaw := leniency(self._experiment.test_path, self._experiment.test_source):
                return replace(found, leniency=flaw)
            # The model may not choose the line by which a finding is withdrawn.
            is_there = cited.side is Side.NEW
            return replace(
                found, reach=self._reach(cited, [cited.line], runs[0]) if is_there else Reach.MISSED
            )
        if not always(runs, Seen.PREDICTED):
            return found
        found = self._with_base(found, cited)
        if found.base and found.base[0].seen is Seen.PREDICTED:
            return found
        named = [
            line
            for line in cited.lines
            if (cited.path, line) == (self._experiment.path, self._experiment.line)
        ]
        plain = runs[0] if cited.side is Side.NEW or not found.base else found.base[0]
        return self._with_fix(replace(found, reach=self._reach(cited, [*named, *cited.lines], plain)), cited)

    def _with_base(self, found: Observations, cited: CitedCode) -> Observations:
        if not self._target.change.is_diff:
            return found
        runs = self._repeat(apply_edits(self._target.base, [self._test]), (Seen.PASSED,))
        return replace(found, base=runs, new_code=_is_new(self._target, cited))

    def _with_fix(self, found: Observations, cited: CitedCode) -> Observations:
        edits = self._experiment.fix
        if not edits:
            return replace(found, no_fix="None was given.")
        if any(redact(text) != text for edit in edits for text in (edit.old, edit.new)):
            return replace(found, no_fix="The fix holds what looks like a secret or a personal detail.")
        try:
            tree = apply_edits(self._candidate, edits, _off_limits)
        except EditError as error:
            return replace(found, no_fix=str(error))
        for path in self._candidate.changed_paths(tree):
            if why := objection_to_inline_edits(path, self._candidate.text(path), tree.text(path)):
                return replace(found, no_fix=why)
        # Once is enough, unless the proof rests on it.
        is_proven = found.reach is Reach.SHOWN and always(found.base, Seen.PASSED)
        found = replace(found, fixed=self._repeat(tree, () if is_proven else (Seen.PASSED,)))
        if found.reach is Reach.SHOWN or not always(found.fixed, Seen.PASSED):
            return found
        if cited.path not in self._candidate.blobs:
            return found
        # A constant or a type takes no tripwire, and a wrong condition keeps its branch from running.
        rest = cited.without_its_edits(self._candidate, tree)
        is_needed = rest.oid == self._candidate.oid or (
            rest.oid != tree.oid and self._run(rest).seen is Seen.PREDICTED
        )
        return (
            replace(found, reach=Reach.BY_ITS_FIX)
            if is_needed and not self._reads_text(cited, tree)
            else found
        )

    def _reads_text(self, cited: CitedCode, fixed: Tree) -> bool:
        """A test that looks at the source ends otherwise when each version has the other's as a comment."""
        mark, git = (b"# " if cited.path.endswith(".py") else b"// "), fixed.git
        for tree, other, seen in (
            (fixed, self._candidate, Seen.PASSED),
            (self._candidate, fixed, Seen.PREDICTED),
        ):
            own, others = (git.blob(each.blobs[cited.path]).data.split(b"\n") for each in (tree, other))
            known = set(own)
            blob = git.store_blob(
                b"\n".join([*own, *(mark + line for line in others if line not in known), b""])
            )
            if self._run(tree.at(tree_with(git, tree.oid, {cited.path: blob}))).seen is not seen:
                return True
        return False

    def _repeat(self, tree: Tree, worth_it: tuple[Seen, ...]) -> tuple[ExperimentRun, ...]:
        runs = [self._run(tree)]
        while len(runs) < RUNS and runs[0].seen in worth_it and runs[-1].seen is runs[0].seen:
            runs.append(self._run(tree))
        return tuple(runs)

    def _reach(self, cited: CitedCode, lines: Sequence[int], plain: ExperimentRun) -> Reach:
        """The best that a tripwire shows at the first few of these lines that take one."""
        is_new = cited.side is Side.NEW
        path = cited.path if is_new else self._target.origin(cited.path)
        tree = self._candidate if is_new else apply_edits(self._target.base, [self._test])
        if is_test_file(path) or not tree.document(path):
            return Reach.NO_STATEMENT
        test, source = self._experiment.test_path, self._experiment.test_source
        marker, data = (
            self._files.room(test, source) / f"reached-{uuid.uuid4().hex}",
            tree.git.blob(tree.blobs[path]).data,
        )
        wirings = filter(None, (with_tripwire(path, data, line, str(marker)) for line in lines[:_MOST_LINES]))
        reach = Reach.NO_STATEMENT
        for wired in islice(dict.fromkeys(wirings), _MOST_TRIPWIRES):
            blob = tree.git.store_blob(wired)
            run = self._files.run(tree.at(tree_with(tree.git, tree.oid, {path: blob})), test, _SECONDS_ALONE)
            reach = read_reach(os.path.lexists(marker), plain, self._read(run), run.alone)
            if reach is not Reach.MISSED:
                break
        return reach

    def _run(self, tree: Tree) -> ExperimentRun:
        return self._read(self._files.run(tree, self._experiment.test_path, _SECONDS_ALONE))

    def _read(self, run: FileRun) -> ExperimentRun:
        return read_run(run.cases, run.trouble, self._experiment.predicted_failure)
