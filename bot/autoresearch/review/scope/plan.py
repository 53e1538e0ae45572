"""Learns about the code without a model, and prepares what each batch's reviewers will read."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autoresearch.domain.findings import Finding
from autoresearch.model.client import Model
from autoresearch.model.prompts import Prefix, estimate_tokens
from autoresearch.progress import say
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.context import prompt
from autoresearch.review.context.briefing import Briefing
from autoresearch.review.context.callers import Callers
from autoresearch.review.context.knowledge.components import component_of
from autoresearch.review.context.knowledge.knowledge import Knowledge
from autoresearch.review.context.related import RelatedCode
from autoresearch.review.scope import budget
from autoresearch.review.scope.batches import Batch, excerpt_start, pack, widen_batch
from autoresearch.review.scope.files import ReviewScope
from autoresearch.review.scope.priority import audit_priority
from autoresearch.review.scope.risk import (
    SECURITY_SPECIALITIES,
    Risk,
    call_for_specialist,
    files_with_hits,
    is_pure_rename,
    risks_of,
)
from autoresearch.text.plaintext import count

_LEAST_ROOM = 1_200
_ALONE_TOKENS = 10_000
_MOST_NAMED = 5
# More than any file gets from its outline alone.
_MARKED = 1_000


@dataclass(frozen=True)
class BatchPrompt:
    batch: Batch
    prefix: Prefix[ReviewAnswer]
    tokens: int
    estimate: int
    """The input of all its calls, as if nothing were cached."""
    sizes: Sequence[budget.PanelSize] = ()
    """Who reads it, from full depth to the lowest."""
    risks: Sequence[Risk] = ()
    """What triage has marked, the gravest first."""

    @cached_property
    def paths(self) -> list[str]:
        return self.batch.paths

    @property
    def tier(self) -> budget.SizeTier:
        return budget.tier(self.estimate)


@dataclass(frozen=True)
class BatchPlan:
    """What one reviewer is to look at."""

    gates: tuple[str, ...]
    target: ReviewTarget
    scope: ReviewScope
    knowledge: Knowledge
    prompts: list[BatchPrompt]
    by_lead: bool = False
    only_renamed: Collection[str] = ()
    """The files that triage has passed without a model."""
    briefing: Briefing = field(default_factory=Briefing)
    threadless: Callable[[Sequence[Finding]], Collection[str]] | None = None
    """The fingerprints of those among some remarks that may be folded, even if they are upheld."""

    @cached_property
    def accepted(self) -> list[BatchPrompt]:
        return [each for each in self.prompts if each.tier is not budget.SizeTier.REFUSE]

    def prefix_showing(self, paths: Sequence[str]) -> Prefix[ReviewAnswer]:
        """The prompt with the first of these files that is being read; else one with its change alone."""
        shown = next((each.prefix for path in paths for each in self.accepted if path in each.paths), None)
        return shown or prefix_alone(self.target, paths)


def prefix_alone(target: ReviewTarget, paths: Sequence[str]) -> Prefix[ReviewAnswer]:
    """A prompt with the change to the first of these files that has one."""
    files = (target.change.by_path.get(path) for path in paths)
    file = next((file for file in files if file and file.reviewable), None)
    code = excerpt_start(target, file, _ALONE_TOKENS) if file else ""
    return prompt.prefix(target, prompt.context(target, [file.path] if file else (), code))


def _index(gates: Sequence[str], target: ReviewTarget, scope: ReviewScope) -> tuple[Callers, Knowledge]:
    outlines = scope.outlines
    callers = Callers(target, {path: work.touched for path, work in scope.work.items()})
    knowledge = Knowledge(outlines, {p: o for p, o in callers.outlines.items() if p not in outlines})
    say(
        f"Indexed {count(len(outlines), 'file')} ({count(knowledge.entities, 'definition')}, "
        f"{count(knowledge.clusters, 'component')}); {len(scope.work):,} for {' and '.join(gates)} to review"
    )
    return callers, knowledge


def _room(code: str, share: float) -> int:
    return max(int(len(code) * share), _LEAST_ROOM)


def largest_files(prompts: Sequence[BatchPrompt]) -> str:
    """Says where the money goes, and how to spend less."""
    tokens: Counter[str] = Counter()
    for piece in (piece for each in prompts for piece in each.batch.pieces):
        tokens[piece.path] += piece.tokens
    named = ", ".join(f"`{path}` ({number:,})" for path, number in tokens.most_common(_MOST_NAMED))
    return (
        f"The files to read have {tokens.total():,} tokens; the largest: {named}. "
        "To spend less, narrow the scope or add files to paths.ignore."
    )


def plan_for_panel(
    gates: tuple[str, ...],
    target: ReviewTarget,
    scope: ReviewScope,
    sizes: Sequence[budget.PanelSize],
    findings: Sequence[Finding],
    model: Model,
) -> BatchPlan:
    """`findings` hold the scanners' hits, which bring a file forward in an audit."""
    callers, knowledge = _index(gates, target, scope)
    with_hits = files_with_hits(findings)
    priority = (
        {path: audit_priority(path, scope.outlines[path], with_hits) for path in scope.work}
        if target.change.scope
        else {}
    )

    def component(path: str) -> str:
        """A folder's tests and helpers do not come forward with its entry points."""
        return f"{priority.get(path)} {component_of(path)}"

    def urgency(path: str) -> int:
        return knowledge.risk(path) + _MARKED * priority.get(path, 0)

    shared = estimate_tokens(prompt.context(target, list(scope.work)))
    capacity = budget.batch_capacity(model, shared, sizes[0], sizes[-1])
    prompts = []
    for batch in pack(target, scope.work.values(), capacity, component, urgency):
        code, paths = batch.code, batch.paths
        text = prompt.context(
            target,
            paths,
            code=code,
            callers=callers.describe(paths, _room(code, budget.CALLERS_SHARE)),
            facts=knowledge.digest(paths, _room(code, budget.FACTS_SHARE)),
        )
        tokens = estimate_tokens(text)
        estimate = budget.estimated_tokens(batch.tokens, tokens - batch.tokens, sizes[0])
        prompts.append(BatchPrompt(batch, prompt.prefix(target, text), tokens, estimate, sizes))
    if large := [each.estimate for each in prompts if each.tier is not budget.SizeTier.PROCEED]:
        say(f"This is large: up to {max(large):,} tokens a batch before caching. {largest_files(prompts)}")
    return BatchPlan(gates, target, scope, knowledge, prompts)


