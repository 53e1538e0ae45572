"""Asks the model for a setup."""

from collections.abc import Sequence

from autoresearch.commands.context import CommandContext
from autoresearch.commands.listings import file_names, listing, sections, shown, within
from autoresearch.commands.plan.arguments import PlanArguments
from autoresearch.commands.plan.setups import Setup, SetupDraft
from autoresearch.model.prompts import Prefix, Question
from autoresearch.repo.manifests import is_lock_file, is_manifest
from autoresearch.review.context.tools import repository_tools
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")
_INTRODUCTIONS = ("README.md", "README.rst", "Makefile")
_FIRST_LINES, _CHARACTERS = 120, 24_000


class Planner:
    def __init__(self, arguments: PlanArguments, context: CommandContext) -> None:
        workspace = context.require_workspace()
        target, tree = workspace.target, workspace.target.head
        self._model, self._scope, self._named = context.model, arguments.scope, target.settings.commands
        given = {
            "The user's request": arguments.text("goal"),
            "The scope, which the user has fixed": "\n".join(arguments.scope),
            "Background": arguments.text("context"),
            "The discussion so far": context.thread,
            "The set-up, which has already run": workspace.plan.settings.setup,
            "The project's test commands": "\n".join(workspace.plan.tests),
            "The project's named commands": "\n".join(f"{name}: {s}" for name, s in self._named.items()),
            "The repository's files": file_names(tree.blobs),
        }
        manifests = [p for p in tree.blobs if "/" not in p and is_manifest(p) and not is_lock_file(p)]
        starts = (listing(tree, path, 1, _FIRST_LINES) for path in (*manifests, *_INTRODUCTIONS))
        self._prefix = Prefix(
            _PROMPTS.render("role.md.j2", from_comment=context.from_comment),
            f"{sections(given)}\n{within(_CHARACTERS, starts)}",
            Setup,
            repository_tools(target),
            f"{target.base.oid}..{tree.oid}",
        )

    def propose(self, drafts: Sequence[SetupDraft]) -> Setup:
        """With the names of commands resolved, and the user's scope in place of the model's."""
        text = _PROMPTS.render("task.md.j2", drafts=drafts, shown=shown)
        setup = self._model.ask(self._prefix, Question(f"plan/{len(drafts)}", text))
        verify, guard = (self._named.get(s.strip(), s).strip() for s in (setup.verify, setup.guard))
        return setup.but(scope=self._scope or setup.scope, verify=verify, guard=guard)
