"""Asks the model for setups, and tries them until one works."""

from collections.abc import Sequence

from autoresearch.commands.context import CommandContext
from autoresearch.commands.plan.arguments import PlanArguments
from autoresearch.commands.plan.rehearsal import rehearse
from autoresearch.commands.plan.report import build_result
from autoresearch.commands.plan.setups import Setup, SetupDraft, is_settled
from autoresearch.commands.prompting import (
    clip_for_prompt,
    file_names,
    join_within,
    listing,
    prefix_with_tools,
    sections,
)
from autoresearch.commands.result import CommandResult
from autoresearch.commands.run_tool import may_run, with_run_tool
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.model.prompts import Question
from autoresearch.progress import say
from autoresearch.repo.manifests import is_lock_file, is_manifest
from autoresearch.text.templates import Templates
from autoresearch.workspace.loading import check_tests_load

_PROMPTS = Templates(__package__, "prompts")
_INTRODUCTIONS = ("README.md", "README.rst", "Makefile")
_FIRST_LINES, _CHARACTERS = 120, 24_000


class Planner:
    def __init__(self, arguments: PlanArguments, context: CommandContext) -> None:
        workspace = context.require_workspace()
        target, tree = workspace.target, workspace.target.head
        self._context, self._scope, self._named = context, arguments.scope, target.settings.commands
        given = {
            "The user's request": arguments.text("goal"),
            "The scope, which the user has fixed": "\n".join(arguments.scope),
            "Background": arguments.text("context"),
            "The discussion so far": context.thread,
            "The set-up, which has already run": workspace.plan.setup,
            "The project's test commands": "\n".join(workspace.plan.tests),
            "The project's named commands": "\n".join(f"{name}: {s}" for name, s in self._named.items()),
            "Data that commands can read, though your tools cannot": "\n".join(
                str(mount.place_in(tree.git.folder) or mount.given) for mount in workspace.executors.mounts
            ),
            "The repository's files": file_names(tree.blobs),
        }
        manifests = [p for p in tree.blobs if "/" not in p and is_manifest(p) and not is_lock_file(p)]
        starts = (listing(tree, path, 1, _FIRST_LINES) for path in (*manifests, *_INTRODUCTIONS))
        role = _PROMPTS.render("role.md.j2", from_comment=context.from_comment, may_run=may_run(context))
        text = f"{sections(given)}\n{join_within(_CHARACTERS, starts)}"
        self._prefix = prefix_with_tools(role, text, Setup, target)

    def propose(self, drafts: Sequence[SetupDraft]) -> Setup:
        """With the names of commands resolved, and the user's scope in place of the model's."""
        text = _PROMPTS.render("task.md.j2", drafts=drafts, clip_for_prompt=clip_for_prompt)
        prefix = with_run_tool(self._prefix, self._context, self._context.require_workspace().target.head)
        setup = self._context.model.ask(prefix, Question(f"plan/{len(drafts)}", text))
        verify, guard = (self._named.get(s.strip(), s).strip() for s in (setup.verify, setup.guard))
        return setup.but(scope=self._scope or setup.scope, verify=verify, guard=guard)


def run(arguments: PlanArguments, context: CommandContext) -> CommandResult:
    if not (goal := arguments.text("goal")):
        raise UsageError(
            "There is no goal to plan for.", 'Give one, as in `autoresearch plan "Make parsing faster"`.'
        )
    workspace = context.require_workspace()
    drafts: list[SetupDraft] = []
    flags = [mount.flag for mount in workspace.executors.mounts]
    try:
        workspace.checkout.hold(workspace.target.head)  # so that nothing is spent where nothing can run
        check_tests_load(workspace, goal)
        planner = Planner(arguments, context)
        while not is_settled(drafts):
            say(f"Writing proposal {len(drafts) + 1}")
            drafts.append(rehearse(planner.propose(drafts), context))
    except UnavailableError as error:
        return build_result(goal, context.commit, drafts, error, flags)
    return build_result(goal, context.commit, drafts, None, flags)
