"""Learns about the code without a model, and prepares what each batch's panel will read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autoresearch.model.client import Model
from autoresearch.model.prompts import Prefix, estimate_tokens
from autoresearch.progress import say
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.context import prompt
from autoresearch.review.context.callers import Callers
from autoresearch.review.context.knowledge.components import component_of
from autoresearch.review.context.knowledge.knowledge import Knowledge
from autoresearch.review.scope import budget
from autoresearch.review.scope.batches import Batch, pack
from autoresearch.review.scope.files import ReviewScope
from autoresearch.text.plaintext import count

_LEAST_ROOM = 1_200


@dataclass(frozen=True)
class BatchPrompt:
    batch: Batch
    prefix: Prefix[ReviewAnswer]
    tokens: int
    estimate: int
    """The input of all its calls, as if nothing were cached."""

    @cached_property
    def paths(self) -> list[str]:
        return self.batch.paths

    @property
    def tier(self) -> budget.SizeTier:
        return budget.tier(self.estimate)


@dataclass(frozen=True)
class BatchPlan:
    """What one gate is to look at."""

    gate: str
    target: ReviewTarget
    scope: ReviewScope
    sizes: Sequence[budget.PanelSize]
    knowledge: Knowledge
    prompts: list[BatchPrompt]

    @cached_property
    def accepted(self) -> list[BatchPrompt]:
        return [each for each in self.prompts if each.tier is not budget.SizeTier.REFUSE]

    def prefix_showing(self, paths: Iterable[str]) -> Prefix[ReviewAnswer]:
        """The prompt with the first of these files that is being reviewed; else one with no code."""
        shown = next((each.prefix for path in paths for each in self.accepted if path in each.paths), None)
        return shown or prompt.prefix(self.target, prompt.context(self.target, ()))


def plan_batches(
    gate: str, target: ReviewTarget, scope: ReviewScope, sizes: Sequence[budget.PanelSize], model: Model
) -> BatchPlan:
    outlines = {file.path: target.outline(file.path) for file in target.change.files if file.reviewable}
    callers = Callers(target, {path: work.touched for path, work in scope.work.items()})
    knowledge = Knowledge(outlines, {p: o for p, o in callers.outlines.items() if p not in outlines})
    shared = estimate_tokens(prompt.context(target, list(scope.work)))
    capacity = budget.batch_capacity(model, shared, sizes[0], sizes[-1])
    prompts = []
    for batch in pack(target, scope.work.values(), capacity, component_of, knowledge.risk):
        code, paths = batch.code, batch.paths
        text = prompt.context(
            target,
            paths,
            code=code,
            callers=callers.describe(paths, max(int(len(code) * budget.CALLERS_SHARE), _LEAST_ROOM)),
            facts=knowledge.digest(paths, max(int(len(code) * budget.FACTS_SHARE), _LEAST_ROOM)),
        )
        tokens = estimate_tokens(text)
        estimate = budget.estimated_tokens(batch.tokens, tokens - batch.tokens, sizes[0])
        prompts.append(BatchPrompt(batch, prompt.prefix(target, text), tokens, estimate))
    say(
        f"Indexed {count(len(outlines), 'file')} ({count(knowledge.entities, 'definition')}, "
        f"{count(knowledge.clusters, 'component')}); {len(scope.work):,} for {gate} to review"
    )
    if large := [each.estimate for each in prompts if each.tier is not budget.SizeTier.PROCEED]:
        say(f"This is large: up to {max(large):,} tokens a batch before caching. A narrower scope costs less")
    return BatchPlan(gate, target, scope, sizes, knowledge, prompts)
