"""A fresh reader, who has seen no debate and no votes, checks one candidate, and says which others it is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from autoresearch.domain.findings import Category, Finding, Status
from autoresearch.model.client import Model
from autoresearch.model.prompts import Question
from autoresearch.parallel import in_parallel
from autoresearch.progress import say
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import ReviewAnswer, Verification
from autoresearch.review.context.excerpts import surroundings
from autoresearch.review.reviewers.batch import BatchReview
from autoresearch.review.scope.batches import Batch, Piece
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.candidates import CheckedBatch, Raised, as_raised, place_misquoted, stands
from autoresearch.review.tracking.duplicates import (
    Candidate,
    claim_id,
    likeliest_twins,
    may_repeat,
    next_to_verify,
    reports_elsewhere,
)
from autoresearch.review.tracking.earlier import awaits_verifier
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.verify.contest import apply_debate, debate_question, is_contested
from autoresearch.review.verify.rechecks import ruling_question
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count

MOST_TRACKED = 40


def verify_question(
    target: ReviewTarget,
    id: str,
    finding: Finding,
    others: Mapping[str, Finding],
    tracked: Mapping[str, Finding],
) -> Question[ReviewAnswer]:
    return ruling_question(
        f"verify/{id}",
        "verify.md.j2",
        finding=finding,
        others=others,
        tracked=tracked,
        code=surroundings(target, finding.place),
        whole_files=bool(target.change.scope),
    )


def _named(check: Verification, among: Collection[str]) -> list[str]:
    """Those that it says are the same problem."""
    names = dict.fromkeys(text.strip(" `") for text in (check.same_as, *check.covers))
    return [name for name in names if name in among]


def _due(batch: BatchReview, raised: Raised, groups: Mapping[str, str]) -> set[str]:
    return {
        id
        for id, finding in raised.reports.items()
        if finding.could_block(batch.plan.target.settings.fail_on.severity)
        or finding.gone
        or (
            groups[id] in raised.to_verify
            and (
                finding.could_block(Severity.MEDIUM)
                or (batch.plan.by_lead and finding.category is Category.SECURITY)
            )
        )
    }


def _debate(
    batch: BatchReview, reports: Mapping[str, Finding], rulings: dict[str, Verification]
) -> dict[str, Verification | None]:
    """The rulings on those that are contested. None if no answer came: it then awaits a verifier."""
    target, threshold = batch.plan.target, batch.plan.target.settings.fail_on.severity
    contested = [id for id, check in rulings.items() if is_contested(reports[id], check, threshold)]
    if contested:
        say(f"Debating {count(len(contested), 'finding')}")
    answers = batch.ask([debate_question(target, id, reports[id], rulings[id]) for id in contested])
    return {
        id: apply_debate(target, reports[id], rulings[id], answer.ruling)
        if answer and answer.ruling
        else None
        for id, answer in zip(contested, answers, strict=True)
    }


def verify(batch: BatchReview, raised: Raised) -> CheckedBatch:
    """A verifier may speak for the reports beside its own. Each that it does not name gets another."""
    target, waiting, standing = batch.plan.target, dict(raised.reports), dict(batch.known.entries)
    groups = {claim_id(report): c.id for c in raised.candidates for report in (c.finding, *c.variants)}
    due = _due(batch, raised, groups)
    checks: dict[str, Verification] = {}
    compared: set[frozenset[str]] = set()
    read, verifiers, debates = not batch.error or batch.only_debate_unfinished, 0, 0
    while wave := next_to_verify(waiting, due, groups, batch.known.entries.values()):
        say(f"Verifying {count(len(wave), 'finding')}")
        tracked = {id: likeliest_twins(waiting[id], standing, MOST_TRACKED) for id in wave}
        others = {id: wave[id] | reports_elsewhere(id, waiting, MOST_TRACKED) for id in wave}
        answers = batch.ask(
            [verify_question(target, id, waiting[id], others[id], tracked[id]) for id in wave]
        )
        reports, named_by = {id: waiting.pop(id) for id in wave}, dict[str, str]()
        rulings = {id: a.ruling for id, a in zip(wave, answers, strict=True) if a and a.ruling}
        debated = _debate(batch, reports, rulings) if batch.plan.by_lead else {}
        verifiers, debates = verifiers + len(rulings), debates + sum(map(bool, debated.values()))
        for id, check in (rulings | debated).items():
            if not check:
                continue
            named = _named(check, [*tracked[id], *others[id]])
            # It can name only one tracked finding, so naming one says nothing of the rest.
            ruled_on = [*others[id], *(tracked[id] if tracked[id].keys().isdisjoint(named) else named)]
            compared.update(frozenset((id, other)) for other in ruled_on)
            # A report of this run comes first, or the two could each reopen another earlier finding.
            twins = [
                *(n for n in named if n in checks),
                named_by.get(id),
                *(n for n in named if n in standing),
            ]
            checks[id] = check.but(same_as=next(filter(None, twins), ""))
            # One that has a verifier of its own keeps that one's ruling.
            named_by |= dict.fromkeys(named, id)
            for other in [name for name in named if name in waiting]:
                checks[other] = check.but(same_as=id)
                del waiting[other]
            if stands(checks[id], batch.known):
                standing[id] = place_misquoted(target, reports[id], check, batch.prompt.paths)
    return CheckedBatch(
        batch.prompt,
        batch.level,
        batch.claims,
        batch.dropped,
        raised,
        checks,
        compared,
        batch.error,
        read,
        verifiers,
        debates,
    )


def _left_from_earlier(
    plan: BatchPlan, model: Model, known: KnownFindings, findings: Iterable[Finding]
) -> list[CheckedBatch]:
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        path = next((path for path in finding.watched if path in plan.scope.records), finding.place.path)
        by_path[path].append(as_raised(finding))

    def check(path: str) -> CheckedBatch:
        claims = by_path[path]
        prompt = BatchPrompt(Batch((Piece(path, "", 0, (0, 0)),)), plan.prefix_showing([path]), 0, 0)
        candidates = [Candidate(claim_id(claim), claim) for claim in claims]
        batch = BatchReview(plan, prompt, 0, known, model, claims)
        return verify(batch, Raised(candidates, {candidate.id for candidate in candidates}))

    return in_parallel(check, by_path, plan.target.settings.model.concurrency)


def _compare(
    plan: BatchPlan, model: Model, known: KnownFindings, batch: CheckedBatch, standing: dict[str, Finding]
) -> CheckedBatch:
    """Asks again about each report that stands beside one with which nobody has compared it.

    That is another batch's, or one that was misplaced until now. Those that stand are added to `standing`.
    """
    asking, doubts = BatchReview(plan, batch.prompt, batch.level, known, model), {}
    for id in dict.fromkeys([*batch.checks, *batch.raised.reports]):
        check = batch.checks.get(id)
        if not (stands(check, known) if check else not batch.error):
            continue
        finding = place_misquoted(plan.target, batch.raised.reports[id], check, batch.prompt.paths)
        # Only one that has or may get a thread is worth a second question.
        unseen = {
            key: other
            for key, other in standing.items()
            if frozenset((id, key)) not in batch.compared and other.status is not Status.REFUTED
        }
        if (check or finding.could_block(Severity.MEDIUM)) and may_repeat(finding, unseen.values()):
            doubts[id] = (finding, likeliest_twins(finding, unseen, MOST_TRACKED))
        standing[id] = finding
    answers = asking.ask(
        [verify_question(plan.target, id, finding, {}, twins) for id, (finding, twins) in doubts.items()]
    )
    checks = dict(batch.checks)
    for (id, (_, twins)), answer in zip(doubts.items(), answers, strict=True):
        if answer and answer.ruling:
            first = checks.get(id, answer.ruling.but(same_as=""))
            checks[id] = first.but(same_as=next(iter(_named(answer.ruling, twins)), first.same_as))
        else:
            checks.pop(id, None)
    return replace(batch, checks=checks, error=batch.error or asking.error)


def finish_verifying(
    plan: BatchPlan,
    model: Model,
    known: KnownFindings,
    batches: list[CheckedBatch],
    findings: Iterable[Finding],
) -> list[CheckedBatch]:
    """The batches, then what earlier runs could not verify, with the duplicates among them settled."""
    again = {claim_id(claim) for batch in batches for claim in batch.claims}
    earlier = [f for f in findings if awaits_verifier(f, plan.gates) and claim_id(f) not in again]
    standing = dict(known.entries)
    every = [*batches, *_left_from_earlier(plan, model, known, earlier)]
    return [_compare(plan, model, known, batch, standing) for batch in every]
