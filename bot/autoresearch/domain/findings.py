"""The one finding type that every gate returns and every report shows."""

from collections.abc import Collection, Iterable

from autoresearch.domain.comments import AlreadySaid
from autoresearch.domain.feedback import Lesson
from autoresearch.domain.overrides import Dismissal
from autoresearch.domain.places import Place, Side
from autoresearch.domain.proofs import Proof
from autoresearch.domain.threats import Owasp, Stride
from autoresearch.settings.severity import Severity, worse
from autoresearch.text.masking import SECRET
from autoresearch.values import Choice, Value, digest

_CREDENTIALS_IN_CODE = (259, 321, 798)


class Confidence(Choice):
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"

    @property
    def boost(self) -> float:
        return {"HIGH": 1.0, "MEDIUM": 0.6, "LOW": 0.3}[self]


class Category(Choice):
    CORRECTNESS = "correctness"
    SECURITY = "security"
    RELIABILITY = "reliability"
    PERFORMANCE = "performance"
    ARCHITECTURE = "architecture"
    TESTING = "testing"

    def gate_among(self, gates: Collection[str]) -> str:
        """The gate for a model's finding of this kind. predict takes any kind, if need be."""
        return (
            "security"
            if "predict" not in gates or (self is Category.SECURITY and "security" in gates)
            else "predict"
        )


class Evidence(Choice):
    PROVEN = "proven"
    VERIFIED = "verified"
    QUOTED = "quoted"


class Label(Choice):
    """How much of the panel stands behind a finding, most first."""

    CONFIRMED = "confirmed"
    PROBABLE = "probable"
    MINORITY = "minority"


class Position(Choice):
    CONFIRM = "confirm"
    DISPUTE = "dispute"
    ABSTAIN = "abstain"


class Status(Choice):
    NEW = "new"
    OPEN = "open"
    FIXED = "fixed"
    DISMISSED = "dismissed"
    WITHDRAWN = "withdrawn"
    """A test disproved it, or a verifier refuted it after an objection."""
    REFUTED = "refuted"
    """It could have blocked, and a verifier refuted it before it was posted."""


class Triage(Choice):
    """What the model has made of a scanner's hit."""

    DUE = "due"
    UPHELD = "upheld"
    UNSURE = "unsure"
    CLEARED = "cleared"


class Vote(Value):
    persona: str
    position: Position
    note: str


