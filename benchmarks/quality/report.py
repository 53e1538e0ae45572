"""The saved results as Markdown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autoresearch.domain.usage import Usage
from autoresearch.text.templates import Templates
from benchmarks.quality.labels import PullRequest
from benchmarks.quality.records import HEADLINE, PLAIN, Judgement, Reviewed
from benchmarks.quality.scoring import NEAR_LINES, Same, Tally, f1_interval, same_place, score, total

TEMPLATES = Templates("benchmarks.quality", "templates")


@dataclass(frozen=True)
class Case:
    pull: PullRequest
    reviews: dict[str, Reviewed | None]
    """For each arm that is compared."""
    judgement: Judgement | None

    @property
    def finished(self) -> dict[str, Reviewed]:
        return {arm: review for arm, review in self.reviews.items() if review and not review.problem}

    @property
    def judged(self) -> Same | None:
        """None unless the judge has seen every comment and label."""
        comments = [comment for review in self.finished.values() for comment in review.comments]
        if not (self.judgement and self.judgement.covers(self.pull, comments)):
            return None
        same = self.judgement.same
        return lambda comment, label: label.key in same[comment.key]


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{100 * share:.1f}"


def _difference(ours: Sequence[Tally], baseline: Sequence[Tally]) -> str:
    difference = f"{100 * (total(ours).f1 - total(baseline).f1):+.1f}"
    if len(ours) < 2:
        return difference
    low, high = f1_interval(ours, baseline)
    return f"{difference} ({100 * low:+.1f} to {100 * high:+.1f})"


def _table(cases: Sequence[Case], same: Callable[[Case], Same | None]) -> dict[str, object]:
    tallies: dict[tuple[str, str], list[Tally]] = {}
    matched = [(case, matcher) for case in cases if (matcher := same(case))]
    for case, matcher in matched:
        for arm, review in case.finished.items():
            for stage, comments in review.stages.items():
                tallies.setdefault((arm, stage), []).append(score(comments, case.pull, matcher).tally)
    baselines = {stage: some for (arm, stage), some in tallies.items() if arm == PLAIN}
    rows = []
    for (arm, stage), some in tallies.items():
        whole = total(some)
        figures = map(_percent, (whole.precision, whole.recall, whole.f1))
        versus = ["" if arm == PLAIN else _difference(some, baseline) for baseline in baselines.values()]
        counts = (
            whole.hits,
            whole.comments,
            f"{whole.comments / len(some):.1f}",
            whole.rejected,
            whole.other,
        )
        rows.append([arm, f"**{stage}**" if stage == HEADLINE else stage, *figures, *counts, *versus])
    labels = sum(label.counts for case, _ in matched for label in case.pull.valid)
    return {"rows": rows, "baselines": list(baselines), "pulls": len(matched), "labels": labels}


def report(cases: Sequence[Case], arms: Sequence[str]) -> str:
    """Every arm is scored on the same pull requests: those that all of them finished."""
    scored = [case for case in cases if len(case.finished) == len(arms)]
    return TEMPLATES.render(
        "report.md.j2",
        cases=cases,
        scored=scored,
        near=NEAR_LINES,
        models=sorted({review.model for case in scored for review in case.finished.values()}),
        tables={
            "Matched by the judge": _table(scored, lambda case: case.judged),
            "Matched by place": _table(scored, lambda _: same_place),
        },
        usage={arm: sum((case.finished[arm].usage for case in scored), Usage()) for arm in arms},
        judging=sum((case.judgement.usage for case in scored if case.judgement), Usage()),
    )


def details(case: Case) -> str:
    """What each arm's headline missed, with the last stage that had it, and what it raised in vain."""
    same, arms = case.judged or same_place, {}
    for arm, review in case.finished.items():
        scores = {stage: score(comments, case.pull, same) for stage, comments in review.stages.items()}
        misses = [
            (label, next((stage for stage in reversed(scores) if label not in scores[stage].misses), ""))
            for label in scores[HEADLINE].misses
        ]
        arms[arm] = (misses, scores[HEADLINE])
    return TEMPLATES.render("details.md.j2", case=case, arms=arms)
