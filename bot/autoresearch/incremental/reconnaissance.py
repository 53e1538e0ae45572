"""Learns about the code without a model, and prepares what each batch's panel will read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autoresearch.core.plaintext import count
from autoresearch.evidence import briefing
from autoresearch.evidence.answers import Answer
from autoresearch.evidence.callers import Callers
from autoresearch.evidence.knowledge import Knowledge, component_of
from autoresearch.evidence.subject import Subject
from autoresearch.incremental import budget
from autoresearch.incremental.batches import Batch, pack
from autoresearch.incremental.novelty import Novelty
from autoresearch.model.client import Model
from autoresearch.model.prompts import Prefix, estimate_tokens

_LEAST_ROOM = 1_200


@dataclass(frozen=True)
class Brief:
    batch: Batch
    prefix: Prefix[Answer]
    tokens: int
    estimate: int
    """The input of all its calls, as if nothing were cached."""

    @property
    def paths(self) -> list[str]:
        return self.batch.paths

    @property
    def tier(self) -> budget.Tier:
        return budget.tier(self.estimate)


@dataclass(frozen=True)
class Reconnaissance:
    knowledge: Knowledge
    briefs: list[Brief]


def reconnoitre(
    gate: str,
    subject: Subject,
    novelty: Novelty,
    model: Model,
    ladder: Sequence[budget.Size],
    progress: Callable[[str], None],
) -> Reconnaissance:
    outlines = {file.path: subject.outline(file.path) for file in subject.change.files if file.reviewable}
    callers = Callers(subject, {path: work.touched for path, work in novelty.work.items()})
    knowledge = Knowledge(
        outlines, {p: outline for p, outline in callers.outlines.items() if p not in outlines}
    )
    shared = estimate_tokens(briefing.context(subject, list(novelty.work)))
    capacity = budget.batch_capacity(model, shared, ladder[0], ladder[-1])
    briefs = []
    for batch in pack(subject, novelty.work.values(), capacity, component_of, knowledge.risk):
        code, paths = batch.code, batch.paths
        text = briefing.context(
            subject,
            paths,
            code=code,
            callers=callers.describe(paths, max(int(len(code) * budget.CALLERS_SHARE), _LEAST_ROOM)),
            facts=knowledge.digest(paths, max(int(len(code) * budget.FACTS_SHARE), _LEAST_ROOM)),
        )
        tokens = estimate_tokens(text)
        estimate = budget.estimated_tokens(batch.tokens, tokens - batch.tokens, ladder[0])
        briefs.append(Brief(batch, briefing.prefix(subject, text), tokens, estimate))
    progress(
        f"Indexed {count(len(outlines), 'file')} ({count(knowledge.entities, 'definition')}, "
        f"{count(knowledge.clusters, 'component')}); {len(novelty.work):,} for {gate} to review"
    )
    if large := [brief.estimate for brief in briefs if brief.tier is not budget.Tier.PROCEED]:
        progress(
            f"This is large: up to {max(large):,} tokens a batch before caching. A narrower scope costs less"
        )
    return Reconnaissance(knowledge, briefs)