class Finding(Value):
    """Its text is already redacted, and not yet escaped."""

    fingerprint: str
    gate: str
    place: Place
    title: str
    description: str
    recommendation: str
    category: Category
    severity: Severity
    confidence: Confidence
    cwe: int | None = None
    owasp: Owasp | None = None
    stride: Stride | None = None
    rule: str = ""
    """For a scanner's finding: the scanner, a slash, and its rule."""
    triage: Triage | None = None
    """None where the model has no say."""
    replacement: str = ""
    """Code to stand in place of the cited lines."""
    committable: bool = False
    raised_by: tuple[str, ...] = ()
    votes: tuple[Vote, ...] = ()
    seats: int = 1
    label: Label = Label.MINORITY
    evidence: Evidence = Evidence.QUOTED
    verification: str = ""
    """What the latest separate check saw."""
    proof: Proof | None = None
    """What came of testing it, on the code as it was last judged. None if that is still to be tried."""
    tested_fix: str = ""
    """A diff that passed the proof's test and broke no other. If there is a replacement, it is that fix."""
    introduced: bool = True
    """Whether the change caused it."""
    misses_goal: bool = False
    """Whether it is an older fault that the change sets out to end, and does not."""
    worth_fixing: bool | None = None
    """Whether its verifier expects the author to act on it. None if nobody has said."""
    raised_as: Severity | None = None
    """The worst that a reviewer rated it, before any vote or check."""
    pending: bool = False
    """Whether its verifier has yet to answer. The next run asks again."""
    late: bool = False
    """Whether it is on code that an earlier review had already passed."""
    status: Status = Status.NEW
    dismissal: Dismissal | None = None
    """Set if a maintainer's command dismissed it."""
    objector: str = ""
    """Whose objection led to its withdrawal. It stays while a recheck of that is due."""
    tester: str = ""
    """Whose `debug` led to its withdrawal. Empty if the review's own test did."""
    lesson: Lesson | None = None
    """Set if the team's memory has folded it."""
    gone: bool = False
    """Whether the cited code was missing when it was last looked for. If it was never found, it has none."""
    hidden: bool = False
    """Whether it came to be in a skipped file by the change's own doing. Skipping it then clears nothing."""
    inline: bool = False
    """Whether it is to have a thread."""
    said: AlreadySaid | None = None
    """Set if a person has said it on that line. It then gets no thread. Never set on what could block."""
    watched: dict[str, str] = {}  # noqa: RUF012  (pydantic copies defaults)
    """The patch ids, when it was last judged, of the files in which a fix could be made."""

    @property
    def source(self) -> str:
        return self.rule.partition("/")[0]

    @property
    def is_in_head(self) -> bool:
        """Whether its line number counts in the code as it now is."""
        return self.place.side is Side.NEW and not (self.gone or self.place.commit)

    @property
    def is_open(self) -> bool:
        return self.status in (Status.NEW, Status.OPEN)

    @property
    def upheld(self) -> bool:
        return self.evidence is not Evidence.QUOTED

    @property
    def worst_rating(self) -> Severity:
        return worse(self.severity, self.raised_as or self.severity)

    @property
    def confirmations(self) -> int:
        return sum(vote.position is Position.CONFIRM for vote in self.votes)

    @property
    def priority_score(self) -> float:
        ratio = self.confirmations / self.seats
        return round(self.severity.weight * 0.4 + self.confidence.boost * 0.2 + ratio * 0.4, 3)

    def untested(self) -> "Finding":
        """Without what was shown about code that has since changed. A proven finding stays upheld."""
        evidence = Evidence.VERIFIED if self.evidence is Evidence.PROVEN else self.evidence
        return self.but(proof=None, tested_fix="", evidence=evidence)

    def blocks_if_open(self, threshold: Severity | None) -> bool:
        return self.upheld and self.introduced and self.severity.reaches(threshold)

    def blocks(self, threshold: Severity | None) -> bool:
        return self.is_open and self.blocks_if_open(threshold)

    def could_block(self, threshold: Severity | None) -> bool:
        """Whether anyone rated it high enough. Then only evidence clears it."""
        return self.worst_rating.reaches(threshold)

    def set_aside(self, threshold: Severity | None) -> str:
        """For one that could block and does not: why not, unless it was fixed or a person said so."""
        if self.blocks(threshold) or not self.could_block(threshold):
            return ""
        if self.status in (Status.REFUTED, Status.WITHDRAWN) or self.triage is Triage.CLEARED:
            how = "Withdrawn after an objection" if self.objector else "Disproven by a test"
            return how if self.status is Status.WITHDRAWN else "Refuted"
        if not self.is_open:
            return ""
        if not self.upheld:
            return "Not verified yet" if self.pending else "In doubt"
        return f"Lowered to {self.severity.lower()}" if self.introduced else "Older than this change"

    @property
    def is_worth_a_comment(self) -> bool:
        """Below HIGH, the verifier's word on that counts for more than the severity."""
        if self.worth_fixing is None or self.severity.reaches(Severity.HIGH):
            return self.severity.reaches(Severity.MEDIUM)
        return self.worth_fixing

    def may_be_folded(self, threshold: Severity | None) -> bool:
        """By memory or a comment. Never a secret or an advisory, nor what could block, here or by default."""
        is_fact = bool(self.rule) and self.triage is None
        is_secret = self.cwe in _CREDENTIALS_IN_CODE or SECRET in self.place.code
        return not (is_fact or is_secret or self.could_block(threshold) or self.could_block(Severity.HIGH))

    def is_folded_by_memory(self, threshold: Severity | None) -> bool:
        return self.lesson is not None and self.may_be_folded(threshold)

    def prominent(self, threshold: Severity | None) -> bool:
        """Whether it is worth a comment of its own."""
        if self.is_folded_by_memory(threshold):
            return False
        matters = (self.introduced or self.misses_goal) and self.is_worth_a_comment
        return self.blocks(threshold) or (self.upheld and matters and not self.late and not self.said)


def fingerprint(origin: str, place: Place, category: Category, occurrence: int) -> str:
    """`origin` is the path on the base; `occurrence` tells apart equal code within one symbol."""
    return digest(origin, place.side, place.symbol, category, place.code.split(), occurrence, length=12)


def ranked(findings: Iterable[Finding], threshold: Severity | None) -> list[Finding]:
    """Blockers first, then by severity, then by evidence, and only then by votes."""
    evidence, labels = list(Evidence), list(Label)
    return sorted(
        findings,
        key=lambda f: (
            not f.blocks_if_open(threshold),
            -f.severity.weight,
            evidence.index(f.evidence),
            labels.index(f.label),
            -f.priority_score,
            f.place.path,
            f.place.line,
            f.fingerprint,
        ),
    )
