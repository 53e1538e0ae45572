"""The results of the gates that raise findings."""

from collections.abc import Mapping, Sequence

from autoresearch.core.family import MODEL_GATES
from autoresearch.core.findings import Finding
from autoresearch.core.hits import Scan
from autoresearch.core.plaintext import count
from autoresearch.core.results import GateResult, Result
from autoresearch.evidence.subject import Subject
from autoresearch.flows.runtime import Options
from autoresearch.incremental.model_gate import GateRun

_MOST_CAUSES = 3


def _result(
    subject: Subject, findings: Sequence[Finding], problems: Sequence[str], skipped: str, caveat: str
) -> GateResult:
    causes = " ".join(list(dict.fromkeys(problems))[:_MOST_CAUSES])
    if blockers := sum(finding.blocks(subject.settings.fail_on.severity) for finding in findings):
        unfinished = f" The review is also unfinished. {causes}" if causes else ""
        return GateResult(Result.FAIL, f"{count(blockers, 'blocking finding')}.{unfinished}{caveat}")
    if causes:
        return GateResult(Result.INCOMPLETE, causes)
    if skipped:
        return GateResult(Result.SKIPPED, skipped)
    return GateResult(
        Result.PASS,
        (f"{count(len(findings), 'finding')}, none blocking." if findings else "No findings.") + caveat,
    )


def _why_idle(subject: Subject) -> str:
    """Empty if there is something to review."""
    files = subject.change.files
    if not files:
        return (
            "Only untracked files that are left out have changed."
            if subject.left_out
            else "Nothing has changed."
        )
    return "Nothing here needs a review." if all(file.skipped for file in files) else ""


def gate_results(
    subject: Subject,
    options: Options,
    findings: Sequence[Finding],
    scan: Scan | None,
    runs: Mapping[str, GateRun],
) -> dict[str, GateResult]:
    """A gate that was left out has a result only if what it found earlier still blocks."""
    files, results = subject.change.files, {}
    idle = _why_idle(subject)
    for gate in MODEL_GATES:
        own = [finding for finding in findings if finding.gate == gate]
        problems = list(runs[gate].problems) if gate in runs else []
        skipped = "" if own and gate in runs else options.model_off or idle
        caveat = ""
        if gate == "security" and scan:
            problems += [*scan.problems, *(file.refused for file in files if file.refused)]
            skipped = "" if own else idle
            caveat = " Only the scanners looked." if options.model_off else ""
        result = _result(subject, own, problems, skipped, caveat)
        if gate in options.gates or result.result is Result.FAIL:
            results[gate] = result
    return results
