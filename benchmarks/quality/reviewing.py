"""Has one arm review one pull request, unless it already has."""

from datetime import UTC, datetime

from autoresearch.commands.predict.stages import Stages
from autoresearch.core.results import Coverage
from autoresearch.core.settings import Depth, Settings
from autoresearch.flows.local import change_subject, review_change
from autoresearch.flows.models import model_for
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.repo.git import Git
from benchmarks.quality import plain
from benchmarks.quality.clones import Commits
from benchmarks.quality.records import PLAIN, Comment, Records, Reviewed

_CUT_OFF = "The review is still running, or was cut off."
_UNCOUNTED = "An earlier attempt was cut off, and its calls and cost are not counted."


def options_for(arm: str, settings: Settings) -> Options:
    """As `autoresearch predict` has them, with these settings in place of the repository's."""
    own = settings if arm == PLAIN else settings.but(depth=Depth(arm))
    return Options(gates=("predict",), command="predict", incremental=False, adjust=lambda _: own)


def _plain(git: Git, commits: Commits, runtime: Runtime, options: Options) -> Reviewed:
    subject = change_subject(git, commits.fork, commits.head, runtime, options)
    return plain.review(subject, model_for(subject.settings, runtime, Standing(), reuse=True))


def _predict(git: Git, commits: Commits, runtime: Runtime, options: Options) -> Reviewed:
    outcome = review_change(git, commits.fork, commits.head, runtime, options)
    review = outcome.review
    files = dict(outcome.documents)["predict"](review, datetime.now(UTC))
    runtime.cache.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (runtime.cache / name).write_text(text, encoding="utf-8")
    stages = {
        stage: [Comment.model_validate(finding, from_attributes=True) for finding in findings]
        for stage, findings in Stages.model_validate_json(files["stages.json"])
    }
    # Not the verdict: a review that has found a blocker fails, finished or not.
    reasons = dict.fromkeys(file.reason for file in review.covered(Coverage.UNREVIEWED))
    return Reviewed(
        model=review.settings.model.name,
        stages=stages,
        usage=review.usage,
        problem=" ".join(reasons),
        notes=review.notes,
    )


def review(arm: str, commits: Commits, records: Records, settings: Settings, runtime: Runtime) -> str:
    """Returns why the review is incomplete, if it is. Stored answers are free, so attempts' costs add up."""
    earlier = records.review(arm)
    if earlier and not earlier.problem:
        return ""
    earlier = earlier or Reviewed(model=settings.model.name)
    notes = (_UNCOUNTED,) if earlier.problem == _CUT_OFF or _UNCOUNTED in earlier.notes else ()
    records.save(arm, earlier.but(problem=_CUT_OFF))
    with commits.borrowed() as git:
        done = (_plain if arm == PLAIN else _predict)(git, commits, runtime, options_for(arm, settings))
    records.save(arm, done.but(usage=earlier.usage + done.usage, notes=notes + done.notes))
    return done.problem
