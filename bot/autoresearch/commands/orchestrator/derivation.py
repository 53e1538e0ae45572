"""What the orchestrator asks a model before it starts."""

from pydantic import BaseModel, Field

from autoresearch.commands.orchestrator.predicates import failing_units
from autoresearch.commands.prompting import sections
from autoresearch.domain.goals import Archetype, GoalPart, PartKind, Predicate
from autoresearch.domain.proofs import Edit
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.errors import UnavailableError
from autoresearch.model.client import Model
from autoresearch.model.prompts import A, Prefix, Question
from autoresearch.repo.tree import Tree
from autoresearch.review.context.tools import repository_tools
from autoresearch.sandbox.screen import screen
from autoresearch.text.templates import Templates
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.suite import run_tests
from autoresearch.workspace.workspace import Workspace

_PROMPTS = Templates(__package__, "prompts")
_FILES_NAMED = 300
_MOST_PARTS = 12


class GoalKind(BaseModel):
    archetype: Archetype


class DerivedPart(BaseModel):
    text: str
    kind: PartKind


class DerivedParts(BaseModel):
    parts: list[DerivedPart]


class DerivedCheck(BaseModel):
    command: str = Field(description="One shell command, run in the repository's root.")


class Acceptance(BaseModel):
    path: str = Field(description="A new file, where the test command will find it.")
    source: str


def _prefix(role: str, answer: type[A], goal: str, workspace: Workspace) -> Prefix[A]:
    head = workspace.target.head
    context = _PROMPTS.render(
        "goal.md.j2",
        goal=goal,
        commands=[*workspace.plan.commands.values(), *workspace.target.settings.commands.values()],
        paths=sorted(sorted(head.blobs, key=lambda path: path.count("/"))[:_FILES_NAMED]),
    )
    return Prefix(
        _PROMPTS.render(f"{role}.md.j2"), context, answer, repository_tools(workspace.target), head.oid
    )


def derive_archetype(goal: str, model: Model) -> Archetype:
    prefix = Prefix(_PROMPTS.render("classify.md.j2"), sections({"The goal": goal}), GoalKind)
    return model.ask(prefix, Question("archetype", "Give its kind.")).archetype


def derive_parts(goal: str, predicate: Predicate | None, model: Model) -> tuple[GoalPart, ...]:
    """With no `predicate`, nothing that exists today measures any part."""

    def complaint(answer: DerivedParts) -> str | None:
        is_usable = 0 < len(answer.parts) <= _MOST_PARTS and all(part.text.strip() for part in answer.parts)
        return None if is_usable else f"Give 1 to {_MOST_PARTS} parts, none of them empty."

    check = f"{predicate.command} {predicate.expected}" if predicate else "There is none yet."
    context = sections({"The goal": goal, "The pinned check": check})
    prefix = Prefix(_PROMPTS.render("split.md.j2"), context, DerivedParts)
    parts = model.ask(prefix, Question("parts", "Give its parts.", complaint)).parts
    kinds = {} if predicate else {PartKind.MEASURED: PartKind.CHANGE}
    return tuple(GoalPart(text=part.text.strip(), kind=kinds.get(part.kind, part.kind)) for part in parts)


def derive_check(goal: str, workspace: Workspace, model: Model) -> str:
    def complaint(check: DerivedCheck) -> str | None:
        refusal = screen(check.command) if check.command.strip() else "is empty"
        return refusal and f"The command {refusal}."

    question = Question("check", "Give the command.", complaint)
    return model.ask(_prefix("check", DerivedCheck, goal, workspace), question).command.strip()


def derive_acceptance(goal: str, workspace: Workspace, model: Model) -> tuple[Tree, str]:
    """The head with new tests that fail, and their path."""
    head = workspace.target.head

    def added(tests: Acceptance) -> Tree:
        edit = Edit(path=tests.path, old="", new=tests.source)
        tree = apply_edits(
            head, [edit], lambda path: "" if is_test_file(path) else "it is not named as a test"
        )
        tree = workspace.linting.tidy(head, tree)
        if lint := workspace.linting.objection(head, tree):
            raise EditError(f"{lint.why}\n{lint.output}")
        return tree

    def complaint(tests: Acceptance) -> str | None:
        try:
            added(tests)
        except EditError as error:
            return str(error)
        return None

    tests = model.ask(
        _prefix("acceptance", Acceptance, goal, workspace), Question("acceptance", "Write them.", complaint)
    )
    tree = added(tests)
    before, after = (
        failing_units([run_tests(workspace.checkout, t, script) for script in workspace.plan.tests])
        for t in (head, tree)
    )
    if after is None or after <= (before or 0):
        raise UnavailableError(
            "The acceptance tests do not fail, so they cannot show when the feature is done.",
            "It may exist already. If not, describe its behaviour more exactly, or give `--predicate`.",
        )
    return tree, tests.path
