"""Where the audits of the user's own repository keep their records."""

import shutil
from contextlib import suppress
from pathlib import Path

from autoresearch.commands.audit.run import record_name, run_audit
from autoresearch.commands.review.local import branch_of, local_store, staleness
from autoresearch.folders import using
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.git import Git
from autoresearch.repo.history import contains
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.sandbox.executors import Executors
from autoresearch.state.audit import AuditRecord
from autoresearch.values import digest

_RECORD = "?" * 32 + ".json"


def _repository(git: Git) -> str:
    return digest(str(git.folder), length=16)


def records_of(git: Git, cache: Path, name: str = _RECORD) -> list[tuple[Path, AuditRecord]]:
    """Of every branch of this repository, the latest first."""
    records = ((file, AuditRecord.load(file)) for file in cache.glob(f"audits/{_repository(git)}*/{name}"))
    return sorted((pair for pair in records if pair[1].at), key=lambda pair: str(pair[1].at), reverse=True)


def _start(target: ReviewTarget, head: str | None, options: ReviewOptions, cache: Path, file: Path) -> None:
    """A new branch goes on from the latest audit of a commit that it contains."""
    git = target.head.git
    for other, record in records_of(git, cache, file.name):
        if git.commit(record.commit) and contains(git, target.change.head, record.commit):
            for own in other.parent.glob(f"{other.stem}*"):
                shutil.copy(own, file.parent)
            return
    # Release 0.1.0 kept a scope's findings as it did a change's, with no threat model.
    if (state := local_store(target, None, head, options, cache).load()).findings:
        AuditRecord(review=state.but(files={})).save(file)


def audit_local(
    target: ReviewTarget,
    head: str | None,
    options: ReviewOptions,
    models: ModelFactory,
    executors: Executors,
    cache: Path,
) -> ReviewRun:
    """Each branch has a record of its own, so that what another one lacks is never called fixed."""
    git = target.head.git
    folder = cache / "audits" / (_repository(git) + digest(branch_of(git, head or "HEAD"), length=16))
    file = folder / record_name(options.command, target.change.scope)
    # A cache that cannot be written costs money, and stops nothing.
    with suppress(OSError), using(folder):
        if not file.exists():
            _start(target, head, options, cache, file)
    run = run_audit(target, options, models, executors, folder, cache)
    return run.noting(*staleness(git, head or "HEAD", target.change.head))
