"""The task with what is needed to understand it, as every role but the critic reads it."""

from collections import Counter

from autoresearch.commands.context import CommandContext
from autoresearch.commands.prompting import file_diff
from autoresearch.commands.reason.panel import GENERAL, PROMPTS
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.fitting import cut_middle
from autoresearch.text.plaintext import clip

# A thread's start sets the question, and its end is where things stand.
_THREAD_END_CHARACTERS = 15_000
_DESCRIPTION_CHARACTERS = 4_000
_DIFF_CHARACTERS = 30_000
_FILES_NAMED = 200


def _diff(target: ReviewTarget) -> str:
    diff = ""
    for file in target.change.files:
        if len(diff) > _DIFF_CHARACTERS:
            break
        diff += file_diff(target, file) + "\n"
    return diff if len(diff) <= _DIFF_CHARACTERS else f"{diff[:_DIFF_CHARACTERS]}\n(the rest is left out)"


def background(task: str, domain: str, context: CommandContext) -> str:
    target, description, diff = context.target, "", ""
    if target and target.change.files:
        description = f"{target.change.title}\n\n{target.change.description}".strip()
        diff = _diff(target)
    return PROMPTS.render(
        "task.md.j2",
        task=task,
        domain="" if domain == GENERAL else domain,
        thread=cut_middle(context.thread.strip(), _THREAD_END_CHARACTERS),
        description=clip(description, _DESCRIPTION_CHARACTERS),
        diff=diff,
    )


def file_list(target: ReviewTarget) -> str:
    """The tools cannot list files, so an author or a critic needs somewhere to start."""
    paths = sorted(target.head.blobs, key=lambda path: (path.count("/"), path))
    folders = Counter(path.rpartition("/")[0] for path in paths[_FILES_NAMED:]).most_common(_FILES_NAMED // 2)
    return PROMPTS.render("repository.md.j2", paths=sorted(paths[:_FILES_NAMED]), folders=sorted(folders))
