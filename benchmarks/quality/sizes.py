"""How large each pull request is, worked out without asking the model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.model.prompts import estimate_tokens
from autoresearch.review.reviewers.choice import plan_review, reviewers_for
from autoresearch.settings.schema import Depth, Settings
from autoresearch.state.review import ReviewState
from benchmarks.quality import plain
from benchmarks.quality.clones import Commits
from benchmarks.quality.labels import PullRequest
from benchmarks.quality.records import PLAIN
from benchmarks.quality.reviewing import options_for, target_for


def _measure(commits: Commits, depths: Sequence[str], settings: Settings) -> list[object]:
    with commits.borrowed() as git:
        target = target_for(git, commits, PLAIN, settings)
        files = [file for file in target.change.files if file.reviewable]
        prefix = plain.prefix(target)
        cells: list[object] = [
            f"{len(files)} of {len(target.change.files)}",
            sum(1 for file in files for mark in "+-" for _ in file.lines(mark)),
            f"{estimate_tokens(prefix.system + prefix.context):,}",
        ]
        for depth in depths:
            asked, options = replace(target, settings=settings.but(depth=Depth(depth))), options_for(depth)
            (reviewer,), model = reviewers_for(asked, options), ModelFactory(Access()).client(settings)
            briefs = plan_review(reviewer, asked, ReviewState(), options, (), model).prompts
            cells.append(f"{len(briefs)} ({' + '.join(f'{brief.tokens:,}' for brief in briefs)})")
    return cells


def sizes(commits: Mapping[PullRequest, Commits], arms: Sequence[str], settings: Settings) -> str:
    depths = [arm for arm in arms if arm != PLAIN]
    columns = ["Pull request", "Counted labels", "Files to review", "Changed lines", "Plain tokens"]
    columns += [f"Batches, {depth} (tokens)" for depth in depths]
    rows: list[Sequence[object]] = [
        [pull.name, sum(label.counts for label in pull.valid), *_measure(found, depths, settings)]
        for pull, found in commits.items()
    ]
    rows[:0] = [columns, ["---"] * len(columns)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
