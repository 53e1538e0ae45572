"""Enters a verified finding among all that earlier reviews found."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count

from autoresearch.domain.findings import Finding, Status, Triage
from autoresearch.review.tracking.duplicates import claim_id
from autoresearch.review.tracking.sameness import same_problem
from autoresearch.settings.severity import Severity, worse
from autoresearch.values import digest


class KnownFindings:
    """One entry per problem, for the life of a pull request."""

    def __init__(
        self, findings: Sequence[Finding], threshold: Severity | None, gates: Collection[str] = ()
    ) -> None:
        # Nothing is known by being the same as what nobody has verified.
        self.entries = {f.fingerprint: f for f in findings if not (f.pending and f.is_open)}
        self._pending = {f.fingerprint for f in findings if f.pending and f.gate not in gates}
        self.awaiting = {claim_id(f): f.worst_rating for f in findings if f.pending and f.is_open}
        """How the claims that await their verifier were rated."""
        self._threshold = threshold
        self.entered: dict[str, Finding] = {}
        """The entries that are new or replaced."""

    def standing(self, paths: Iterable[str]) -> list[Finding]:
        """What reviewers of these files need not raise again. An edit may undo a refutation."""
        wanted = set(paths)
        here = (f for f in self.entries.values() if f.place.path in wanted and not _may_return(f))
        return [f for f in here if f.upheld or not (f.is_open and f.could_block(self._threshold))]

    def twin(self, finding: Finding, same_as: str = "") -> Finding | None:
        """`same_as` is the fingerprint that its verifier named."""
        named_first = sorted(self.entries.items(), key=lambda entry: entry[0] != same_as)
        return next(
            (known for key, known in named_first if same_problem(known, finding, key == same_as)), None
        )

    def repeated(self, finding: Finding) -> Finding | None:
        """The entry that a minor finding adds nothing to, if there is one."""
        known = None if finding.could_block(self._threshold) else self.twin(finding)
        return (
            known if known and not _may_return(known) and known.severity.reaches(finding.severity) else None
        )

    def _replaces(self, finding: Finding, known: Finding) -> bool:
        blocks = finding.blocks(self._threshold)
        if not finding.is_open:
            return known.status is Status.REFUTED and known.fingerprint not in self.entered
        if known.triage is Triage.CLEARED:
            return blocks
        if _may_return(known):
            return finding.upheld or not known.upheld or finding.could_block(self._threshold)
        if known.is_open:
            worse_now = not known.severity.reaches(finding.severity) or not known.upheld or blocks
            return finding.upheld and worse_now and not known.blocks(self._threshold)
        # A maintainer's word and a test hold for what they were about. A resolved thread clears no blocker.
        ruled_on = known.dismissal or known.status is Status.WITHDRAWN
        return blocks and not (ruled_on and known.severity.reaches(self._threshold))

    def enter(self, finding: Finding, same_as: str = "") -> tuple[Finding, bool]:
        """Its entry, and whether that is this finding. A known problem keeps its fingerprint and thread."""
        known = self.twin(finding, same_as)
        if known and self._replaces(finding, known):
            return self._keep(finding.but(fingerprint=known.fingerprint, inline=known.inline)), True
        if known and (known.could_block(self._threshold) or not finding.could_block(self._threshold)):
            if known.is_open and finding.blocks(self._threshold):
                known = self._keep(known.but(severity=worse(known.severity, finding.severity)))
            return known, False
        if known and _can_carry(known, finding):
            lowered = known.but(
                raised_as=finding.worst_rating,
                verification=finding.verification,
                watched=finding.watched | known.watched,
            )
            return self._keep(lowered), False
        name = unused_fingerprint(finding, self.entries.keys() | self._pending)
        # A lesser twin cannot say why this one does not block. It is listed for that, and gets no thread.
        return self._keep(finding.but(fingerprint=name, late=finding.late or known is not None)), True

    def _keep(self, entry: Finding) -> Finding:
        self.entries[entry.fingerprint] = self.entered[entry.fingerprint] = entry
        return entry


def unused_fingerprint(finding: Finding, taken: Collection[str]) -> str:
    """A second problem in the same place has its ordinal hashed in."""
    names = chain([finding.fingerprint], (digest(finding.fingerprint, n, length=12) for n in count(2)))
    return next(name for name in names if name not in taken)


def _can_carry(known: Finding, lowered: Finding) -> bool:
    """Whether the lesser twin can say that it was lowered, and is checked again when that ruling lapses."""
    both_stand = all(each.is_open and each.upheld for each in (known, lowered))
    alike = (known.gate, known.introduced) == (lowered.gate, lowered.introduced)
    # A hit is checked again only by triage, which a LOW one never gets.
    return both_stand and alike and (not known.rule or known.triage in (Triage.UPHELD, Triage.UNSURE))


def _may_return(finding: Finding) -> bool:
    return finding.status in (Status.FIXED, Status.REFUTED) or finding.triage is Triage.CLEARED
