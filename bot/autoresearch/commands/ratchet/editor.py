"""Asks the model for one change, and tells it how the earlier ones fared."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autoresearch.commands.context import CommandContext
from autoresearch.commands.prompting import PROMPTS, Described, prefix_with_tools
from autoresearch.commands.ratchet.attempts import Attempt, round_metric
from autoresearch.commands.run_tool import may_run, with_run_tool
from autoresearch.domain.proofs import Edit
from autoresearch.model.prompts import Question
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import clip

_LISTED, _IN_FULL = 40, 3
_DETAIL_CHARACTERS = 4_000


class Revision(Described):
    """One change."""

    explanation: str
    """Why this change should work, in one to three sentences. With no edits: why you have none to offer."""
    description: str
    """What it does, as a commit's subject: imperative, and at most 70 characters."""
    edits: tuple[Edit, ...]


def _check(revision: Revision) -> str | None:
    return None if revision.description.strip() or not revision.edits else "`description` is empty"


def ask_for_revision(
    context: CommandContext,
    tree: Tree,
    log: Sequence[Attempt],
    *,
    role: str,
    code: str,
    task: str,
    topic: str = "",
) -> Revision:
    """The tools work on `tree`. The last few attempts that failed on this `topic` are shown in full."""
    target = replace(context.require_workspace().target, head=tree)
    failed = [attempt for attempt in log[1:] if attempt.topic == topic and not attempt.kept]
    detail = partial(clip, length=_DETAIL_CHARACTERS)
    history = PROMPTS.render(
        "attempts.md.j2",
        attempts=log[1:][-_LISTED:],
        failed=failed[-_IN_FULL:],
        round_metric=round_metric,
        detail=detail,
    )
    rules = PROMPTS.render("editing.md.j2", may_run=may_run(context))
    prefix = with_run_tool(prefix_with_tools(f"{role}\n{rules}", code, Revision, target), context, tree)
    return context.model.ask(prefix, Question(f"revision/{len(log)}", f"{task}\n{history}", _check))
