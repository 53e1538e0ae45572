"""What a workflow's jobs have to say, whether it can be believed, and the verdict that follows from it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autoresearch.domain.acceptance import AcceptedFinding
from autoresearch.domain.checks import CHECKS, stored_results
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.findings import ranked
from autoresearch.domain.overrides import Override
from autoresearch.domain.results import Check, GateResult, Result, Review
from autoresearch.domain.stability import RULES_VERSION
from autoresearch.regression.run import has_tests
from autoresearch.repo.diff import Change
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.checklist import FINDINGS, REMOVED_DEFINITIONS, checklist
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.review.verdict import Coverage
from autoresearch.state.record import NewerRecordError
from autoresearch.state.review import ReviewState
from autoresearch.state.verdicts import BROKE_DOWN, JobReport, Verdicts
from autoresearch.text.packing import unpack
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact_data

_MOST_BYTES = 2**20
_DROPPED = (
    'If its log says "Skip output", the runner took the verdict for a secret and dropped it: '
    "pin that job to the same release as the ship job, or store its secrets on one line."
)


def read_job(job: Mapping[str, Any]) -> JobReport:
    """`job` is from the workflow's `needs`. The code under test can forge the regression job's."""
    ending = one_line(str(job.get("result")))
    try:
        output = job["outputs"]["verdicts"]
        if output == BROKE_DOWN:
            return JobReport(ending=BROKE_DOWN)
        # Release 0.1.0 did not pack it.
        text = json.dumps(redact_data(json.loads(unpack(output, _MOST_BYTES) or output)))
        return JobReport(ending=ending, verdicts=Verdicts.read(text))
    except NewerRecordError:
        return JobReport(ending=ending, newer=True)
    except (KeyError, TypeError, ValueError, RecursionError):
        return JobReport(ending=ending)


def _doubt(name: str, job: JobReport, change: Change) -> str:
    ending, verdicts = job.ending, job.verdicts
    if job.newer:
        return str(NewerRecordError(f"The verdict of the job `{name}`"))
    if verdicts is None:
        hint = f" {_DROPPED}" if ending == "failure" else ""
        return (
            "" if ending == "success" else f"The job `{name}` gave no verdict ({ending}). Run it again.{hint}"
        )
    if verdicts.head != change.head:
        return f"The job `{name}` judged {verdicts.head[:7]}, not {change.head[:7]}. Run it again."
    if verdicts.base != change.base:
        return f"The job `{name}` compared with {verdicts.base[:7]}, not {change.base[:7]}. Run it again."
    if ending == "failure" and not any(map(_weight, verdicts.gates.values())):
        return (
            f"The job `{name}` failed, though its gates passed."
            " Another of its steps failed. If that step need not block, as with an upload, "
            "give it `continue-on-error: true`."
        )
    return (
        ""
        if ending in ("success", "failure")
        else f"The job `{name}` did not succeed ({ending}). Run it again."
    )


def _weight(gate: GateResult) -> int:
    return {Result.FAIL: 2, Result.INCOMPLETE: 1}.get(gate.result, 0)


def _with_later_results(job: Verdicts, recorded: Verdicts | None) -> Verdicts:
    if not recorded or (recorded.base, recorded.head) != (job.base, job.head):
        return job
    commanded = recorded.commands > job.commands
    later = {
        name: gate
        for name, gate in recorded.gates.items()
        if name in job.gates
        and (name != "regression" or recorded.rules_version == RULES_VERSION)
        and (
            commanded
            or (job.gates[name].result is Result.INCOMPLETE and gate.result in (Result.PASS, Result.FAIL))
        )
    }
    if not later:
        return job
    checks = [check for check in job.checks if check.name not in (FINDINGS, CHECKS)]
    checks += [check for check in recorded.checks if check.name in (FINDINGS, CHECKS)]
    return job.but(gates=job.gates | later, checks=job.checks if "regression" in job.gates else tuple(checks))


def _gather(
    jobs: Mapping[str, JobReport],
    change: Change,
    recorded: Verdicts | None,
) -> Coverage:
    """The jobs' verdicts on `change`, and each reason to doubt that they are all there are.

    `recorded` is from the pull request, where a later command may have changed what a job found, or finished
    what it could not.
    """
    gates: dict[str, GateResult] = {}
    checks: list[Check] = []
    doubts = []
    for name, job in jobs.items():
        if doubt := _doubt(one_line(name), job, change):
            doubts.append(doubt)
        elif job.verdicts:
            verdicts = _with_later_results(job.verdicts, recorded)
            # The regression job runs the pull request's code, so it must not outvote another job.
            gates |= {
                g: r for g, r in verdicts.gates.items() if g not in gates or _weight(r) > _weight(gates[g])
            }
            checks += verdicts.checks
    return Coverage(reported=gates, checks=checks, doubts=doubts)


def _expected(target: ReviewTarget) -> dict[str, str]:
    settings, add = target.settings, "Put the {} job in `needs`, with its `verdicts` output."
    expected = {gate: add.format("review") for gate in MODEL_GATES if gate in settings.gates}
    if any(check.is_blocker for check in settings.checks):
        expected[CHECKS] = f"{add.format('review')} Its `gates` input must have predict or security."
    if settings.ship.commands:
        expected["regression"] = add.format("regression")
    elif "regression" in settings.gates and (settings.regression.reports or has_tests(target)):
        expected["regression"] = f"{add.format('regression')} Or take `regression` out of `gates`."
    return expected


def _missing(target: ReviewTarget, jobs: Mapping[str, JobReport], reported: Coverage) -> list[str]:
    missing = [
        f"No job reported on {gate}. {remedy}"
        for gate, remedy in _expected(target).items()
        if gate not in reported.reported
    ]
    silent = [f"`{one_line(name)}`" for name, job in jobs.items() if not job.verdicts]
    return (
        [*missing, f"No output came from {', '.join(silent)}. {_DROPPED}"] if missing and silent else missing
    )


def ship_review(
    target: ReviewTarget, state: ReviewState, jobs: Mapping[str, JobReport], override: Override | None
) -> Review:
    """The Action's one status. The check, the summary and the reply to a command all show this."""
    reported = _gather(jobs, target.change, state.verdicts)
    removals = [check for check in reported.checks if check.name == REMOVED_DEFINITIONS]
    doubts = reported.doubts or _missing(target, jobs, reported)
    coverage = replace(
        reported,
        checks=(*(check for check in reported.checks if check not in removals), *checklist(target, removals)),
        doubts=[target.broken_settings] if target.broken_settings else doubts,
    )
    review = ReviewRun(target, state, ReviewOptions(("ship",)), coverage=coverage, override=override).review
    tested = (job.verdicts for job in jobs.values() if job.verdicts and job.verdicts.report)
    threshold = target.settings.fail_on.severity
    stored = state.findings if state.judged(target.change) else ()
    findings = ranked((finding for finding in stored if finding.gate in review.gates), threshold)
    accepted = [AcceptedFinding(f, why) for f in findings if (why := state.accepted.get(f.fingerprint))]
    findings = [finding for finding in findings if finding.fingerprint not in state.accepted]
    return replace(
        review,
        accepted=tuple(accepted),
        mode=target.settings.mode,
        findings=tuple(f for f in findings if f.is_open),
        set_aside=tuple(f for f in findings if f.set_aside(threshold)),
        dismissed=tuple(f for f in findings if f.dismissal and not f.is_open),
        checks=stored_results(target.settings.checks, state.checks if state.judged(target.change) else ()),
        stability=next(
            (v.report for v in tested if v.gates.get("regression") == review.gates.get("regression", False)),
            None,
        ),
    )
