"""What one audit of a scope leaves for the next."""

from datetime import datetime

from pydantic import Field
from pydantic_core import to_json

from autoresearch.domain.candidates import CandidateRecord
from autoresearch.domain.findings import Finding, Position
from autoresearch.settings.severity import Severity
from autoresearch.state.record import CachedRecord
from autoresearch.state.review import STORED_KEYS, ReviewState
from autoresearch.text.masking import mask_data
from autoresearch.values import Value, to_json_data


class AttackRecord(Value):
    """One attacker's pass over a batch."""

    persona: str
    covered: tuple[str, ...]
    findings: int


class BallotRecord(Value):
    persona: str
    fingerprint: str
    title: str
    vote: Position
    severity: Severity
    reason: str
    challenge: str
    flipped: bool
    revised: bool
    """Whether the persona, having raised it, withdrew it or changed its severity."""
    lapsed: bool
    """Whether this is the sceptic, who was told to challenge it and did not."""


class HeldRound(Value):
    number: int
    ballots: tuple[BallotRecord, ...]
    outside_cause: str


class Reading(Value):
    """What the red team or the panel made of one batch of files, apart from its findings."""

    commit: str
    paths: tuple[str, ...]
    outdated: tuple[str, ...] = ()
    """Those of its files that have since been read again, or have left the audit."""
    finished: bool = True
    refuted: tuple[CandidateRecord, ...] = ()
    assets: tuple[str, ...] = ()
    boundaries: tuple[str, ...] = ()
    surface: tuple[str, ...] = ()
    attacks: tuple[AttackRecord, ...] = ()
    raised: dict[str, int | None] = Field(default_factory=dict)
    """How many findings each persona on the panel raised. None for one that did not answer."""
    rounds: tuple[HeldRound, ...] = ()


class AuditRecord(CachedRecord):
    NAME = "The record of the last audit"

    commit: str = ""
    at: datetime | None = None
    review: ReviewState = Field(default_factory=ReviewState)
    readings: tuple[Reading, ...] = ()
    code: dict[str, str] = Field(default_factory=dict)
    """For each open finding, a hash of the files in which it could be mended, less their comments."""
    reported: tuple[Finding, ...] = ()
    """The findings that the last report listed as open, and so not as accepted."""

    @property
    def text(self) -> str:
        """Paths are left whole, as the next audit finds its files by them."""
        data = to_json_data(self, _STORED_KEYS)
        return to_json(mask_data(data, spare=["path", "origin", "paths", "outdated"])).decode()


# The stored schema. To add or rename a key, change it here and add to `AuditRecord.MIGRATIONS`.
_STORED_KEYS: dict[type, str] = {
    AuditRecord: "version commit at review readings code reported",
    Reading: "commit paths outdated finished refuted assets boundaries surface attacks raised rounds",
    CandidateRecord: "gate title path line severity raised_by fate reason fingerprint",
    HeldRound: "number ballots outside_cause",
    BallotRecord: "persona fingerprint title vote severity reason challenge flipped revised lapsed",
    AttackRecord: "persona covered findings",
    **STORED_KEYS,
}
