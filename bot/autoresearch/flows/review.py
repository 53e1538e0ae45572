"""Runs the gates on a subject. Decides everything, and writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autoresearch.commands.predict.examination import GATE as PREDICT
from autoresearch.commands.predict.gate import Prediction, predict
from autoresearch.core.findings import Finding, Status, ranked
from autoresearch.core.plaintext import count
from autoresearch.core.results import Coverage, FileResult, GateResult, Result, Review
from autoresearch.core.severity import Severity
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.notices import age_notice, change_notices
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError

_MOST_CAUSES = 3


@dataclass(frozen=True)
class Outcome:
    review: Review
    state: ReviewState
    scope: tuple[str, ...] = ()
    prediction: Prediction | None = None

    def noting(self, *notes: str) -> "Outcome":
        return replace(self, review=replace(self.review, notes=(*self.review.notes, *notes)))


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


def _model(
    subject: Subject, runtime: Runtime, options: Options, allowance: float | None, barred: ModelError | None
) -> Model:
    cap, setting = subject.settings.max_cost, "max_cost"
    if allowance is not None and allowance < cap:
        cap, setting = max(allowance, 0), "max_cost_per_pull_request"
    return Model(
        subject.settings.model,
        runtime.access,
        cap=cap,
        cap_setting=setting,
        store=runtime.cache / "answers",
        reuse=options.reuse_answers,
        interrupt=runtime.interrupt,
        barred=barred,
    )


def _without_model(subject: Subject, why: str) -> Review:
    change = subject.change
    files = tuple(
        FileResult(file.path, Coverage.SKIPPED, file.skipped or "the model is off") for file in change.files
    )
    gates = {PREDICT: GateResult(Result.SKIPPED, why)}
    return Review(
        change.base, change.head, subject.settings, gates, files=files, notes=tuple(change_notices(subject))
    )


def run_gates(
    subject: Subject,
    state: ReviewState,
    runtime: Runtime,
    options: Options,
    *,
    dismissed: Sequence[Finding] = (),
    allowance: float | None = None,
    barred: ModelError | None = None,
) -> Outcome:
    """`allowance` is what the pull request may still spend; `barred` is why the model may not be asked."""
    if options.model_off:
        return Outcome(_without_model(subject, options.model_off), state)
    earlier = {finding.fingerprint: finding for finding in (*state.findings, *dismissed)}
    records = state.files.get(PREDICT, {}) if options.incremental else {}
    model = _model(subject, runtime, options, allowance, barred)
    prediction = predict(subject, model, records, list(earlier.values()), runtime.progress)

    was_open = {finding.fingerprint for finding in state.findings if finding.is_open}
    findings = [
        finding.but(status=Status.OPEN) if finding.is_open and finding.fingerprint in was_open else finding
        for finding in _with_threads(subject, prediction.findings)
    ]
    standing = ranked(finding for finding in (*findings, *prediction.provisional) if finding.is_open)
    now = datetime.now(UTC)
    reused = any(file.status is Coverage.UNCHANGED for file in prediction.files)
    analysed_at = state.analysed_at if reused else now
    review = Review(
        base=subject.change.base,
        head=subject.change.head,
        settings=subject.settings,
        gates={PREDICT: _result(prediction, standing, subject.settings.fail_on.severity)},
        findings=tuple(standing),
        closed=tuple(
            finding for finding in findings if not finding.is_open and finding.fingerprint in was_open
        ),
        files=tuple(prediction.files),
        notes=(*change_notices(subject), *prediction.notes, *age_notice(analysed_at, now)),
        usage=model.usage,
        follows_review=bool(state.findings) or any(record.identity for record in records.values()),
    )
    state = state.but(
        files={**state.files, PREDICT: prediction.records},
        findings=tuple(findings),
        spent_usd=state.spent_usd + model.usage.cost_usd,
        analysed_at=analysed_at,
    )
    return Outcome(review, state, subject.change.scope, prediction)
