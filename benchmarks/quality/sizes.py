"""How large each pull request is, worked out without asking the model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autoresearch.commands.predict.gate import predict
from autoresearch.core.settings import Depth, Settings
from autoresearch.flows.local import change_subject
from autoresearch.flows.models import model_for
from autoresearch.flows.runtime import Runtime, Standing
from autoresearch.incremental.model_gate import Brought
from autoresearch.model.access import Access
from autoresearch.model.prompts import estimate_tokens
from benchmarks.quality import plain
from benchmarks.quality.clones import Commits
from benchmarks.quality.labels import PullRequest
from benchmarks.quality.records import PLAIN
from benchmarks.quality.reviewing import options_for

# With no key, predict plans its batches and sends nothing.
_KEYLESS = Runtime(Access(), Path(), lambda _: None, lasting=False)


def _measure(commits: Commits, depths: Sequence[str], settings: Settings) -> list[object]:
    with commits.borrowed() as git:
        subject = change_subject(git, commits.fork, commits.head, _KEYLESS, options_for(PLAIN, settings))
        files = [file for file in subject.change.files if file.reviewable]
        prefix = plain.prefix(subject)
        cells: list[object] = [
            f"{len(files)} of {len(subject.change.files)}",
            sum(1 for file in files for mark in "+-" for _ in file.lines(mark)),
            f"{estimate_tokens(prefix.system + prefix.context):,}",
        ]
        for depth in depths:
            model = model_for(settings, _KEYLESS, Standing(), reuse=False)
            at_depth = replace(subject, settings=settings.but(depth=Depth(depth)))
            briefs = predict(Brought(at_depth, model, {}, (), _KEYLESS.progress)).reconnaissance.briefs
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
