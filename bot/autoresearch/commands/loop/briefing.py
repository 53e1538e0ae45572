"""What the model is shown: the goal, how it is measured, and the code that it may change."""

from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.prompting import clip_for_prompt, file_names, join_within, listing, sections
from autoresearch.commands.ratchet.attempts import round_metric
from autoresearch.commands.ratchet.loop import Ratchet
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import Tree
from autoresearch.text.templates import Templates
from autoresearch.workspace.edit_policy import EditPolicy

PROMPTS = Templates(__package__, "prompts")
_EDITABLE_CHARACTERS, _JUDGES_CHARACTERS = 80_000, 16_000
_FILES_READ = 60


def context(arguments: LoopArguments, thread: str, tree: Tree, policy: EditPolicy) -> str:
    """It changes only when an attempt is kept, so the attempts between share the prompt cache."""
    given = {
        "The user's request": arguments.text("goal"),
        "The metric": arguments.text("metric"),
        "Verify, which prints it": arguments.script("verify"),
        "Guard, which must pass": arguments.script("guard") or "The project's tests, if it has any.",
        "Background": arguments.text("context"),
        "The discussion so far": thread,
    }
    editable, request = policy.editable(tree), "\n".join(given.values())
    likeliest = sorted(
        editable, key=lambda path: (path.rpartition("/")[2] not in request, not is_source(path))
    )
    return PROMPTS.render(
        "context.md.j2",
        given=sections(given),
        scope=clip_for_prompt("\n".join(policy.scope)),
        editable=file_names(editable),
        code=join_within(_EDITABLE_CHARACTERS, (listing(tree, path) for path in likeliest[:_FILES_READ])),
        judges=join_within(_JUDGES_CHARACTERS, (listing(tree, path) for path in sorted(policy.judges))),
        others=file_names(tree.blobs.keys() - editable),
    )


def task(ratchet: Ratchet, output: str, noisy: bool) -> str:
    return PROMPTS.render(
        "task.md.j2",
        direction=ratchet.direction,
        baseline=round_metric(ratchet.baseline),
        best=round_metric(ratchet.best),
        output=output,
        noisy=noisy,
    )
