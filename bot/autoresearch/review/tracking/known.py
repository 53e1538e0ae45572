"""Decides whether a finding is news, given all that earlier reviews found."""

from collections.abc import Iterable

from autoresearch.domain.findings import Finding, Status
from autoresearch.review.tracking.sameness import same_problem, same_spot
from autoresearch.settings.severity import Severity
from autoresearch.text.similarity import SIMILAR_TITLES, title_similarity


class KnownFindings:
    """One entry per problem, for the life of a pull request."""

    def __init__(self, findings: Iterable[Finding], threshold: Severity | None) -> None:
        self._entries = {finding.fingerprint: finding for finding in findings}
        self._earlier = list(self._entries)
        self._threshold = threshold
        self.entered: dict[str, Finding] = {}
        """The entries that are new or replaced."""

    @property
    def findings(self) -> list[Finding]:
        return list(self._entries.values())

    def standing(self, paths: Iterable[str]) -> list[Finding]:
        """What reviewers of these files need not raise again."""
        wanted = set(paths)
        return [f for f in self.findings if f.place.path in wanted and f.status is not Status.FIXED]

    def _known(self, finding: Finding, same_as: str = "") -> Finding | None:
        named = self._entries.get(same_as) or self._entries.get(finding.fingerprint)
        alike = (known for known in self.findings if same_problem(known, finding))
        reworded = (old for old in map(self._entries.__getitem__, self._earlier) if same_spot(old, finding))
        return named or next(alike, None) or next(reworded, None)

    def _outgrows(self, finding: Finding, known: Finding) -> bool:
        """Whether it may be a blocker where the known one is not. Only new code overrides a dismissal."""
        ruled_on = (
            known.dismissal
            and known.severity.reaches(finding.severity)
            and (known.place.code == finding.place.code or same_problem(known, finding))
        )
        disproven = (
            known.status is Status.WITHDRAWN
            and known.blocks_if_open(self._threshold)
            and title_similarity(known.title, finding.title) >= SIMILAR_TITLES
        )
        sticks = disproven or (known.status is Status.DISMISSED and (finding.late or ruled_on))
        return finding.severity.reaches(self._threshold) and not sticks and not known.blocks(self._threshold)

    def is_unknown(self, finding: Finding) -> bool:
        return self._known(finding) is None

    def is_news(self, finding: Finding) -> bool:
        known = self._known(finding)
        return known is None or known.status is Status.FIXED or self._outgrows(finding, known)

    def enter(self, finding: Finding, same_as: str = "") -> None:
        """A problem that is known keeps its fingerprint, and so its thread."""
        if known := self._known(finding, same_as):
            returned = known.status is Status.FIXED and (finding.upheld or not known.upheld)
            if not (returned or (self._outgrows(finding, known) and finding.blocks(self._threshold))):
                return
            finding = finding.but(fingerprint=known.fingerprint, inline=known.inline)
        self._entries[finding.fingerprint] = self.entered[finding.fingerprint] = finding
