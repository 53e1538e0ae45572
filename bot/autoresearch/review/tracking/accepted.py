"""Which open findings the team has accepted, in its file or by a comment. They stay open in the state."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import product

from autoresearch.domain.acceptance import AcceptedFinding
from autoresearch.domain.findings import Category, Confidence, Evidence, Finding, Label, Status
from autoresearch.domain.hits import Hit, Scan
from autoresearch.domain.places import Place, Side
from autoresearch.errors import ExplainedError
from autoresearch.repo.symbols.languages import grammar_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.scanners.suppressions import ignored_by_comment
from autoresearch.review.tracking.code import (
    bare,
    context_of,
    files_holding,
    has_context,
    is_minified,
    minified_hash,
    standing_places,
)
from autoresearch.review.tracking.earlier import STALE
from autoresearch.review.tracking.sameness import hit_is_on, is_accepted_problem
from autoresearch.review.tracking.status import watch
from autoresearch.review.verify.quotes import spans_of
from autoresearch.settings.severity import Severity
from autoresearch.state.accepted import AcceptedEntry, read_accepted
from autoresearch.text.plaintext import list_names, one_line
from autoresearch.text.redaction import redact, redact_and_clip

_BY_COMMENT = "A comment in the code suppresses it."
_MOST_NAMED = 10
_SHORTEST_CODE = 3
# A file that holds this is refused as not being UTF-8.
_UNDECODED = "\ufffd"


@dataclass
class Acceptances:
    accepted: dict[str, AcceptedFinding] = field(default_factory=dict)
    """By fingerprint."""
    ended: dict[str, str] = field(default_factory=dict)
    """By fingerprint, why an acceptance no longer holds."""
    problem: str = ""

    def add(self, finding: Finding, severity: Severity, reason: str, until: date | None = None) -> None:
        """Unless it has grown worse than it was when it was accepted."""
        if severity.reaches(finding.severity):
            reason = one_line(redact_and_clip(reason, 500))
            self.accepted.setdefault(finding.fingerprint, AcceptedFinding(finding, reason, until))
        else:
            was, now = severity.lower(), finding.severity.lower()
            self.ended[finding.fingerprint] = f"the severity has grown from {was} to {now}"

    @property
    def notes(self) -> list[str]:
        names = defaultdict(list)
        for name, why in self.ended.items():
            if name not in self.accepted:
                names[why].append(name)
        ended = (
            f"No longer accepted, as {why}: {list_names(some, _MOST_NAMED)}." for why, some in names.items()
        )
        return [*filter(None, [self.problem]), *ended]


def entry_for(target: ReviewTarget, finding: Finding, reason: str, until: date | None) -> AcceptedEntry:
    place, is_fact = finding.place, bool(finding.rule and not finding.triage)
    has_code = not is_fact and len(bare(place.code)) >= _SHORTEST_CODE and _UNDECODED not in place.code
    context = context_of(target, place.path, place.symbol) if has_code else ""
    if has_code and finding.rule and is_minified(place.code):
        has_code, context = False, minified_hash(target, place.path)
    return AcceptedEntry(
        id=finding.fingerprint,
        title=finding.title.replace(_UNDECODED, "?"),
        reason=reason.replace(_UNDECODED, "?"),
        until=until,
        severity=finding.severity,
        rule=finding.rule,
        gate=finding.gate,
        cwe=finding.cwe,
        path=place.path.replace(_UNDECODED, "?"),
        symbol=place.symbol if has_code else "",
        code="\n".join(line.strip() for line in place.code.split("\n")) if has_code else "",
        context=context,
    )


def _places(target: ReviewTarget, entry: AcceptedEntry) -> list[Place]:
    """Where its code stands. It is followed if its definition or its file was renamed or moved."""
    here = standing_places(target, entry.path, entry.code)
    if same := [place for place in here if place.symbol == entry.symbol]:
        return same
    if entry.symbol in {definition.qualified for definition in target.outline(entry.path).definitions}:
        return []
    if here and entry.symbol:
        return here
    if not entry.symbol and entry.path in target.head.blobs:
        return []
    others = (path for path in files_holding(target, entry.code) if path != entry.path)
    places = (place for path in others for place in standing_places(target, path, entry.code))
    return [place for place in places if place.symbol == entry.symbol]


def _is_copied(target: ReviewTarget, entry: AcceptedEntry) -> bool:
    """Only a change's new hits are reported, so nothing else tells a copy from the accepted code."""

    def copies(path: str, side: Side) -> int:
        document = target.document(path, side)
        return len(spans_of(entry.code, document.redacted)) if document else 0

    paths = {entry.path, *(place.path for place in _places(target, entry))}
    return sum(copies(p, Side.NEW) for p in paths) > max(sum(copies(p, Side.OLD) for p in paths), 1)


