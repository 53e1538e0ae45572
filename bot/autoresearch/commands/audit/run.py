"""Audits whole files, going on from the record of the last audit."""

from dataclasses import replace
from pathlib import Path

from autoresearch.commands.audit.readings import readings_of
from autoresearch.domain.hits import Scan
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.gates import run_gates, run_scanners
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.review.tracking.accepted import accepted_as_known
from autoresearch.review.tracking.audit_fixes import as_still_open, code_hashes, confirm_fixes, set_apart
from autoresearch.sandbox.executors import Executors
from autoresearch.state.accepted import read_accepted
from autoresearch.state.audit import AuditRecord
from autoresearch.values import digest


def record_name(command: str, scope: tuple[str, ...]) -> str:
    return f"{digest(command, sorted(scope))}.json"


def _audit(
    target: ReviewTarget,
    record: AuditRecord,
    options: ReviewOptions,
    models: ModelFactory,
    executors: Executors,
    cache: Path | None,
) -> ReviewRun:
    # First, since nothing may read a file before its secrets are known.
    scan = run_scanners(target, options, models.interrupt) if options.command == "security" else None
    earlier, with_model = record.review.findings, not options.model_off
    unchanged = {name for name, _ in code_hashes(target, earlier).items() & record.code.items()}
    judged, apart = set_apart(target, earlier, unchanged, with_model=with_model)
    known = list(accepted_as_known(target, options.command, earlier)) if with_model else []
    previous = record.review.but(findings=(*judged, *known))
    run = run_gates(target, previous, options, models, executors, cache, scanned=scan)
    assert run.found
    # A definition in another file has changed, and may be where the fix was made.
    users = {path for gate in run.runs.values() for path, work in gate.plan.scope.work.items() if work.uses}
    unchanged -= {f.fingerprint for f in earlier if not f.rule and f.place.path in users}
    findings, silent = confirm_fixes(target, scan or Scan(), judged, run.found.findings, unchanged)
    return replace(
        run,
        previous=record.review,
        found=replace(run.found, findings=as_still_open(findings, earlier)),
        unchecked=(*apart, *silent),
        readings=record.readings,
    )


def _record(run: ReviewRun, old: AuditRecord) -> AuditRecord:
    apart = {each.finding.fingerprint: each.finding for each in run.unchecked}
    findings = {finding.fingerprint: finding for finding in run.state.findings}
    # A hit takes the place of what was set apart, unless that is a model's fuller account of it.
    findings |= {name: f for name, f in apart.items() if name not in findings or not f.rule}
    return AuditRecord(
        commit=run.target.change.head,
        at=run.at,
        review=run.state.but(findings=tuple(findings.values())),
        readings=tuple(readings_of(run, run.options.command)) if run.runs else old.readings,
        code=code_hashes(run.target, findings.values()) | {k: v for k, v in old.code.items() if k in apart},
        reported=run.review.findings,
    )


def run_audit(
    target: ReviewTarget,
    options: ReviewOptions,
    models: ModelFactory,
    executors: Executors,
    folder: Path,
    cache: Path | None = None,
) -> ReviewRun:
    """`target` is a scope. `folder` keeps the record, and may be moved to another machine."""
    # If it is broken, that is said before any money is spent.
    read_accepted(target.rules)
    file = folder / record_name(options.command, target.change.scope)
    record = AuditRecord.load(file)
    options = replace(options, history=file.with_name(f"{file.stem}-history.json"))
    run = _audit(target, record, options, models, executors, cache)
    _record(run, record).save(file)
    return run
