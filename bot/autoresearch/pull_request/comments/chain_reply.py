"""One comment for all that a chain has come to, within GitHub's limit."""

from collections.abc import Sequence

from autoresearch.commands.chains.chain import Chain
from autoresearch.domain.usage import Usage
from autoresearch.github.replies import REPLY_BYTES
from autoresearch.reports import replies
from autoresearch.reports.markdown import summary
from autoresearch.review.run import ReviewRun
from autoresearch.text.markdown import inline

_TEXT_BYTES = REPLY_BYTES - 1000


def chain_reply(
    chain: Chain, patch: str, notes: Sequence[str], repository_url: str, reserved: int = 0
) -> str:
    """`reserved` bytes of the comment are needed for something else."""
    limit = _TEXT_BYTES - reserved
    last = chain.steps[-1].done
    model = last.review.settings.model.name if isinstance(last, ReviewRun) else last.model
    usage = sum((step.usage for step in chain.steps), Usage())
    ending = [replies.patch(patch, limit // 2)] if patch else []
    runs = [step.done for step in chain.steps if not isinstance(step.done, ReviewRun)]
    of_model = dict.fromkeys(note for run in runs for note in run.notes)
    ending += map(inline, [*notes, *of_model])
    if runs or len(chain.steps) > 1:  # A review on its own has stated its cost already.
        ending.append(replies.footer(usage, model))
    room = (limit - len("\n\n".join(ending).encode())) // len(chain.steps) - 10
    parts = (
        summary(done.review, limit=room, repository_url=repository_url)
        if isinstance(done, ReviewRun)
        else done.output.reply(room)
        for done in (step.done for step in chain.steps)
    )
    return "\n\n".join(["\n\n---\n\n".join(part.rstrip() for part in parts), *ending])
