"""Has one arm review one pull request, unless it already has."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autoresearch.commands.predict.stages import Stages
from autoresearch.commands.review.local import change_target
from autoresearch.commands.review.report import gate_files
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.git import Git
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import between
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.schema import Depth, Settings
from autoresearch.state.review import ReviewState
from benchmarks.quality import plain
from benchmarks.quality.clones import Commits
from benchmarks.quality.records import HEADLINE, PLAIN, Comment, Records, Reviewed

_CUT_OFF = "The review is still running, or was cut off."
_UNCOUNTED = "An earlier attempt was cut off, and its calls and cost are not counted."


def options_for(arm: str) -> ReviewOptions:
    """The lead reads for both gates at once. A panel is measured without the red team."""
    return ReviewOptions(gates=MODEL_GATES if arm == Depth.AUTO else ("predict",), incremental=False)


def target_for(git: Git, commits: Commits, arm: str, settings: Settings) -> ReviewTarget:
    """With these settings in place of the repository's."""
    target = change_target(git, commits.fork, commits.head, None)
    target = replace(target, settings=settings if arm == PLAIN else settings.but(depth=Depth(arm)))
    return between(target, target.change, target.base, target.head)


def _predict(target: ReviewTarget, models: ModelFactory, folder: Path) -> Reviewed:
    run = run_gates(target, ReviewState(), options_for(target.settings.depth), models, Executors({}))
    review, files = run.review, gate_files(run, "predict", datetime.now(UTC))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    stages = {
        stage: [Comment.model_validate(finding, from_attributes=True) for finding in findings]
        for stage, findings in Stages.model_validate_json(files["stages.json"])
    }
    # predict's own stages leave out the security gate's findings.
    for stage, kept in (
        ("verified", lambda _: True),
        (HEADLINE, review.prominent),
        ("blocking", review.blocks),
    ):
        found = (finding for finding in review.findings if not finding.rule and kept(finding))
        stages[stage] = [Comment.model_validate(finding, from_attributes=True) for finding in found]
    # Not the verdict: a review that has found a blocker fails, finished or not.
    reasons = dict.fromkeys(problem for gate in run.runs.values() for problem in gate.problems)
    return Reviewed(
        model=review.settings.model.name,
        stages=stages,
        usage=review.usage,
        problem=" ".join(reasons),
        notes=(*review.notes, *filter(None, [review.effort])),
    )


def review(arm: str, commits: Commits, records: Records, settings: Settings, models: ModelFactory) -> str:
    """Returns why the review is incomplete, if it is. Stored answers are free, so attempts' costs add up."""
    earlier = records.review(arm)
    if earlier and not earlier.problem:
        return ""
    earlier = earlier or Reviewed(model=settings.model.name)
    notes = (_UNCOUNTED,) if earlier.problem == _CUT_OFF or _UNCOUNTED in earlier.notes else ()
    records.save(arm, earlier.but(problem=_CUT_OFF))
    with commits.borrowed() as git:
        target = target_for(git, commits, arm, settings)
        done = (
            plain.review(target, models.client(settings))
            if arm == PLAIN
            else _predict(target, models, records.workspace(arm))
        )
    records.save(arm, done.but(usage=earlier.usage + done.usage, notes=notes + done.notes))
    return done.problem
