"""What each answer does to a check's record. A blocker's breach leaves only on evidence."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from autoresearch.domain.checks import Breach, CheckRecord
from autoresearch.domain.overrides import Dismissal
from autoresearch.domain.places import Place
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Compliance, Outcome, Verification
from autoresearch.review.checks.citations import Cited, found_again
from autoresearch.settings.checks import TeamCheck
from autoresearch.text import globs
from autoresearch.text.redaction import redact_and_clip
from autoresearch.values import digest


@dataclass(frozen=True)
class RuleReading:
    """An answer on one rule, for some of its files."""

    paths: Sequence[str]
    outcome: Compliance | None = None
    cited: Sequence[Cited] = ()
    """Only code that is there."""
    problem: str = ""
    """Why it does not settle those files, if it does not."""


def files_for(target: ReviewTarget, check: TeamCheck) -> list[str]:
    """With those that no reviewer reads, such as lock files. By themselves, they count only if named."""
    files = [file for file in target.change.files if not (file.ignored or target.settings_only)]
    if not check.paths or target.change.is_too_large:
        return [] if all(file.skipped for file in files) else [file.path for file in files]
    return [f.path for f in files if any(globs.matches(check.paths, path) for path in (f.path, f.old_path))]


def _followed(target: ReviewTarget, breaches: Iterable[Breach]) -> Iterator[Breach]:
    for breach in breaches:
        if place := found_again(target, breach.place):
            yield breach.but(place=place)


def starting_record(
    target: ReviewTarget, check: TeamCheck, earlier: CheckRecord | None, anew: bool
) -> CheckRecord:
    """A rule may tie one file to another, so any edit to the change calls for a new answer."""
    identity = digest(target.change.identity, check.level, files := files_for(target, check))
    if earlier and earlier.identity == identity and not anew:
        return earlier.but(
            place=earlier.place and (found_again(target, earlier.place) or earlier.place),
            breaches=tuple(b.but(place=found_again(target, b.place) or b.place) for b in earlier.breaches),
        )
    carried = _followed(
        target, (b for b in earlier.breaches if not b.refutation) if earlier and files else ()
    )
    breaches = tuple(breach.but(due=True) for breach in carried)
    return CheckRecord(key=check.key, identity=identity, unread=tuple(files), breaches=breaches)


def _overlap(one: Place, other: Place) -> bool:
    same_file = (one.path, one.side) == (other.path, other.side)
    return same_file and one.line <= other.end_line and other.line <= one.end_line


def _with_breach(check: TeamCheck, breaches: Sequence[Breach], cited: Cited) -> list[Breach]:
    """Lines break one rule once, so a breach that is cited again keeps its ID and its dismissal."""
    place = cited.place
    if known := next((breach for breach in breaches if _overlap(breach.place, place)), None):
        due = known.due and check.is_blocker and not known.confirmed
        return [known.but(due=due) if breach is known else breach for breach in breaches]
    taken = [breach.fingerprint for breach in breaches]
    name = digest(check.key, place.path, place.code, taken, length=12)
    return [
        *breaches,
        Breach(fingerprint=name, place=place, explanation=cited.explanation, due=check.is_blocker),
    ]


def with_readings(check: TeamCheck, record: CheckRecord, readings: Collection[RuleReading]) -> CheckRecord:
    """A file that fills several prompts is settled only if each of them was answered."""
    breaches: Sequence[Breach] = record.breaches
    for reading in readings:
        followed = reading.outcome is Compliance.FOLLOWED
        if reading.outcome is Compliance.BROKEN:
            for cited in reading.cited:
                breaches = _with_breach(check, breaches, cited)
        elif reading.cited and (not record.place or (followed and not record.followed)):
            place, explanation = reading.cited[0]
            record = record.but(followed=followed, place=place, explanation=explanation)
    settled = {path for reading in readings for path in reading.paths}
    settled.difference_update(*(reading.paths for reading in readings if reading.problem))
    unread = tuple(path for path in record.unread if path not in settled)
    if not (unread or check.is_blocker):
        # A whole new answer is enough to end a warning.
        breaches = [breach for breach in breaches if not (breach.due and breach.is_open)]
    return record.but(unread=unread, breaches=tuple(breaches))


def apply_verification(breach: Breach, ruling: Verification) -> Breach:
    if ruling.outcome is not Outcome.REFUTED:
        return breach.but(due=False, confirmed=True)
    why = redact_and_clip(ruling.explanation, 400) or "A second reader refuted it."
    return breach.but(due=False, refutation=why)


def dismiss_breaches(
    records: Iterable[CheckRecord], named: Collection[str], dismissal: Dismissal
) -> tuple[CheckRecord, ...]:
    """`named` are fingerprints."""
    return tuple(
        record.but(
            breaches=tuple(
                b.but(dismissal=dismissal) if b.fingerprint in named else b for b in record.breaches
            )
        )
        for record in records
    )
