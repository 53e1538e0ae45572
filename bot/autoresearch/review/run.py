"""One run of the gates, as data. The review and the state to keep are worked out from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from autoresearch.domain.acceptance import AcceptedFinding, UncheckedFinding
from autoresearch.domain.candidates import CandidateRecord
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.findings import Finding, Status, ranked
from autoresearch.domain.overrides import Override
from autoresearch.domain.results import Check, FileResult, FileStatus, Review, TestResults
from autoresearch.domain.usage import Usage
from autoresearch.repo import left_out
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.checklist import check_warnings, remarks
from autoresearch.review.notices import age_notice
from autoresearch.review.options import ReviewOptions
from autoresearch.review.pipeline_result import PipelineResult, file_results, gate_coverage
from autoresearch.review.tracking.account import account
from autoresearch.review.verdict import Coverage, GateCoverage, Policy, decide
from autoresearch.review.walkthrough import walkthrough_of
from autoresearch.settings.schema import Mode
from autoresearch.state.review import ReviewState
from autoresearch.state.verdicts import Verdicts

if TYPE_CHECKING:
    from autoresearch.review.coverage import GateRun
    from autoresearch.review.tracking.accepted import Acceptances
    from autoresearch.state.audit import Reading


@dataclass(frozen=True)
class ReviewRun:
    """Replacing a field decides everything again. Nothing is run or asked."""

    target: ReviewTarget
    previous: ReviewState
    options: ReviewOptions
    found: PipelineResult | None = None
    """None if no gate that raises findings had a part."""
    tests: TestResults | None = None
    coverage: Coverage = field(default_factory=Coverage)
    """All but what `found` says of the gates."""
    override: Override | None = None
    notices: tuple[str, ...] = ()
    """About the change itself."""
    notes: tuple[str, ...] = ()
    went_without: tuple[str, ...] = ()
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    unchecked: tuple[UncheckedFinding, ...] = ()
    readings: "tuple[Reading, ...]" = ()
    """Those of earlier audits."""
    seconds: float = 0.0
    """How long the gates took."""

    def noting(self, *notes: str) -> "ReviewRun":
        return replace(self, notes=(*self.notes, *notes))

    @property
    def runs(self) -> "dict[str, GateRun]":
        return self.found.runs if self.found else {}

    @cached_property
    def _acceptances(self) -> "Acceptances | None":
        if self.found is None:
            return None
        from autoresearch.review.tracking.accepted import acceptances  # slow to import

        return acceptances(
            self.target, self.found.scan, self._counted, self.at.date(), self.options.dismissed
        )

    @property
    def accepted(self) -> dict[str, AcceptedFinding]:
        """By fingerprint."""
        return self._acceptances.accepted if self._acceptances else {}

    @cached_property
    def _current(self) -> list[Finding]:
        return [finding for finding in self._counted if finding.fingerprint not in self.accepted]

    @cached_property
    def _counted(self) -> list[Finding]:
        """On a pull request, leaving a gate out does not clear what it found. Locally it hides that."""
        found, gates = self.found, self.target.settings.gates if self.options.posts else ()
        if found is None:
            return []
        return [
            f for f in found.findings if f.gate in gates or (found.scan if f.rule else f.gate in found.runs)
        ]

    @cached_property
    def _remarks(self) -> tuple[Check, ...]:
        findings, report = [f for f in self._current if f.is_open], self.tests.report if self.tests else None
        warnings = check_warnings(self.found.checks if self.found else ())
        return (*remarks(findings, report, self.target.settings.fail_on.severity), *warnings)

    @cached_property
    def _analysed_at(self) -> datetime | None:
        reused = any(file.status is FileStatus.UNCHANGED for run in self.runs.values() for file in run.files)
        return self.previous.analysed_at if reused or not self.runs else self.at

    @cached_property
    def _records(self) -> Sequence[CandidateRecord]:
        found = self.found
        traces = [*found.hits, *(t for run in self.runs.values() for t in run.traces)] if found else []
        return account(traces, found.findings if found else (), self.target.settings.fail_on.severity)

    @cached_property
    def looked(self) -> dict[str, GateCoverage]:
        """How far each gate that raises findings got."""
        found, model_off = self.found, self.options.model_off
        if found is None:
            return {}
        accepted = self.accepted.values()
        return {
            gate: replace(
                gate_coverage(self.target, found, self._records, gate, model_off),
                accepted=sum(each.finding.gate == gate for each in accepted),
            )
            for gate in MODEL_GATES
        }

    @cached_property
    def review(self) -> Review:
        target, found, options, settings = self.target, self.found, self.options, self.target.settings
        threshold = settings.fail_on.severity
        current = ranked(self._current, threshold)
        accepted = self.accepted
        verdict = decide(
            current,
            replace(
                self.coverage,
                gates=self.looked,
                checks=(*self._remarks, *self.coverage.checks),
                team_checks=found.checks if found else (),
                team_checks_off=options.model_off,
                team_checks_left_out=bool(options.checks_off and not options.model_off),
            ),
            self.tests,
            Policy(
                options.active(settings),
                options.turned_off(settings),
                settings.fail_on.severity,
                settings.on_incomplete,
                self.override,
            ),
        )
        every, previous = found.findings if found else [], self.previous
        was_open = {finding.fingerprint for finding in previous.findings if finding.is_open}
        counted = {finding.fingerprint for finding in self._counted}
        notes = (
            *(self._acceptances.notes if self._acceptances else ()),
            *(found.scan.notes if found and found.scan else ()),
            *(note for run in self.runs.values() for note in run.notes),
            *(found.notes if found else ()),
            *(self.tests.notes if self.tests else ()),
            *age_notice(self._analysed_at if self.runs else None, self.at),
        )
        judged = any(record.identity for some in previous.files.values() for record in some.values())
        return Review(
            base=target.change.base,
            head=target.change.head,
            settings=settings,
            gates=verdict.gates,
            verdict=verdict.result,
            incomplete_blocks=verdict.incomplete_blocks,
            checklist=verdict.checklist,
            findings=tuple(f for f in current if f.is_open),
            set_aside=tuple(f for f in current if f.set_aside(threshold)),
            candidates=tuple(self._records),
            closed=tuple(f for f in every if not f.is_open and f.fingerprint in was_open),
            dismissed=tuple(f for f in every if f.dismissal and f.status is Status.DISMISSED),
            withdrawn=tuple(f for f in self._current if f.status is Status.WITHDRAWN),
            files=(
                *(file_results(target, found) if found else ()),
                *(FileResult(path, FileStatus.SKIPPED, left_out.REASON) for path in target.left_out),
            ),
            notes=(*self.notices, *dict.fromkeys(notes), *self.notes),
            usage=found.usage if found else Usage(),
            effort=found.effort if found else "",
            follows_review=bool(found and (previous.findings or judged)),
            stability=self.tests.report if self.tests and "regression" in options.active(settings) else None,
            awaited=bool(self.tests and self.tests.awaited),
            override=self.override,
            unposted=self.coverage.unposted,
            scope=target.change.scope,
            accepted=tuple(
                accepted[f.fingerprint] for f in ranked(self._counted, threshold) if f.fingerprint in accepted
            ),
            unchecked=tuple(each for each in self.unchecked if each.finding.fingerprint not in counted),
            extent=found.scan.extent if found and found.scan else (),
            checks=tuple(found.checks) if found else (),
            issues=found.issues if found else None,
            walkthrough=walkthrough_of(target, found.walkthrough) if found else None,
            went_without=self.went_without,
            mode=settings.mode if options.posts or options.for_ship else Mode.ENFORCE,
        )

    @property
    def verdicts(self) -> Verdicts:
        """All that ship needs to know of this run, when it is decided elsewhere."""
        return Verdicts(
            head=self.review.head,
            base=self.review.base,
            commands=len(self.previous.commands),
            gates={name: gate for name, gate in self.review.gates.items() if name != "ship"},
            checks=(*(self.tests.checks if self.tests else ()), *self._remarks),
        )

    @cached_property
    def state(self) -> ReviewState:
        """For the next review."""
        state = self.previous.but(verdicts=self.verdicts) if self.options.posts else self.previous
        if self.found is None:
            return state
        if self.options.posts and (self.found.usage.calls or not self.previous.judged(self.target.change)):
            state = state.but(tally=state.tally.timed(self.seconds))
        return state.but(
            files=state.files | {gate: run.records for gate, run in self.runs.items()},
            findings=tuple(self.found.findings),
            spent_usd=state.spent_usd + self.found.usage.cost_usd,
            analysed_at=self._analysed_at,
            checks=tuple(result.record for result in self.found.checks) or state.checks,
            issues=self.found.issues or state.issues,
            walkthrough=tuple(self.found.walkthrough),
            accepted={each.finding.fingerprint: each.why for each in self.review.accepted},
        )