def plan_for_lead(
    gates: tuple[str, ...],
    target: ReviewTarget,
    scope: ReviewScope,
    findings: Sequence[Finding],
    model: Model,
) -> BatchPlan:
    """`findings` hold the scanners' hits, which count as risk."""
    callers, knowledge = _index(gates, target, scope)
    renamed = {path for path, work in scope.work.items() if is_pure_rename(work.file)}
    work = {path: each for path, each in scope.work.items() if path not in renamed}
    risks = risks_of(target, work.values(), findings, callers)
    if "predict" not in gates:
        risks = [risk for risk in risks if risk.field in SECURITY_SPECIALITIES]
    marked = {risk.path for risk in risks}

    def urgency(path: str) -> int:
        return knowledge.risk(path) + _MARKED * (path in marked)

    capacity = budget.lead_capacity(model, estimate_tokens(prompt.context(target, list(work))))
    related, prompts = RelatedCode(target, work, callers), []
    for batch in pack(target, work.values(), capacity, component_of, urgency):
        paths = batch.paths
        wider, others = related.beside(paths, budget.related_room(batch.tokens))
        code = widen_batch(target, batch, work, wider)
        facts = knowledge.digest(paths, _room(code, budget.FACTS_SHARE))
        text = prompt.context(target, paths, code=code, related=others, facts=facts)
        tokens, own = estimate_tokens(text), [risk for risk in risks if risk.path in paths]
        sizes = [budget.PanelSize(seats, 0) for seats in (1 + bool(call_for_specialist(own)), 1)]
        prompts.append(BatchPrompt(batch, prompt.prefix(target, text), tokens, tokens, sizes, own))
    return BatchPlan(gates, target, scope, knowledge, prompts, by_lead=True, only_renamed=renamed)
