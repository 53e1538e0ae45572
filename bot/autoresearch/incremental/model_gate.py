"""The frame of a gate that asks a model: what to look at, in which batches, and what was left undone."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from autoresearch.core.findings import Finding
from autoresearch.core.plaintext import count
from autoresearch.core.results import Coverage, FileResult
from autoresearch.core.state import FileRecord
from autoresearch.core.values import digest
from autoresearch.evidence import briefing
from autoresearch.evidence.answers import Answer
from autoresearch.evidence.subject import Subject
from autoresearch.incremental.batches import lines_done
from autoresearch.incremental.budget import Size, Tier, estimated_cost
from autoresearch.incremental.inquiry import Inquiry
from autoresearch.incremental.ledger import Ledger
from autoresearch.incremental.novelty import assess
from autoresearch.incremental.rechecks import recheck_all
from autoresearch.incremental.reconnaissance import reconnoitre
from autoresearch.incremental.schedule import run_within_budget
from autoresearch.incremental.tracking import follow, relocated
from autoresearch.model.client import Model
from autoresearch.model.prompts import Prefix, schema_of

T = TypeVar("T")
_TOO_LARGE = "One batch would take over 600,000 tokens. Shorten its longest lines, or use fewer personas."
_SMALLEST_PANEL = 3


@dataclass(frozen=True)
class Brought:
    """What a model gate is given."""

    subject: Subject
    model: Model
    records: Mapping[str, FileRecord]
    """The files as this gate last judged them."""
    findings: Sequence[Finding]
    """Every gate's, so that one problem stays one finding."""
    progress: Callable[[str], None]


@dataclass(frozen=True)
class GateRun:
    findings: list[Finding]
    """Every gate's, brought up to date."""
    provisional: list[Finding]
    """From batches that did not finish. They are shown, and the next run judges them properly."""
    files: list[FileResult]
    records: dict[str, FileRecord]
    problems: list[str]
    """Why the gate could not finish, each with its next step."""
    notes: list[str]


class ModelGate:
    def __init__(self, name: str, brought: Brought, method: object, sizes: Sequence[Size]) -> None:
        """`method` is what else shapes the gate's review. `sizes` go from full depth to the lowest."""
        self._name, self._sizes = name, sizes
        self.subject, self.model, self.progress = brought.subject, brought.model, brought.progress
        settings = self.subject.settings
        shared = (briefing.PROMPTS.version(), schema_of(Answer), settings.fail_on)
        method = digest(method, shared, settings.model.name, settings.model.effort)
        self._novelty = assess(self.subject, brought.records, method)
        self.known = reconnoitre(name, self.subject, self._novelty, self.model, sizes, self.progress)
        self._briefs = [brief for brief in self.known.briefs if brief.tier is not Tier.REFUSE]
        self._prefixes = {path: brief.prefix for brief in reversed(self._briefs) for path in brief.paths}

    def prefix_showing(self, paths: Iterable[str]) -> Prefix[Answer]:
        """The prompt with the first of these files that is being reviewed; else one with no code."""
        shown = next((self._prefixes[path] for path in paths if path in self._prefixes), None)
        return shown or briefing.prefix(self.subject, briefing.context(self.subject, ()))

    def run(self, earlier: Sequence[Finding], examine: Callable[[Inquiry], T]) -> tuple[GateRun, list[T]]:
        subject, model, novelty = self.subject, self.model, self._novelty
        threshold = subject.settings.fail_on.severity
        ours = [finding for finding in earlier if finding.gate == self._name and not finding.rule]
        carried, problems = recheck_all(
            subject, model, follow(subject, novelty, ours), self.prefix_showing, self.progress
        )
        others = {f.fingerprint: f for f in earlier if f.gate != self._name or f.rule}
        ledger = Ledger([*carried, *(relocated(subject, novelty, f) for f in others.values())], threshold)

        def inquire(number: int, level: int) -> tuple[Inquiry, T]:
            inquiry = Inquiry(self._name, subject, model, novelty, ledger, self._briefs[number], level)
            return inquiry, examine(inquiry)

        costs = [
            [estimated_cost(model, brief.tokens, size) for size in self._sizes] for brief in self._briefs
        ]
        parallel = math.ceil(subject.settings.model.concurrency / _SMALLEST_PANEL)
        done = run_within_budget(model, costs, parallel, inquire)
        inquiries = [inquiry for inquiry, _ in done]
        provisional = Ledger([], threshold)
        for inquiry in inquiries:
            for finding in inquiry.findings:
                book = provisional if inquiry.error and not finding.upheld else ledger
                book.enter(finding, inquiry.same_as.get(finding.fingerprint, ""))
        unreviewed = self._unreviewed(inquiries)
        files = self._coverage(unreviewed)
        finished = [inquiry.brief.batch for inquiry in inquiries if not inquiry.error]
        run = GateRun(
            findings=list((others | {f.fingerprint: f for f in carried} | ledger.entered).values()),
            provisional=[finding for finding in provisional.findings if ledger.is_unknown(finding)],
            files=files,
            records=novelty.records_without(unreviewed, lines_done(novelty.work.values(), finished)),
            problems=list(
                dict.fromkeys(problems + [f.reason for f in files if f.status is Coverage.UNREVIEWED])
            ),
            notes=self._notes(inquiries),
        )
        return run, [result for _, result in done]

    def _unreviewed(self, inquiries: Sequence[Inquiry]) -> dict[str, str]:
        reasons = [(brief, _TOO_LARGE) for brief in self.known.briefs if brief.tier is Tier.REFUSE]
        reasons += [
            (b, str(self.model.halted or self.model.out_of_budget())) for b in self._briefs[len(inquiries) :]
        ]
        reasons += [(inquiry.brief, str(inquiry.error)) for inquiry in inquiries if inquiry.error]
        return {path: reason for brief, reason in reasons for path in brief.paths}

    def _coverage(self, unreviewed: Mapping[str, str]) -> list[FileResult]:
        files = []
        for file in self.subject.change.files:
            if file.skipped:
                files.append(FileResult(file.path, Coverage.SKIPPED, file.skipped))
            elif reason := file.refused or unreviewed.get(file.path):
                files.append(FileResult(file.path, Coverage.UNREVIEWED, reason))
            elif work := self._novelty.work.get(file.path):
                why = f"uses {', '.join(sorted(work.uses)[:5])}, which changed" if work.uses else ""
                files.append(FileResult(file.path, Coverage.REVIEWED, why))
            else:
                files.append(FileResult(file.path, Coverage.UNCHANGED, "same as when it was last reviewed"))
        return files

    def _notes(self, inquiries: Sequence[Inquiry]) -> list[str]:
        notes = []
        if stepped := {path for i in inquiries if i.level and not i.error for path in i.brief.paths}:
            notes.append(
                f"To stay within the spending cap, a smaller panel reviewed {count(len(stepped), 'file')}."
            )
        if misquoted := sum(inquiry.misquoted for inquiry in inquiries):
            notes.append(
                f"Dropped {count(misquoted, 'finding')} of {self._name} that quoted code which is not there."
            )
        if self.model.price_note and self.model.usage.calls:
            notes.append(self.model.price_note)
        return notes