def _covered(
    target: ReviewTarget, entry: AcceptedEntry, findings: Sequence[Finding], taken: Collection[str]
) -> list[Finding]:
    """Those on one copy of its code, so that each copy needs an entry of its own."""
    is_audit = bool(target.change.scope)
    if not entry.code:
        # A change is told only of secrets that its base lacks, and a password's ID says nothing of its value.
        own = [f for f in findings if f.fingerprint == entry.id and (is_audit or f.source != "secrets")]
        if entry.context:
            # In minified code, a change's hit could be a copy with the same ID.
            own = [f for f in own if is_audit and minified_hash(target, f.place.path) == entry.context]
        return [f for f in own if is_accepted_problem(entry, f, None, same_context=False)]
    groups = []
    for place in _places(target, entry):
        same = has_context(target, place, entry.context, entry.symbol)
        # An edit beside accepted code can be what makes it dangerous. A hit in a file such as a workflow
        # has no function around it, and an entry that was written by hand names none.
        unedited, stands_alone = same or (is_audit and not entry.context), not grammar_of(place.path)
        free = (f for f in findings if f.place.path == place.path and f.fingerprint not in taken)
        held = (f for f in free if unedited or (f.rule and stands_alone))
        groups.append([f for f in held if is_accepted_problem(entry, f, place, same)])
    best = max(groups, key=lambda g: (any(f.fingerprint == entry.id for f in g), bool(g)), default=[])
    return best if is_audit or not (best and _is_copied(target, entry)) else []


def _by_file(target: ReviewTarget, findings: Sequence[Finding], today: date, result: Acceptances) -> None:
    by_id, paths = {f.fingerprint: f for f in findings}, {f.place.path for f in findings}
    for entry in read_accepted(target.rules):
        # Code that has left its file is looked for. A change can only have moved that of its own files.
        may_have_moved = target.change.scope or entry.path not in target.head.blobs
        if not (
            entry.path in paths or entry.id in by_id or may_have_moved or entry.path in target.change.by_path
        ):
            continue
        covered = _covered(target, entry, findings, result.accepted)
        if not covered and entry.id in by_id and (entry.code or entry.context):
            result.ended.setdefault(entry.id, "the code has changed, or the function around it")
        for finding in covered:
            if entry.until and entry.until < today:
                result.ended[finding.fingerprint] = f"the acceptance ended on {entry.until}"
            else:
                result.add(finding, entry.severity, entry.reason, entry.until)


def _by_comment(target: ReviewTarget, scan: Scan | None, findings: Sequence[Finding]) -> Iterator[Finding]:
    hits: dict[str, list[Hit]] = defaultdict(list)
    for hit in scan.hits if scan else ():
        hits[hit.path].append(hit)
    for finding in (f for f in findings if target.has_trusted_comments(f.place.path)):
        own = [hit for hit in hits[finding.place.path] if hit_is_on(hit, finding)]
        is_ignored = not finding.rule and ignored_by_comment(target.document(finding.place.path), finding)
        if is_ignored or (own and all(hit.suppressed for hit in own)):
            yield finding


def acceptances(
    target: ReviewTarget,
    scan: Scan | None,
    findings: Sequence[Finding],
    today: date,
    dismissed: Mapping[str, tuple[Severity, str]],
) -> Acceptances:
    """The file is that of the base, so a change cannot accept its own findings."""
    result, still_open = Acceptances(), [finding for finding in findings if finding.is_open]
    if not still_open:
        return result
    try:
        _by_file(target, still_open, today, result)
    except ExplainedError as error:
        result.problem = redact(f"No finding counts as accepted. {error}")
    for finding in (f for f in still_open if f.fingerprint in dismissed):
        result.add(finding, *dismissed[finding.fingerprint])
    for finding in _by_comment(target, scan, still_open):
        result.accepted.setdefault(finding.fingerprint, AcceptedFinding(finding, _BY_COMMENT, None, True))
    return result


def accepted_as_known(target: ReviewTarget, gate: str, findings: Sequence[Finding]) -> Iterator[Finding]:
    """The model's accepted findings that this machine has no record of.

    As known findings, they are not raised again, and a verifier says if another report is one of them.
    """
    names, still_open = {f.fingerprint for f in findings}, [f for f in findings if f.is_open]
    for entry in read_accepted(target.rules):
        if entry.rule or entry.gate != gate or entry.id in names or not entry.code:
            continue
        places = [
            place
            for place in _places(target, entry)
            if (file := target.change.by_path.get(place.path)) and file.reviewable
        ]
        if not places or any(
            not f.rule and is_accepted_problem(entry, f, place, same_context=True)
            for f, place in product(still_open, places)
        ):
            continue
        names.add(entry.id)
        finding = Finding(
            fingerprint=entry.id,
            gate=gate,
            place=places[0],
            title=one_line(redact_and_clip(entry.title, 160)),
            description="An earlier audit found this, and it was added to the accepted findings.",
            recommendation="Fix the code, or accept the finding again.",
            category=Category.SECURITY if gate == "security" else Category.CORRECTNESS,
            severity=entry.severity,
            confidence=Confidence.MEDIUM,
            cwe=entry.cwe,
            label=Label.CONFIRMED,
            evidence=Evidence.VERIFIED,
            status=Status.OPEN,
        )
        # An edit may have mended it, so it is rechecked.
        edited = entry.context and not has_context(target, places[0], entry.context, entry.symbol)
        yield finding.but(watched={places[0].path: STALE}) if edited else watch(target, finding, (), ())
