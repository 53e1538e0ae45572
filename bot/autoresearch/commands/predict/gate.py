"""predict as a gate: from a change and the last review's state to findings and a result."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from autoresearch.commands.predict import budget
from autoresearch.commands.predict.examination import Examination, Examiner
from autoresearch.commands.predict.panel import PROMPTS, Panel, panels
from autoresearch.commands.predict.reconnaissance import Brief, Reconnaissance, reconnoitre
from autoresearch.core.findings import Finding
from autoresearch.core.plaintext import count
from autoresearch.core.results import Coverage, FileResult
from autoresearch.core.settings import Settings
from autoresearch.core.state import FileRecord
from autoresearch.core.values import digest
from autoresearch.evidence import briefing
from autoresearch.evidence.answers import Answer
from autoresearch.evidence.subject import Subject
from autoresearch.incremental.batches import lines_done
from autoresearch.incremental.ledger import Ledger
from autoresearch.incremental.novelty import Novelty, assess
from autoresearch.incremental.rechecks import recheck_all
from autoresearch.incremental.schedule import run_within_budget
from autoresearch.incremental.tracking import follow
from autoresearch.model.client import Model

_TOO_LARGE = "One batch would take over 600,000 tokens. Shorten its longest lines, or use fewer personas."
_SMALLEST_PANEL = 3


@dataclass(frozen=True)
class Prediction:
    panel: Panel
    reconnaissance: Reconnaissance
    examinations: list[Examination]
    findings: list[Finding]
    """Every finding to remember, open or closed."""
    provisional: list[Finding]
    """From batches that did not finish. They are shown, and the next run judges them properly."""
    files: list[FileResult]
    records: dict[str, FileRecord]
    problems: list[str]
    """Why the gate could not finish, each with its next step."""
    notes: list[str]


def _method(settings: Settings) -> str:
    """A hash of all that shapes a file's review, other than the file."""
    return digest(
        PROMPTS.version(),
        briefing.PROMPTS.version(),
        Answer.model_json_schema(),
        settings.model_dump(mode="json", include={"depth", "fail_on", "predict"}),
        settings.model.name,
        settings.model.effort,
    )


def _coverage(subject: Subject, novelty: Novelty, unreviewed: Mapping[str, str]) -> list[FileResult]:
    files = []
    for file in subject.change.files:
        if file.skipped:
            files.append(FileResult(file.path, Coverage.SKIPPED, file.skipped))
        elif reason := file.refused or unreviewed.get(file.path):
            files.append(FileResult(file.path, Coverage.UNREVIEWED, reason))
        elif work := novelty.work.get(file.path):
            why = f"uses {', '.join(sorted(work.uses)[:5])}, which changed" if work.uses else ""
            files.append(FileResult(file.path, Coverage.REVIEWED, why))
        else:
            files.append(FileResult(file.path, Coverage.UNCHANGED, "same as when it was last reviewed"))
    return files


def _notes(examinations: Sequence[Examination], panel: Panel, model: Model) -> list[str]:
    notes = []
    if stepped := {path for e in examinations if e.panel != panel and not e.error for path in e.paths}:
        notes.append(
            f"To stay within the spending cap, a smaller panel reviewed {count(len(stepped), 'file')}."
        )
    if misquoted := sum(examination.misquoted for examination in examinations):
        notes.append(f"Dropped {count(misquoted, 'finding')} that quoted code which is not in the file.")
    if model.price_note and model.usage.calls:
        notes.append(model.price_note)
    return notes


def _examine_all(examiner: Examiner, briefs: Sequence[Brief], ladder: Sequence[Panel]) -> list[Examination]:
    model = examiner.model
    costs = [[budget.estimated_cost(model, brief.tokens, panel) for panel in ladder] for brief in briefs]
    parallel = math.ceil(examiner.subject.settings.model.concurrency / _SMALLEST_PANEL)

    def examine(number: int, level: int) -> Examination:
        return examiner.examine(briefs[number].prefix, briefs[number].paths, ladder[level])

    return run_within_budget(model, costs, parallel, examine)


def predict(
    subject: Subject,
    model: Model,
    records: Mapping[str, FileRecord],
    earlier: Sequence[Finding],
    progress: Callable[[str], None],
) -> Prediction:
    settings = subject.settings
    ladder = panels(settings.depth, settings.predict)
    novelty = assess(subject, records, _method(settings))
    known = reconnoitre(subject, novelty, model, ladder, progress)
    briefs = [brief for brief in known.briefs if brief.tier is not budget.Tier.REFUSE]
    prefixes = {path: brief.prefix for brief in reversed(briefs) for path in brief.paths}
    carried, problems = recheck_all(subject, model, follow(subject, novelty, earlier), prefixes, progress)
    ledger = Ledger(carried, settings.fail_on.severity)
    examinations = _examine_all(Examiner(subject, model, novelty, ledger, progress), briefs, ladder)

    unreviewed = {path: _TOO_LARGE for b in known.briefs if b.tier is budget.Tier.REFUSE for path in b.paths}
    for brief in briefs[len(examinations) :]:
        unreviewed |= dict.fromkeys(brief.paths, str(model.halted or model.out_of_budget()))
    provisional = Ledger([], settings.fail_on.severity)
    for examination in examinations:
        if examination.error:
            unreviewed |= dict.fromkeys(examination.paths, str(examination.error))
        for finding in examination.findings:
            book = provisional if examination.error and not finding.upheld else ledger
            book.enter(finding, examination.same_as.get(finding.fingerprint, ""))
    finished = [brief.batch for brief, e in zip(briefs, examinations, strict=False) if not e.error]
    files = _coverage(subject, novelty, unreviewed)
    problems += [file.reason for file in files if file.status is Coverage.UNREVIEWED]
    return Prediction(
        panel=ladder[0],
        reconnaissance=known,
        examinations=examinations,
        findings=ledger.findings,
        provisional=[finding for finding in provisional.findings if ledger.is_unknown(finding)],
        files=files,
        records=novelty.records_without(unreviewed, lines_done(novelty.work.values(), finished)),
        problems=list(dict.fromkeys(problems)),
        notes=_notes(examinations, ladder[0], model),
    )
