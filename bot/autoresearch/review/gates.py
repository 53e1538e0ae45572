"""Runs the gates on a change: the scanners first, then the review with the tests beside it."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autoresearch.domain.hits import Scan
from autoresearch.domain.proofs import Proof
from autoresearch.domain.results import TestResults
from autoresearch.model.factory import ModelFactory
from autoresearch.parallel import side_by_side
from autoresearch.progress import say
from autoresearch.regression.run import run_project_code
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.checklist import checklist
from autoresearch.review.notices import change_notices, invalid_settings
from autoresearch.review.options import ReviewOptions
from autoresearch.review.pipeline_result import PipelineResult
from autoresearch.review.run import ReviewRun
from autoresearch.review.verdict import Coverage
from autoresearch.sandbox.executors import Executors
from autoresearch.state.review import ReviewState
from autoresearch.text import masking


def run_scanners(target: ReviewTarget, options: ReviewOptions, interrupt: threading.Event) -> Scan:
    # The scanners and the pipeline are imported late, so that running only the tests starts sooner.
    from autoresearch.review.scanners.advisories import with_dependencies
    from autoresearch.review.scanners.sarif_input import read_sarif
    from autoresearch.review.scanners.scanning import scan

    say("Scanning for secrets and known weaknesses")
    found = scan(target, interrupt, options.history)
    # Before anything else reads the files.
    masking.hide(found.secrets)
    root, threshold = options.sarif_root or target.head.git.folder, target.settings.fail_on.severity
    reports = read_sarif(options.sarif, target.change, root, target.head.blobs, threshold)
    return found + (with_dependencies(target, reports) if target.change.scope else reports)


def run_gates(
    target: ReviewTarget,
    previous: ReviewState,
    options: ReviewOptions,
    models: ModelFactory,
    executors: Executors,
    cache: Path | None = None,
    *,
    advisories: Scan | None = None,
    tests: TestResults | None = None,
    scanned: Scan | None = None,
) -> ReviewRun:
    """It writes nothing but the cache. It runs the tests and the scanners, unless their results are given."""
    began, active = time.monotonic(), options.active(target.settings)
    scan = (
        (scanned or run_scanners(target, options, models.interrupt)) + (advisories or Scan())
        if "security" in active
        else None
    )

    def find() -> PipelineResult | None:
        if not (options.posts or scan or "predict" in active or options.counts_checks(target)):
            return None
        from autoresearch.review.pipeline import review

        model = models.client(target.settings, reuse=options.reuse_answers)
        return review(target, previous, scan, options, model, executors)

    def test() -> TestResults:
        return tests or run_project_code(
            target,
            executors,
            cache if options.incremental else None,
            tests="regression" in active,
            ship_commands="ship" in active or (options.for_ship and "regression" in options.gates),
            sandbox=options.sandbox,
        )

    found, tested = side_by_side(find, test)
    coverage = Coverage(
        checks=checklist(target) if "ship" in active else (),
        invalid_settings=invalid_settings(target) if target.settings_only else "",
    )
    override = previous.override_of(target.change.base, target.change.head)
    return ReviewRun(
        target,
        previous,
        options,
        found,
        tested,
        coverage,
        override,
        tuple(change_notices(target)),
        seconds=time.monotonic() - began,
    )


def with_proofs(run: ReviewRun, proofs: Mapping[str, Proof], fixes: Mapping[str, Tree]) -> ReviewRun:
    """The run as it would have been, had these results been known. They are by fingerprint."""
    from autoresearch.review.tracking.hits import add_hits
    from autoresearch.review.tracking.proofs import apply_proofs

    if not (proofs and (found := run.found)):
        return run
    findings = apply_proofs(run.target, found.findings, proofs, fixes)
    findings, hits = add_hits(run.target, found.scan, findings, with_model=bool(found.runs))
    return replace(run, found=replace(found, findings=findings, hits=hits))
