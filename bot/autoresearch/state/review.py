"""What one review leaves for the next. Users keep this, so every later release must read it."""

from datetime import datetime
from typing import Any

from pydantic import Field
from pydantic_core import to_json

from autoresearch.domain.checks import Breach, CheckRecord
from autoresearch.domain.comments import AlreadySaid
from autoresearch.domain.feedback import Feedback, Lesson
from autoresearch.domain.findings import Finding, Vote
from autoresearch.domain.issues import IssueComparison, IssueGap
from autoresearch.domain.overrides import Dismissal, Override
from autoresearch.domain.places import Place
from autoresearch.domain.proofs import Edit, Proof
from autoresearch.domain.walkthrough import FileNote
from autoresearch.repo.diff import Change
from autoresearch.settings.schema import Mode
from autoresearch.state.record import CachedRecord
from autoresearch.state.tally import TALLY_KEYS, ReviewTally
from autoresearch.state.verdicts import VERDICTS_KEYS, Decision, JobReport, ShipRecord, Verdicts
from autoresearch.text.masking import mask_data
from autoresearch.values import Value, to_json_data


class FileRecord(Value):
    """A file as a gate last judged it."""

    identity: str
    """Its patch, and the settings and prompts that bore on it. Empty if it must be judged again."""
    origin: str
    """Its path on the base."""
    regions: dict[str, str]
    """A hash of the changed lines within each definition, or each stretch between definitions."""
    begun: str = ""
    done: int = 0
    """For a long file left unfinished as `begun`: how many lines of its excerpt were judged."""


def _add_override_base(data: dict[str, Any]) -> dict[str, Any]:
    """An override named only its head. The review that it led to says what the base was."""
    if not data.get("override"):
        return data
    return data | {"override": data["override"] | {"base": (data.get("verdicts") or {}).get("base", "")}}


class ReviewState(CachedRecord):
    NAME = "The record of the last review"
    MIGRATIONS = (_add_override_base,)

    files: dict[str, dict[str, FileRecord]] = Field(default_factory=dict)
    """By gate, then by path."""
    findings: tuple[Finding, ...] = ()
    """Closed ones too, so that they are not raised again."""
    posted: tuple[str, ...] = ()
    """Fingerprints that have had a thread. One that someone deletes is not posted again."""
    verdicts: Verdicts | None = None
    """For the ship job and the merge queue."""
    spent_usd: float = 0.0
    analysed_at: datetime | None = None
    """When the oldest judgement still in use may have been made."""
    commands: tuple[int, ...] = ()
    """The comments whose commands have taken effect."""
    arguments: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By gate, what a command last gave it. Later runs keep to that, so nothing is judged twice."""
    approved: str = ""
    """The commit of a fork whose code a maintainer has let the App run."""
    override: Override | None = None
    ship: ShipRecord | None = None
    """Set once the Action's ship job has decided."""
    without_ship: bool = False
    """Whether the workflow was seen to have no ship job, so that the review's own verdict is the only one."""
    status_lines: int = 0
    """How many of the summary's first lines give the status. The ship job replaces those."""
    checks: tuple[CheckRecord, ...] = ()
    """The answers to the team's own checks."""
    issues: IssueComparison | None = None
    """The latest, which may be of an earlier push."""
    walkthrough: tuple[FileNote, ...] = ()
    accepted: dict[str, str] = Field(default_factory=dict)
    """Why each accepted finding is, by fingerprint. The ship job has no grammars to work that out with."""
    mode: Mode = Mode.ENFORCE
    """As the last run found it, which decides what the summary shows. It never decides what blocks."""
    decision: Decision | None = None
    """The latest, which may be of an earlier push."""
    tally: ReviewTally = Field(default_factory=ReviewTally)
    rights: str = ""
    """A digest of who could dismiss and override at the last run. Empty for anyone with write access."""

    @property
    def text(self) -> str:
        """As it is stored. Paths are left whole, as the next run finds its files by them."""
        return to_json(
            mask_data(to_json_data(self, STORED_KEYS), spare=["path", "origin", "unread"])
        ).decode()

    def override_of(self, base: str, head: str) -> Override | None:
        override = self.override
        return override if override and (override.base, override.head) == (base, head) else None

    def queued_override(self, head: str) -> Override | None:
        """For a merge group, whose own commits nobody has seen. `head` is the pull request's."""
        return self.override_of(self.verdicts.base, head) if self.verdicts else None

    def judged(self, change: Change) -> bool:
        """Whether the last review was of this very change."""
        return bool(self.verdicts and (self.verdicts.base, self.verdicts.head) == (change.base, change.head))


# The stored schema. To add or rename a key, change it here and add to `ReviewState.MIGRATIONS`.
STORED_KEYS: dict[type, str] = {
    ReviewState: "version files findings posted verdicts spent_usd analysed_at commands"
    " arguments approved override ship without_ship status_lines checks issues walkthrough accepted"
    " mode decision tally rights",
    FileRecord: "identity origin regions begun done",
    Finding: "fingerprint gate place title description recommendation category severity confidence"
    " cwe owasp stride rule triage replacement committable raised_by votes seats label evidence"
    " verification proof tested_fix introduced late status dismissal lesson gone inline watched"
    " misses_goal worth_fixing raised_as pending hidden objector tester said",
    Lesson: "rule_id rule precedents",
    Feedback: "pull fingerprint title description path fate by by_author reason",
    Place: "path line end_line side symbol code commit",
    Vote: "persona position note",
    Proof: "conclusion explanation test_path test_source output fix",
    Edit: "path old new",
    Dismissal: "by reason",
    AlreadySaid: "by key",
    CheckRecord: "key identity unread followed explanation place breaches",
    Breach: "fingerprint place explanation confirmed due refutation dismissal",
    IssueComparison: "identity numbers gaps left_out",
    IssueGap: "number asked missing path",
    FileNote: "path patch area summary attention",
    Override: "by reason base head",
    ShipRecord: "base head jobs verdict",
    Decision: "head mode verdict would_block",
    JobReport: "ending verdicts newer",
    **TALLY_KEYS,
    **VERDICTS_KEYS,
}
