"""A fresh reader, who has seen no debate and no votes, checks one finding. It changes none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from autoresearch.domain.findings import Finding, Status, Triage
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question
from autoresearch.parallel import in_parallel
from autoresearch.progress import say
from autoresearch.review.answers import Outcome, ReviewAnswer, Verification
from autoresearch.review.context.excerpts import surroundings
from autoresearch.review.context.prompt import PROMPTS
from autoresearch.review.reviewers.batch import BatchReview
from autoresearch.review.scope.batches import Batch, Piece
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.candidates import CheckedBatch, Raised, as_raised
from autoresearch.review.tracking.duplicates import (
    Candidate,
    claim_id,
    likeliest_twins,
    may_repeat,
    next_to_verify,
)
from autoresearch.review.tracking.earlier import awaits_verifier
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count

_MOST_TRACKED = 40


@dataclass(frozen=True)
class Checks:
    results: dict[str, Verification]
    """By fingerprint."""
    problems: list[str]
    """Why the others could not be checked."""

    def __add__(self, other: "Checks") -> "Checks":
        return Checks(self.results | other.results, self.problems + other.problems)


def _question(identity: str, prompt: str, **values: object) -> Question[ReviewAnswer]:
    text = PROMPTS.render(prompt, **values)
    return Question(identity, text, lambda answer: None if answer.ruling else "`ruling` must be filled in.")


def _verify_all(
    batch: BatchReview, raised: Raised, tracked: Mapping[str, Finding], only: Collection[str] | None = None
) -> dict[str, Verification]:
    """A verifier may speak for the reports beside its own. Each that it does not name gets another."""
    target, tracked = batch.plan.target, dict(tracked)
    waiting = {id: finding for id, finding in raised.reports.items() if only is None or id in only}
    groups = {claim_id(report): c.id for c in raised.candidates for report in (c.finding, *c.variants)}
    due = {
        id
        for id, finding in waiting.items()
        if finding.could_block(target.settings.fail_on.severity)
        or finding.gone
        or (groups[id] in raised.to_verify and finding.could_block(Severity.MEDIUM))
    }
    checks: dict[str, Verification] = {}
    while wave := next_to_verify(
        waiting, due, groups, batch.known.entries.values() if only is None else tracked.values()
    ):
        say(f"Verifying {count(len(wave), 'finding')}")
        questions = [
            _question(
                f"verify/{id}",
                "verify.md.j2",
                finding=waiting[id],
                others=others,
                code=surroundings(target, waiting[id].place),
                whole_files=bool(target.change.scope),
                tracked=likeliest_twins(waiting[id], tracked, _MOST_TRACKED),
            )
            for id, others in wave.items()
        ]
        for (id, others), answer in zip(wave.items(), batch.ask(questions), strict=True):
            finding = waiting.pop(id)
            if answer and (check := answer.ruling):
                same_as = check.same_as.strip(" `")
                checks[id] = check.but(same_as=same_as if same_as in tracked else "")
                named = {same_as, *(name.strip(" `") for name in check.covers)}
                for other in [other for other in others if other in named and other in waiting]:
                    checks[other] = check.but(same_as=id)
                    del waiting[other]
                if check.outcome is not Outcome.REFUTED and not checks[id].same_as:
                    tracked[id] = finding
    return checks


def verify(batch: BatchReview, raised: Raised) -> CheckedBatch:
    """Tries to refute the batch's serious candidates, and settles which are one problem."""
    checks = _verify_all(batch, raised, batch.known.entries)
    return CheckedBatch(batch.prompt, batch.level, batch.claims, batch.dropped, raised, checks, batch.error)


def _left_from_earlier(plan: BatchPlan, findings: Iterable[Finding]) -> Iterator[CheckedBatch]:
    """What an earlier run raised and could not verify, as batches that have had no check."""
    by_path = defaultdict(list)
    for finding in findings:
        if awaits_verifier(finding, plan.gate):
            by_path[next((p for p in finding.watched if p in plan.scope.records), finding.place.path)].append(
                as_raised(finding)
            )
    for path, claims in by_path.items():
        prompt = BatchPrompt(Batch((Piece(path, "", 0, (0, 0)),)), plan.prefix_showing([path]), 0, 0)
        candidates = [Candidate(claim_id(claim), claim) for claim in claims]
        yield CheckedBatch(prompt, 0, claims, [], Raised(candidates, {c.id for c in candidates}), {}, None)


def verify_leftovers(
    plan: BatchPlan,
    model: Model,
    known: KnownFindings,
    batches: list[CheckedBatch],
    findings: Iterable[Finding],
) -> tuple[list[CheckedBatch], list[str]]:
    """Verifies what earlier runs could not, and again what one batch may have in common with another.

    Returns those batches after the given ones, and why a check failed.
    """
    again = {claim_id(claim) for batch in batches for claim in batch.claims}
    earlier = _left_from_earlier(plan, (f for f in findings if claim_id(f) not in again))
    done, problems, survivors = list[CheckedBatch](), [], dict[str, Finding]()
    for batch in (*batches, *earlier):
        asking, reports = BatchReview(plan, batch.prompt, batch.level, known, model), batch.raised.reports
        is_new = len(done) < len(batches)
        ids = [
            id
            for id, finding in reports.items()
            if not is_new or (batch.stands(id) and may_repeat(finding, survivors.values()))
        ]
        batch = replace(
            batch, checks=batch.checks | _verify_all(asking, batch.raised, known.entries | survivors, ids)
        )
        problems += [str(asking.error)] if asking.error else []
        done.append(batch if is_new else replace(batch, error=asking.error))
        survivors |= {id: finding for id, finding in reports.items() if batch.stands(id)}
    return done, problems


def _check_each(plan: BatchPlan, model: Model, findings: Sequence[Finding], kind: str, margin: int) -> Checks:
    checks, target = Checks({}, []), plan.target

    def check(finding: Finding) -> None:
        paths = [finding.place.path] if finding.rule else list(finding.watched)
        # The patches are part of the identity, so that an answer about other code is never reused.
        identity = f"{kind}/{finding.fingerprint}/{','.join(map(target.change.patch_id, paths))}"
        code = surroundings(target, finding.place, margin)
        question = _question(identity, f"{kind}.md.j2", finding=finding, code=code)
        try:
            answer = model.ask(plan.prefix_showing([finding.place.path, *paths]), question)
        except ModelError as error:
            checks.problems.append(str(error))
        else:
            assert answer.ruling
            checks.results[finding.fingerprint] = answer.ruling

    in_parallel(check, findings, target.settings.model.concurrency)
    return checks


def triage(plan: BatchPlan, model: Model, findings: Sequence[Finding]) -> Checks:
    """Asks whether the scanners' hits can be reached. The model has no say on a secret or an advisory."""
    due = [
        f for f in findings if f.gate == plan.gate and f.triage is Triage.DUE and f.status is not Status.FIXED
    ]
    return _check_each(plan, model, [f for f in due if f.severity.reaches(Severity.MEDIUM)], "triage", 15)


def recheck(plan: BatchPlan, model: Model, due: Sequence[Finding]) -> Checks:
    """Asks whether earlier findings still hold. Only this, or its code being gone, makes one fixed."""
    if due:
        say(f"Rechecking {count(len(due), 'earlier finding')}")
    return _check_each(plan, model, due, "recheck", 20)
