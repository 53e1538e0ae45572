"""A fresh reader checks a scanner's hit, or an earlier finding. It changes none."""

from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch.domain.findings import Finding, Status, Triage
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question
from autoresearch.parallel import in_parallel
from autoresearch.progress import say
from autoresearch.review.answers import ReviewAnswer, Verification
from autoresearch.review.context.excerpts import surroundings
from autoresearch.review.context.prompt import PROMPTS
from autoresearch.review.scope.plan import BatchPlan
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count


@dataclass(frozen=True)
class Checks:
    results: dict[str, Verification]
    """By fingerprint."""
    problems: list[str]
    """Why the others could not be checked."""

    def __add__(self, other: "Checks") -> "Checks":
        return Checks(self.results | other.results, self.problems + other.problems)


def ruling_question(identity: str, prompt: str, **values: object) -> Question[ReviewAnswer]:
    text = PROMPTS.render(prompt, **values)
    return Question(identity, text, lambda answer: None if answer.ruling else "`ruling` must be filled in.")


def _check_each(plan: BatchPlan, model: Model, findings: Sequence[Finding], kind: str, margin: int) -> Checks:
    checks, target = Checks({}, []), plan.target

    def check(finding: Finding) -> None:
        paths = [finding.place.path] if finding.rule else list(finding.watched)
        # The patches are part of the identity, so that an answer about other code is never reused.
        identity = f"{kind}/{finding.fingerprint}/{','.join(map(target.change.patch_id, paths))}"
        code = surroundings(target, finding.place, margin)
        question = ruling_question(identity, f"{kind}.md.j2", finding=finding, code=code)
        try:
            answer = model.ask(plan.prefix_showing([finding.place.path, *paths]), question)
        except ModelError as error:
            checks.problems.append(str(error))
        else:
            assert answer.ruling
            checks.results[finding.fingerprint] = answer.ruling

    in_parallel(check, findings, target.settings.model.concurrency)
    return checks


def hits_to_triage(plan: BatchPlan, findings: Sequence[Finding]) -> list[Finding]:
    """The model has no say on a secret or an advisory."""
    due = (f for f in findings if f.triage is Triage.DUE and f.status is not Status.FIXED)
    return [f for f in due if f.gate in plan.gates and f.severity.reaches(Severity.MEDIUM)]


def triage(plan: BatchPlan, model: Model, findings: Sequence[Finding]) -> Checks:
    """Asks whether the scanners' hits can be reached."""
    return _check_each(plan, model, hits_to_triage(plan, findings), "triage", 15)


def recheck(plan: BatchPlan, model: Model, due: Sequence[Finding]) -> Checks:
    """Asks whether earlier findings still hold. Only this, or its code being gone, makes one fixed."""
    if due:
        say(f"Rechecking {count(len(due), 'earlier finding')}")
    return _check_each(plan, model, due, "recheck", 20)
