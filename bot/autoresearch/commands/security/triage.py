"""Has the model check whether a scanner's hit can be reached. It has no say on a secret or an advisory."""

from collections.abc import Sequence

from autoresearch.commands.security.red_team import PROMPTS
from autoresearch.core.findings import Finding, Status, Triage
from autoresearch.core.parallel import in_parallel
from autoresearch.core.severity import Severity
from autoresearch.evidence.answers import Outcome, Ruling
from autoresearch.evidence.claims import writable
from autoresearch.evidence.excerpts import surroundings
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.verifier import needs_ruling, watching
from autoresearch.incremental.model_gate import ModelGate
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question


def _ruled(subject: Subject, finding: Finding, ruling: Ruling) -> Finding:
    finding = watching(subject, finding, ruling.related_paths, ()).but(
        verification=writable(ruling.explanation, 600)
    )
    dismissed = finding.status is Status.DISMISSED
    if ruling.outcome is Outcome.REFUTED and not dismissed:
        return finding.but(triage=Triage.CLEARED, status=Status.DISMISSED)
    if ruling.outcome is not Outcome.UPHELD:
        return finding.but(triage=Triage.UNSURE)
    raised = ruling.severity.weight > finding.severity.weight
    # Resolving a thread waves off a doubt. It does not wave off the blocker that the doubt turns out to be.
    if dismissed and raised and ruling.severity.reaches(subject.settings.fail_on.severity):
        finding = finding.but(status=Status.NEW)
    return finding.but(triage=Triage.UPHELD, severity=ruling.severity if raised else finding.severity)


def triage(gate: ModelGate, findings: Sequence[Finding]) -> tuple[list[Finding], list[str]]:
    """The findings as they now stand, and why any could not be checked."""
    subject, problems = gate.subject, []

    def check(finding: Finding) -> Finding:
        due = finding.triage is Triage.DUE and finding.status is not Status.FIXED
        if not (due and finding.severity.reaches(Severity.MEDIUM)):
            return finding
        text = PROMPTS.render(
            "triage.md.j2", finding=finding, code=surroundings(subject, finding.place, margin=15)
        )
        question = Question(
            f"triage/{finding.fingerprint}/{subject.change.patch_id(finding.place.path)}", text, needs_ruling
        )
        try:
            answer = gate.model.ask(gate.prefix_showing([finding.place.path]), question)
        except ModelError as error:
            problems.append(str(error))
            return finding
        assert answer.ruling
        return _ruled(subject, finding, answer.ruling)

    return in_parallel(check, findings, subject.settings.model.concurrency), problems
