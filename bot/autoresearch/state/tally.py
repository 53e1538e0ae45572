"""What a pull request keeps of all its reviews, for reports. It never bears on a verdict."""

from collections.abc import Iterable

from pydantic import Field

from autoresearch.domain.outcomes import Reason, reasons
from autoresearch.domain.results import Result, Review
from autoresearch.domain.stability import TestChange
from autoresearch.text.plaintext import clip
from autoresearch.values import Value

_MOST_KEPT, _MOST_BLOCKERS, _MOST_TEXT = 20, 200, 300


def _latest(names: Iterable[str], most: int = _MOST_KEPT) -> tuple[str, ...]:
    return tuple(dict.fromkeys(clip(name, _MOST_TEXT) for name in names))[-most:]


def _short(given: Iterable[Reason]) -> tuple[Reason, ...]:
    return tuple(reason.but(text=clip(reason.text, _MOST_TEXT)) for reason in given)[:_MOST_KEPT]


class ReviewTally(Value):
    """A run that finds nothing new leaves it as it is, so that the summary is not edited for its sake."""

    gates: dict[str, Result] = Field(default_factory=dict)
    blocked_by: tuple[Reason, ...] = ()
    incomplete: tuple[Reason, ...] = ()
    regressions: tuple[str, ...] = ()
    """These four are of the latest verdict, and the rest are of all."""
    failed: bool = False
    blockers: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    seconds: tuple[float, ...] = ()
    """Of the latest reviews that had work to do."""
    renewed_usd: float = 0.0
    """What was spent before a maintainer last renewed the allowance."""

    def timed(self, seconds: float) -> "ReviewTally":
        return self.but(seconds=(*self.seconds, round(seconds, 1))[-_MOST_KEPT:])

    def broken_down(self, why: str) -> "ReviewTally":
        return self.but(
            gates={}, blocked_by=(), regressions=(), incomplete=_short([Reason(gate="review", text=why)])
        )

    def decided(self, review: Review) -> "ReviewTally":
        blocked_by = _short(reasons(Result.FAIL, review.gates, review.checklist))
        unposted = [Reason(gate="review", text=review.unposted)] if review.unposted else []
        blockers = (finding.fingerprint for finding in review.findings if review.blocks(finding))
        return self.but(
            gates={name: gate.result for name, gate in sorted(review.gates.items())},
            blocked_by=blocked_by,
            incomplete=_short([*reasons(Result.INCOMPLETE, review.gates, review.checklist), *unposted]),
            regressions=_latest(review.test_ids(TestChange.REGRESSION)),
            failed=self.failed or bool(blocked_by),
            blockers=_latest([*self.blockers, *blockers], _MOST_BLOCKERS),
            flaky=_latest([*self.flaky, *review.test_ids(TestChange.FLAKY)[-_MOST_KEPT:]]),
        )


TALLY_KEYS: dict[type, str] = {
    ReviewTally: "gates blocked_by incomplete regressions failed blockers flaky seconds renewed_usd",
    Reason: "gate text",
}
