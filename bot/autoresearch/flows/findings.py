"""Runs the gates that raise findings, and brings the record of findings up to date."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from autoresearch.commands.predict.examination import GATE as PREDICT
from autoresearch.commands.predict.gate import Prediction, predict
from autoresearch.commands.predict.report import report_files
from autoresearch.core.findings import Finding, Status, ranked
from autoresearch.core.plaintext import count
from autoresearch.core.results import Coverage, GateResult, Result, Review
from autoresearch.core.severity import Severity
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.notices import age_notice
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.model.client import Model

_MOST_CAUSES = 3


def _result(prediction: Prediction, findings: Sequence[Finding], threshold: Severity | None) -> GateResult:
    causes = " ".join(prediction.problems[:_MOST_CAUSES])
    if blockers := sum(finding.blocks(threshold) for finding in findings):
        unfinished = f" The review is also unfinished. {causes}" if causes else ""
        return GateResult(Result.FAIL, f"{count(blockers, 'blocking finding')}.{unfinished}")
    if causes:
        return GateResult(Result.INCOMPLETE, causes)
    if all(file.status is Coverage.SKIPPED for file in prediction.files):
        return GateResult(
            Result.SKIPPED, "Nothing here needs a review." if prediction.files else "Nothing has changed."
        )
    return GateResult(
        Result.PASS, f"{count(len(findings), 'finding')}, none blocking." if findings else "No findings."
    )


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


def _model(subject: Subject, runtime: Runtime, options: Options, standing: Standing) -> Model:
    cap, setting = subject.settings.max_cost, "max_cost"
    if standing.allowance < cap:
        cap, setting = max(standing.allowance, 0), "max_cost_per_pull_request"
    return Model(
        subject.settings.model,
        runtime.access,
        cap=cap,
        cap_setting=setting,
        store=runtime.cache / "answers" if runtime.lasting else None,
        reuse=options.reuse_answers,
        interrupt=runtime.interrupt,
        barred=standing.barred,
    )


def find_problems(
    subject: Subject,
    state: ReviewState,
    runtime: Runtime,
    options: Options,
    standing: Standing,
) -> Outcome:
    earlier = {finding.fingerprint: finding for finding in (*state.findings, *standing.dismissed)}
    records = state.files.get(PREDICT, {}) if options.incremental else {}
    model = _model(subject, runtime, options, standing)
    prediction = predict(subject, model, records, list(earlier.values()), runtime.progress)

    was_open = {finding.fingerprint for finding in state.findings if finding.is_open}
    findings = [
        finding.but(status=Status.OPEN) if finding.is_open and finding.fingerprint in was_open else finding
        for finding in _with_threads(subject, prediction.findings)
    ]
    shown = ranked(finding for finding in (*findings, *prediction.provisional) if finding.is_open)
    now = datetime.now(UTC)
    reused = any(file.status is Coverage.UNCHANGED for file in prediction.files)
    analysed_at = state.analysed_at if reused else now
    review = Review(
        base=subject.change.base,
        head=subject.change.head,
        settings=subject.settings,
        gates={PREDICT: _result(prediction, shown, subject.settings.fail_on.severity)},
        findings=tuple(shown),
        closed=tuple(
            finding for finding in findings if not finding.is_open and finding.fingerprint in was_open
        ),
        files=tuple(prediction.files),
        notes=(*prediction.notes, *age_notice(analysed_at, now)),
        usage=model.usage,
        follows_review=bool(state.findings) or any(record.identity for record in records.values()),
    )
    state = state.but(
        files={**state.files, PREDICT: prediction.records},
        findings=tuple(findings),
        spent_usd=state.spent_usd + model.usage.cost_usd,
        analysed_at=analysed_at,
    )
    return Outcome(review, state, ((PREDICT, partial(report_files, prediction, subject.change.scope)),))
