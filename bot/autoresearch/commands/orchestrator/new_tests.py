"""Writes tests where they are the goal. They are kept if they run and pass, and cost no other test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from autoresearch.commands.prompting import PROMPTS, file_names, prefix_with_tools, sections
from autoresearch.commands.ratchet.editor import Revision
from autoresearch.domain.proofs import Edit
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.results import CaseOutcome
from autoresearch.model.client import Model
from autoresearch.model.prompts import Question
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.text.templates import Templates
from autoresearch.workspace.edit_policy import EditPolicy
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.suite import SuiteRun, run_tests
from autoresearch.workspace.workspace import Workspace

_PROMPTS = Templates(__package__, "prompts")
_TRIES = 3
_UNPARSABLE = b")(\n"


def _harm(before: SuiteRun, after: SuiteRun) -> str:
    if after.broken:
        return after.broken
    old = {*before.failing, *(error.id for error in before.errors)}
    failures = [*after.errors, *(after.cases[test] for test in after.failing)]
    if new := [case for case in failures if case.id not in old]:
        return "\n".join(f"{case.id} fails: {case.message}" for case in new)
    if lost := [test for test in before.passing if not after.passed(test)]:
        return f"{lost[0]} no longer runs."
    added = (case for test, case in after.cases.items() if test not in before.cases)
    return next((f"{case.id} is skipped." for case in added if case.outcome is CaseOutcome.SKIP), "")


@dataclass
class NewTests:
    workspace: Workspace
    target: ReviewTarget
    """Its head gets the tests."""
    scope: tuple[str, ...]

    def _runs(self, tree: Tree) -> list[SuiteRun]:
        return [run_tests(self.workspace.checkout, tree, script) for script in self.workspace.plan.tests]

    @cached_property
    def _before(self) -> list[SuiteRun]:
        return self._runs(self.target.head)

    def _may_not_edit(self, path: str) -> str:
        policy = EditPolicy(self.scope, faulty=frozenset([path]))
        return policy.objection(path) if is_test_file(path) else "it is not a test"

    def _is_run(self, tree: Tree, paths: Sequence[str]) -> bool:
        """Where no new test is named in the results, spoiling the files must show in them."""
        blob = tree.git.store_blob(_UNPARSABLE)
        spoiled = tree.at(tree_with(tree.git, tree.oid, dict.fromkeys(paths, blob)))
        return any(map(_harm, self._before, self._runs(spoiled)))

    def _tried(self, edits: Sequence[Edit]) -> Tree:
        head = self.target.head
        tree = apply_edits(head, edits, self._may_not_edit)
        if not (paths := head.changed_paths(tree)):
            raise EditError("The edits leave every file as it was.")
        for path in paths:
            if why := EditPolicy(suppressions=True).objection_to_text(path, head.text(path), tree.text(path)):
                raise EditError(why)
        tree = self.workspace.linting.tidy(head, tree)
        if lint := self.workspace.linting.objection(head, tree):
            raise EditError(f"{lint.why}\n{lint.output}")
        pairs = list(zip(self._before, self._runs(tree), strict=True))
        if why := "\n".join(filter(None, (_harm(*pair) for pair in pairs))):
            raise EditError(why)
        if not (any({*new.passing} - {*old.passing} for old, new in pairs) or self._is_run(tree, paths)):
            raise EditError(f"The project's test command does not run {', '.join(paths)}.")
        return tree

    def write(self, goal: str, wanted: str, model: Model) -> tuple[Tree, Revision] | str:
        """The head with the tests, or why there are none."""
        given = {
            "The user's request": goal,
            "The tests to write": wanted,
            "The scope: only these paths may be edited": "\n".join(self.scope),
            "The test commands": "\n".join(self.workspace.plan.tests),
            "The repository's files": file_names(self.target.head.blobs),
        }
        system = f"{_PROMPTS.render('write_tests.md.j2')}\n{PROMPTS.render('editing.md.j2', may_run=False)}"
        prefix = prefix_with_tools(system, sections(given), Revision, self.target)
        earlier, why = dict[str, str](), ""
        for number in range(1, _TRIES + 1):
            text = f"{sections(earlier)}\nWrite the tests.".strip()
            revision = model.ask(prefix, Question(f"tests/{number}", text))
            if not revision.edits:
                return f"{revision.explanation} {why}".strip()
            try:
                return self._tried(revision.edits), revision
            except EditError as error:
                why = str(error)
            earlier[f"Your attempt {number}"] = "\n".join(f"{e.path}:\n{e.new}" for e in revision.edits)
            earlier[f"Why attempt {number} was not kept"] = why
        return why
