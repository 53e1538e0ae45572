"""What the workflow's other jobs have to say, and whether it can be believed."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from autoresearch.domain.results import Check, GateResult, Result
from autoresearch.domain.stability import RULES_VERSION
from autoresearch.repo.diff import Change
from autoresearch.review.checklist import FINDINGS
from autoresearch.review.verdict import Coverage
from autoresearch.state.record import NewerRecordError
from autoresearch.state.verdicts import Verdicts
from autoresearch.text.plaintext import one_line


def _verdicts(job: Mapping[str, Any]) -> Verdicts | None:
    try:
        return Verdicts.model_validate_json(job["outputs"]["verdicts"])
    except (KeyError, TypeError, ValidationError):
        return None


def _doubt(name: str, ending: str, verdicts: Verdicts | None, change: Change) -> str:
    if verdicts is None:
        return "" if ending == "success" else f"The job `{name}` gave no verdict ({ending}). Run it again."
    if verdicts.head != change.head:
        return f"The job `{name}` judged {verdicts.head[:7]}, not {change.head[:7]}. Run it again."
    if verdicts.base != change.base:
        return f"The job `{name}` compared with {verdicts.base[:7]}, not {change.base[:7]}. Run it again."
    counted = [gate.result for gate in verdicts.gates.values() if not gate.advisory]
    explained = ending == "failure" and (Result.FAIL in counted or Result.INCOMPLETE in counted)
    return (
        ""
        if ending == "success" or explained
        else f"The job `{name}` did not end well ({ending}). Run it again."
    )


def _weight(gate: GateResult) -> int:
    return 0 if gate.advisory else {Result.FAIL: 2, Result.INCOMPLETE: 1}.get(gate.result, 0)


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
    checks = [check for check in job.checks if check.name != FINDINGS]
    checks += [check for check in recorded.checks if check.name == FINDINGS]
    return job.but(gates=job.gates | later, checks=job.checks if "regression" in job.gates else tuple(checks))


def gather(
    needs: Mapping[str, Mapping[str, Any]],
    expected: Mapping[str, str],
    change: Change,
    recorded: Verdicts | None,
) -> Coverage:
    """The jobs' verdicts on `change`, and each reason to doubt that they are all there are.

    `expected` says, for each gate that must report, how to add it. `recorded` is from the pull request,
    where a later command may have changed what a job found, or finished what it could not.
    """
    gates: dict[str, GateResult] = {}
    checks: list[Check] = []
    doubts = []
    for name, job in needs.items():
        try:
            verdicts = _verdicts(job)
        except NewerRecordError:
            doubts.append(str(NewerRecordError(f"The verdict of the job `{one_line(name)}`")))
            continue
        if doubt := _doubt(one_line(name), one_line(str(job.get("result"))), verdicts, change):
            doubts.append(doubt)
        elif verdicts:
            verdicts = _with_later_results(verdicts, recorded)
            # The regression job runs the pull request's code, so it must not outvote another job.
            gates |= {
                g: r for g, r in verdicts.gates.items() if g not in gates or _weight(r) > _weight(gates[g])
            }
            checks += verdicts.checks
    missing = [
        f"No job reported on {gate}. {remedy}" for gate, remedy in expected.items() if gate not in gates
    ]
    return Coverage(reported=gates, checks=checks, doubts=doubts or missing)
