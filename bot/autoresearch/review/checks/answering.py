"""Has the model answer the team's checks, and a second reader look at each breach that would block."""

from collections.abc import Sequence
from dataclasses import replace

from autoresearch.domain.checks import Breach, CheckRecord, CheckResult
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question
from autoresearch.parallel import in_parallel
from autoresearch.progress import say
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Compliance, ReviewAnswer, RuleAnswer
from autoresearch.review.checks.citations import MOST_CITATIONS, evidence
from autoresearch.review.checks.records import RuleReading, apply_verification, starting_record, with_readings
from autoresearch.review.context.excerpts import surroundings
from autoresearch.review.options import ReviewOptions
from autoresearch.review.scope.plan import BatchPrompt, prefix_alone
from autoresearch.review.scope.whole_change import WholeChange
from autoresearch.text.plaintext import count
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")

Part = tuple[BatchPrompt, list[str]]
"""A prompt, and the files for which it is to answer."""


def starting_results(
    target: ReviewTarget, earlier: Sequence[CheckRecord], options: ReviewOptions
) -> list[CheckResult]:
    """As they stand before anything is asked. Empty if the checks have no part in this run."""
    records = {record.key: record for record in earlier}
    return [
        CheckResult(check, starting_record(target, check, records.get(check.key), not options.incremental))
        for check in (target.settings.checks if options.counts_checks(target) else ())
    ]


def parts_to_read(whole: WholeChange, results: Sequence[CheckResult]) -> list[Part]:
    files = whole.target.change.by_path
    return whole.parts(
        {path for result in results for path in result.record.unread if not files[path].refused}
    )


def _entry(answer: ReviewAnswer, id: str) -> RuleAnswer | None:
    """If there are several for the rule, those that say it is broken count."""
    entries = [entry for entry in answer.rules if entry.rule.strip(" `").upper() == id]
    if broken := [entry for entry in entries if entry.outcome is Compliance.BROKEN]:
        return broken[0].but(citations=[citation for entry in broken for citation in entry.citations])
    return next(iter(entries), None)


def _read(whole: WholeChange, results: Sequence[CheckResult], part: Part) -> list[tuple[str, RuleReading]]:
    """By the checks' keys. One call answers all the rules, and each that it leaves unsettled gets another."""
    target, (prompt, paths) = whole.target, part
    due = {
        f"R{number}": (result, own)
        for number, result in enumerate(results, 1)
        if (own := sorted(set(paths).intersection(result.record.unread)))
    }

    def question(
        ids: Sequence[str], first: RuleAnswer | None = None, fault: str = ""
    ) -> Question[ReviewAnswer]:
        text = _PROMPTS.render(
            "check.md.j2",
            rules={id: due[id] for id in ids},
            unshown=[target.change.by_path[path] for path in paths if path not in prompt.paths],
            most=MOST_CITATIONS,
            first=first,
            fault=fault,
        )
        return Question(f"checks/{target.change.identity}", text)

    def reading(id: str, entry: RuleAnswer | None) -> RuleReading:
        cited, problem = evidence(target, entry)
        return RuleReading(due[id][1], entry.outcome if entry else None, cited, problem)

    def settle(id: str, first: RuleAnswer | None) -> list[RuleReading]:
        if not (so_far := reading(id, first)).problem:
            return [so_far]
        # Held to its citations, so that no unusable answer is stored for the next run to find.
        again = replace(
            question([id], first, so_far.problem), check=lambda a: reading(id, _entry(a, id)).problem
        )
        try:
            return [
                replace(so_far, problem=""),
                reading(id, _entry(whole.model.ask(prompt.prefix, again), id)),
            ]
        except ModelError as error:
            return [replace(so_far, problem=str(error))]

    try:
        answer = whole.model.ask(prompt.prefix, question(list(due)))
    except ModelError as error:
        return [(result.check.key, RuleReading(own, problem=str(error))) for result, own in due.values()]
    return [(due[id][0].check.key, each) for id in due for each in settle(id, _entry(answer, id))]


def _after_reading(target: ReviewTarget, result: CheckResult, readings: Sequence[RuleReading]) -> CheckResult:
    record = with_readings(result.check, result.record, readings)
    refusals = (target.change.by_path[path].refused for path in record.unread)
    problems = (*(reading.problem for reading in readings), *refusals)
    return CheckResult(result.check, record, next(filter(None, problems), ""))


def _confirm(whole: WholeChange, parts: Sequence[Part], result: CheckResult) -> CheckResult:
    target, problems = whole.target, [result.problem]

    def looked_at(breach: Breach) -> Breach:
        if not (result.check.is_blocker and breach.due and breach.is_open):
            return breach
        path, code = breach.place.path, surroundings(target, breach.place) if breach.place.code else ""
        shown = next((prompt.prefix for prompt, _ in parts if path in prompt.paths), None)
        question = Question[ReviewAnswer](
            f"confirm/{target.change.identity}",
            _PROMPTS.render("confirm.md.j2", check=result.check, breach=breach, code=code),
            lambda answer: None if answer.ruling else "`ruling` must be filled in.",
        )
        try:
            ruling = whole.model.ask(shown or prefix_alone(target, [path]), question).ruling
        except ModelError as error:
            problems.append(str(error))
            return breach
        assert ruling
        return apply_verification(breach, ruling)

    breaches = in_parallel(looked_at, result.record.breaches, target.settings.model.concurrency)
    return CheckResult(
        result.check, result.record.but(breaches=tuple(breaches)), next(filter(None, problems), "")
    )


def answer_checks(
    whole: WholeChange, earlier: Sequence[CheckRecord], options: ReviewOptions
) -> list[CheckResult]:
    target = whole.target
    results = starting_results(target, earlier, options)
    if options.checks_off:
        return [replace(result, problem="" if result.finished else options.checks_off) for result in results]
    if parts := parts_to_read(whole, results):
        say(f"Answering {count(sum(bool(result.record.unread) for result in results), 'check')}")
    read = in_parallel(lambda part: _read(whole, results, part), parts, target.settings.model.concurrency)
    results = [
        _after_reading(
            target, result, [each for some in read for key, each in some if key == result.check.key]
        )
        for result in results
    ]
    return [_confirm(whole, parts, result) for result in results]
