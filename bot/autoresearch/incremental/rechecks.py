"""Asks whether an open finding still holds. Only this, or its code being gone, makes it fixed."""

from collections.abc import Callable, Sequence

from autoresearch.core.findings import Finding, Status
from autoresearch.core.parallel import in_parallel
from autoresearch.core.plaintext import count
from autoresearch.evidence import briefing
from autoresearch.evidence.answers import Answer, Outcome, Ruling
from autoresearch.evidence.claims import writable
from autoresearch.evidence.excerpts import surroundings
from autoresearch.evidence.quotes import locate
from autoresearch.evidence.subject import Subject
from autoresearch.evidence.suggestions import applies_cleanly
from autoresearch.evidence.verifier import needs_ruling, watching
from autoresearch.incremental.tracking import Tracked
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Prefix, Question


def _question(subject: Subject, finding: Finding) -> Question[Answer]:
    code = surroundings(subject, finding.place, margin=20)
    text = briefing.PROMPTS.render("recheck.md.j2", finding=finding, code=code)
    # The patches are part of the identity, so that an answer about other code is never reused.
    patches = ",".join(map(subject.change.patch_id, finding.watched))
    return Question(f"recheck/{finding.fingerprint}/{patches}", text, needs_ruling)


def _apply(subject: Subject, finding: Finding, ruling: Ruling) -> Finding:
    if ruling.outcome is Outcome.REFUTED:
        return finding.but(status=Status.FIXED, verification=writable(ruling.explanation, 600))
    if finding.gone:
        paths = dict.fromkeys([finding.place.path, *ruling.related_paths, *finding.watched])
        places = (locate(subject, path, finding.place.line, ruling.quote) for path in paths)
        if located := next(filter(None, places), None):
            finding = finding.but(place=located[0], gone=False)
        elif ruling.outcome is not Outcome.UPHELD:
            return finding.but(status=Status.FIXED, verification="Its code is gone.")
        finding = finding.but(replacement="")
    finding = finding.but(committable=finding.committable and applies_cleanly(subject, finding))
    return watching(subject, finding, [*finding.watched, *ruling.related_paths], batch=())


def recheck_all(
    subject: Subject,
    model: Model,
    findings: Sequence[Tracked],
    prefix_showing: Callable[[Sequence[str]], Prefix[Answer]],
    progress: Callable[[str], None],
) -> tuple[list[Finding], list[str]]:
    """Every finding as it now stands, and why any recheck failed. One that was not rechecked stays open."""
    problems = []

    def recheck(tracked: Tracked) -> Finding:
        if not tracked.due:
            return tracked.finding
        prefix = prefix_showing([tracked.finding.place.path, *tracked.finding.watched])
        try:
            answer = model.ask(
                prefix,
                _question(subject, tracked.finding),
            )
        except ModelError as error:
            problems.append(str(error))
            return tracked.finding
        assert answer.ruling
        return _apply(subject, tracked.finding, answer.ruling)

    if due := sum(tracked.due for tracked in findings):
        progress(f"Rechecking {count(due, 'earlier finding')}")
    return in_parallel(recheck, findings, subject.settings.model.concurrency), problems
