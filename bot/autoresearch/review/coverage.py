"""Accounts for what one model gate looked at, and what it left undone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from autoresearch.domain.results import FileResult, FileStatus
from autoresearch.model.client import Model
from autoresearch.repo.diff import FileChange
from autoresearch.review.context.guidelines import guideline_cuts
from autoresearch.review.reviewers.lead import LeadReview
from autoresearch.review.scope.batches import lines_done
from autoresearch.review.scope.budget import SizeTier
from autoresearch.review.scope.plan import BatchPlan
from autoresearch.review.scope.schedule import least_cost
from autoresearch.review.tracking.account import Trace
from autoresearch.review.tracking.candidates import OVER_BUDGET, CheckedBatch
from autoresearch.state.review import FileRecord
from autoresearch.text.plaintext import count

_TOO_LARGE = (
    "Reviewing these files together would take over 600,000 tokens. Shorten their longest lines, add them "
    "to `paths.ignore`, or lower `predict.personas`."
)


@dataclass(frozen=True)
class GateRun:
    plan: BatchPlan
    batches: list[CheckedBatch]
    traces: list[Trace]
    files: list[FileResult]
    records: dict[str, FileRecord]
    problems: list[str]
    """Why the gate could not finish, each with its next step."""
    notes: list[str]


def _file_result(plan: BatchPlan, file: FileChange, unreviewed: Mapping[str, str]) -> FileResult:
    if file.skipped:
        return FileResult(file.path, FileStatus.SKIPPED, file.skipped)
    if reason := file.refused or unreviewed.get(file.path):
        return FileResult(file.path, FileStatus.UNREVIEWED, reason)
    if file.path in plan.only_renamed:
        return FileResult(file.path, FileStatus.SKIPPED, "renamed, with the same content")
    if work := plan.scope.work.get(file.path):
        why = f"uses {', '.join(sorted(work.uses)[:5])}, which changed" if work.uses else ""
        return FileResult(file.path, FileStatus.REVIEWED, why)
    return FileResult(file.path, FileStatus.UNCHANGED, "same as when it was last reviewed")


def _notes(plan: BatchPlan, batches: Sequence[CheckedBatch], traces: Sequence[Trace]) -> Iterator[str]:
    if stepped := {
        path
        for batch in batches
        if batch.read and batch.raised.voted and batch.level
        for path in batch.prompt.paths
    }:
        yield f"To stay within the spending cap, a smaller panel reviewed {count(len(stepped), 'file')}."
    if alone := {
        path
        for batch in batches
        if batch.read and isinstance(batch.raised, LeadReview) and batch.raised.skipped
        for path in batch.prompt.paths
    }:
        yield f"To stay within the spending cap, only the lead reviewer read {count(len(alone), 'file')}."
    gate = " and ".join(plan.gates)
    if misquoted := sum(trace.raised.gone for trace in traces):
        yield f"The reviewers of {gate} misquoted the code in {count(misquoted, 'finding')}."
    if cut := sum(trace.reason == OVER_BUDGET for trace in traces):
        yield f"Left out {count(cut, 'minor finding')} of {gate}, past the limit of `predict.budget`."
    yield from guideline_cuts(plan.target)


def gate_runs(
    plan: BatchPlan, batches: list[CheckedBatch], traces: list[Trace], problems: list[str], model: Model
) -> dict[str, GateRun]:
    """Gates that share a reading differ only in their candidates."""
    reasons = [(each, _TOO_LARGE) for each in plan.prompts if each.tier is SizeTier.REFUSE]
    if waiting := plan.accepted[len(batches) :]:
        why = model.halted or model.out_of_budget(least_cost(waiting[0], model))
        reasons += [(each, str(why)) for each in waiting]
    reasons += [(batch.prompt, str(batch.error)) for batch in batches if not batch.read]
    unreviewed = {path: reason for each, reason in reasons for path in each.paths}
    files = [_file_result(plan, file, unreviewed) for file in plan.target.change.files]
    done = lines_done(plan.scope.work.values(), (batch.prompt.batch for batch in batches if batch.read))
    problems = list(dict.fromkeys(problems + [f.reason for f in files if f.status is FileStatus.UNREVIEWED]))
    records, notes = plan.scope.records_without(unreviewed, done), list(_notes(plan, batches, traces))
    return {
        gate: GateRun(
            plan, batches, [t for t in traces if t.raised.gate == gate], files, records, problems, notes
        )
        for gate in plan.gates
    }
