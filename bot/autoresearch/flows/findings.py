"""Runs the gates that raise findings, one after another, so that each knows what the last has found."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

from autoresearch.commands.predict import report as predict_report
from autoresearch.commands.predict.gate import predict
from autoresearch.commands.security import report as security_report
from autoresearch.commands.security.gate import audit
from autoresearch.commands.security.joining import join
from autoresearch.core.findings import Finding, Status, ranked
from autoresearch.core.hits import Scan
from autoresearch.core.results import Coverage, FileResult, Review
from autoresearch.core.state import ReviewState
from autoresearch.core.usage import Usage
from autoresearch.evidence.subject import Subject
from autoresearch.flows.gate_results import gate_results
from autoresearch.flows.models import model_for
from autoresearch.flows.notices import age_notice
from autoresearch.flows.outcome import Documents, Outcome, Revision
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.incremental.model_gate import Brought, GateRun


@dataclass
class _Asked:
    """What the model gates did."""

    findings: list[Finding]
    runs: dict[str, GateRun] = field(default_factory=dict)
    documents: dict[str, Documents] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    notes: Sequence[str] = ()

    def revised(self, revision: Revision) -> "_Asked":
        runs = {
            gate: replace(run, provisional=list(map(revision, run.provisional)))
            for gate, run in self.runs.items()
        }
        return replace(self, findings=list(map(revision, self.findings)), runs=runs)


def _ask(
    subject: Subject,
    state: ReviewState,
    findings: list[Finding],
    runtime: Runtime,
    options: Options,
    standing: Standing,
) -> _Asked:
    asked, scope = _Asked(findings), subject.change.scope
    if options.model_off:
        if "security" in options.gates:
            asked.documents["security"] = partial(security_report.report_files, (), scope)
        return asked
    model = model_for(subject.settings, runtime, standing, reuse=options.reuse_answers)

    def bring(gate: str) -> Brought:
        return Brought(
            subject,
            model,
            state.files.get(gate, {}) if options.incremental else {},
            asked.findings,
            runtime.progress,
        )

    if "security" in options.gates:
        audited = audit(bring("security"))
        asked.runs["security"], asked.findings = audited.run, audited.run.findings
        asked.documents["security"] = partial(security_report.report_files, audited.exercises, scope)
    if "predict" in options.gates:
        prediction = predict(bring("predict"))
        asked.runs["predict"], asked.findings = prediction.run, prediction.run.findings
        asked.documents = {
            "predict": partial(predict_report.report_files, prediction, scope),
            **asked.documents,
        }
    if subject.settings.prove:
        # Imported late, as most reviews run no code of the model's.
        from autoresearch.flows.proving import prove

        asked.findings, asked.notes = prove(subject, asked.findings, asked.runs, model, runtime)
    asked.usage = model.usage
    return asked


def _with_threads(subject: Subject, findings: Sequence[Finding]) -> list[Finding]:
    """Marks the new findings that are to have a thread. If there are too many, blockers come first."""
    threshold = subject.settings.fail_on.severity
    eligible = [
        finding
        for finding in ranked(findings)
        if finding.status is Status.NEW
        and not finding.inline
        and finding.prominent(threshold)
        and subject.change.anchor(finding.place)
    ]
    eligible.sort(key=lambda finding: not finding.blocks(threshold))
    chosen = {finding.fingerprint for finding in eligible[: subject.settings.max_comments]}
    return [finding.but(inline=True) if finding.fingerprint in chosen else finding for finding in findings]


def _files(subject: Subject, runs: Sequence[GateRun], scanned: bool) -> tuple[FileResult, ...]:
    """Each file's most worrying status among the gates."""
    if runs:
        by_gate = zip(*(run.files for run in runs), strict=True)
        return tuple(max(results, key=lambda file: list(Coverage).index(file.status)) for results in by_gate)
    looked = (
        (Coverage.REVIEWED, "by the scanners only") if scanned else (Coverage.SKIPPED, "the model is off")
    )
    return tuple(
        FileResult(file.path, Coverage.UNREVIEWED, file.refused)
        if file.refused and scanned
        else FileResult(file.path, *((Coverage.SKIPPED, file.skipped) if file.skipped else looked))
        for file in subject.change.files
    )


def _concluded(
    subject: Subject,
    state: ReviewState,
    scan: Scan | None,
    options: Options,
    standing: Standing,
    asked: _Asked,
) -> Outcome:
    def revised(revision: Revision) -> Outcome:
        return _concluded(subject, state, scan, options, standing, asked.revised(revision))

    was_open = {finding.fingerprint for finding in state.findings if finding.is_open}
    # Again, since a hit may have stood behind a model's finding that has now been closed.
    findings = join(subject, scan, asked.findings, with_model=True) if scan and asked.runs else asked.findings
    findings = [
        finding.but(status=Status.OPEN) if finding.is_open and finding.fingerprint in was_open else finding
        for finding in _with_threads(subject, findings)
    ]
    runs = list(asked.runs.values())
    # On a pull request, leaving a gate out does not clear what it found before. Locally it is just not shown.
    current = [
        f
        for f in findings
        if (standing.posts and f.gate in subject.settings.gates) or (scan if f.rule else f.gate in asked.runs)
    ]
    current += [f for run in runs for f in run.provisional]
    shown = ranked(f for f in current if f.is_open)
    files, now = _files(subject, runs, scanned=bool(scan)), datetime.now(UTC)
    reused = not runs or any(file.status is Coverage.UNCHANGED for run in runs for file in run.files)
    analysed_at = state.analysed_at if reused else now
    notes = (
        *(scan.notes if scan else ()),
        *(note for run in runs for note in run.notes),
        *asked.notes,
        *age_notice(analysed_at if runs else None, now),
    )
    review = Review(
        base=subject.change.base,
        head=subject.change.head,
        settings=subject.settings,
        gates=gate_results(subject, options, shown, scan, asked.runs),
        findings=tuple(shown),
        closed=tuple(
            finding for finding in findings if not finding.is_open and finding.fingerprint in was_open
        ),
        dismissed=tuple(f for f in findings if f.dismissal and f.status is Status.DISMISSED),
        withdrawn=tuple(f for f in current if f.status is Status.WITHDRAWN),
        files=files,
        notes=tuple(dict.fromkeys(notes)),
        usage=asked.usage,
        follows_review=bool(state.findings)
        or any(r.identity for some in state.files.values() for r in some.values()),
    )
    kept = state.but(
        files=state.files | {gate: run.records for gate, run in asked.runs.items()},
        findings=tuple(findings),
        spent_usd=state.spent_usd + asked.usage.cost_usd,
        analysed_at=analysed_at,
    )
    return Outcome(review, kept, tuple(asked.documents.items()), revised=revised)


def find_problems(
    subject: Subject,
    state: ReviewState,
    scan: Scan | None,
    runtime: Runtime,
    options: Options,
    standing: Standing,
) -> Outcome:
    findings = list(
        {finding.fingerprint: finding for finding in (*state.findings, *standing.dismissed)}.values()
    )
    findings = [finding.but(status=Status.OPEN) if finding.is_open else finding for finding in findings]
    if scan:
        findings = join(subject, scan, findings, with_model=not options.model_off)
    asked = _ask(subject, state, findings, runtime, options, standing)
    return _concluded(subject, state, scan, options, standing, asked)
