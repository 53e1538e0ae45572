"""Makes the verdict. `decide` is pure, and the CLI, the Action and the App have no other way to one."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autoresearch.domain.checks import CHECKS, CheckOutcome, CheckResult
from autoresearch.domain.findings import Finding
from autoresearch.domain.overrides import Override
from autoresearch.domain.results import Check, GateResult, Level, Result, TestResults, overall
from autoresearch.settings.schema import OnIncomplete
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import clip, count, list_names
from autoresearch.text.redaction import redact

_MOST_CAUSES = 3


@dataclass(frozen=True)
class GateCoverage:
    """How far a gate that raises findings got."""

    ran: bool = False
    problems: Sequence[str] = ()
    """Why it could not finish, each with its next step."""
    idle: str = ""
    """Why it had nothing to do, if so."""
    caveat: str = ""
    accepted: int = 0
    """How many of its findings the team has accepted. They are not among those to decide on."""


@dataclass(frozen=True)
class Coverage:
    """What was looked at, here and elsewhere."""

    gates: Mapping[str, GateCoverage] = field(default_factory=dict)
    reported: Mapping[str, GateResult] = field(default_factory=dict)
    """By other jobs, or for a merge group by its pull request. None can better a result found here."""
    checks: Sequence[Check] = ()
    """For ship."""
    team_checks: Sequence[CheckResult] = ()
    team_checks_off: str = ""
    """Why the user has turned the model off for those, if so."""
    team_checks_left_out: bool = False
    """Whether this run was not to ask for them. It then excuses none that lacks an answer."""
    doubts: Sequence[str] = ()
    """Reasons to think that more should have been reported."""
    stopped: Collection[str] = ()
    """The gates that were interrupted or kept from starting, as by `cancel`."""
    invalid_settings: str = ""
    """What is wrong with a change to the settings file alone."""
    unposted: str = ""
    """What GitHub would not take. A result that nobody can see is not a pass."""


@dataclass(frozen=True)
class Policy:
    gates: Sequence[str]
    """Those that were asked for, and are on."""
    turned_off: Sequence[str] = ()
    threshold: Severity | None = Severity.HIGH
    on_incomplete: OnIncomplete = OnIncomplete.FAIL
    override: Override | None = None


@dataclass(frozen=True)
class Verdict:
    result: Result
    gates: dict[str, GateResult]
    checklist: tuple[Check, ...]
    incomplete_blocks: bool


def decide(
    findings: Sequence[Finding], coverage: Coverage, tests: TestResults | None, policy: Policy
) -> Verdict:
    gates = {}
    for name, looked in coverage.gates.items():
        result = _gate([f for f in findings if f.gate == name], looked, policy.threshold)
        # A gate that was left out has a result only if what it found earlier still blocks.
        if name in policy.gates or result.result is Result.FAIL:
            gates[name] = result
    if coverage.team_checks:
        result = _checks(coverage.team_checks, coverage.team_checks_off)
        if result.result is not Result.INCOMPLETE or not coverage.team_checks_left_out:
            gates[CHECKS] = result
    if tests and "regression" in policy.gates:
        gates["regression"] = tests.gate
    gates |= dict.fromkeys(policy.turned_off, GateResult(Result.SKIPPED, "Turned off in the settings."))
    if coverage.invalid_settings:
        gates = dict.fromkeys(gates, GateResult(Result.FAIL, coverage.invalid_settings))
    for name in gates.keys() & coverage.stopped:
        gates[name] = replace(gates[name], stopped=gates[name].result is Result.INCOMPLETE)
    stands = {name for name, gate in gates.items() if gate.result in (Result.FAIL, Result.INCOMPLETE)}
    gates |= {name: gate for name, gate in coverage.reported.items() if name not in stands}
    checks = tests.checks if tests else ()
    if "ship" in policy.gates:
        checks = tuple(sorted([*checks, *coverage.checks], key=lambda check: list(Level).index(check.level)))
        gates["ship"] = _ship(gates, checks, coverage.doubts, policy.override)
    counted = [gate.result for gate in gates.values() if not policy.override]
    # No setting lets a change through while a job is missing, or before its tests have had their time.
    strict = bool(coverage.doubts or (tests and tests.awaited)) or policy.on_incomplete is OnIncomplete.FAIL
    # Nor if it was stopped, or `cancel` would be an override that is open to all and goes unrecorded.
    strict = strict or any(gate.stopped for gate in gates.values())
    return Verdict(
        overall([*counted, Result.INCOMPLETE] if coverage.unposted else counted), gates, checks, strict
    )


def _gate(findings: Sequence[Finding], looked: GateCoverage, threshold: Severity | None) -> GateResult:
    causes = " ".join(list(dict.fromkeys(looked.problems))[:_MOST_CAUSES])
    if blockers := sum(finding.blocks(threshold) for finding in findings):
        unfinished = f" The review is also unfinished. {causes}" if causes else ""
        return GateResult(Result.FAIL, f"{count(blockers, 'blocking finding')}.{unfinished}{looked.caveat}")
    if causes:
        return GateResult(Result.INCOMPLETE, causes)
    still_open = sum(finding.is_open for finding in findings)
    if looked.idle and not (still_open and looked.ran):
        return GateResult(Result.SKIPPED, looked.idle)
    none = f"No findings but {looked.accepted:,} accepted." if looked.accepted else "No findings."
    found = f"{count(still_open, 'finding')}, none blocking." if still_open else none
    aside = [finding for finding in findings if finding.set_aside(threshold)]
    if doubts := sum(finding.is_open and not finding.upheld for finding in aside):
        found += f" {count(doubts, 'possible blocker')} left in doubt."
    if len(aside) > doubts:
        found += f" {count(len(aside) - doubts, 'possible blocker')} cleared."
    return GateResult(Result.PASS, found + looked.caveat)


def _rules(results: Sequence[CheckResult]) -> str:
    return redact(list_names([f"“{clip(result.check.rule, 120)}”" for result in results], _MOST_CAUSES))


def _checks(results: Sequence[CheckResult], off: str) -> GateResult:
    if broken := [result for result in results if result.blocks]:
        return GateResult(Result.FAIL, f"The change breaks {_rules(broken)}.")
    unfinished = [result for result in results if not result.finished]
    if off and unfinished:
        return GateResult(Result.SKIPPED, off)
    if could_block := [result for result in unfinished if result.check.is_blocker]:
        reason = f"These blocking checks were not answered: {_rules(could_block)}. {could_block[0].problem}"
        return GateResult(Result.INCOMPLETE, reason.strip())
    counts = Counter(result.outcome for result in results)
    told = ", ".join(f"{counts[outcome]} {outcome}" for outcome in CheckOutcome if counts[outcome])
    return GateResult(Result.PASS, f"{told}{', none blocking' if counts[CheckOutcome.BROKEN] else ''}.")


def _ship(
    gates: Mapping[str, GateResult], checks: Sequence[Check], doubts: Sequence[str], override: Override | None
) -> GateResult:
    def named(result: Result, level: Level) -> str:
        names = [name for name, gate in gates.items() if gate.result is result]
        return ", ".join(names + [check.name for check in checks if check.level is level])

    if override:
        return GateResult(Result.PASS, str(override))
    if blockers := named(Result.FAIL, Level.BLOCKER):
        return GateResult(Result.FAIL, f"Blocked by {blockers}.")
    if doubts or (unfinished := named(Result.INCOMPLETE, Level.NOT_RUN)):
        return GateResult(Result.INCOMPLETE, " ".join(doubts) or f"Not finished: {unfinished}.")
    warnings = sum(check.level is Level.WARNING for check in checks)
    return GateResult(
        Result.PASS, f"Ready to merge, with {count(warnings, 'warning')}." if warnings else "Ready to merge."
    )
