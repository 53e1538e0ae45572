"""The repository's settings. config/autoresearch.schema.json is generated from these models."""

from collections.abc import Iterator
from difflib import get_close_matches
from types import UnionType
from typing import Annotated, get_args

from pydantic import Field, field_validator

from autoresearch.settings.checks import TeamChecks
from autoresearch.settings.model import ModelSettings
from autoresearch.settings.people import People
from autoresearch.settings.predict import PredictSettings
from autoresearch.settings.reason import ReasonSettings
from autoresearch.settings.regression import RegressionSettings
from autoresearch.settings.sections import Dollars, Globs, Names, OneOrMany, Section
from autoresearch.settings.severity import Severity
from autoresearch.settings.ship import ShipSettings
from autoresearch.settings.source import shared_source
from autoresearch.values import Choice


class Mode(Choice):
    SHADOW = "shadow"
    ADVISORY = "advisory"
    ENFORCE = "enforce"

    @property
    def blocks(self) -> bool:
        return self is Mode.ENFORCE


class Depth(Choice):
    AUTO = "auto"
    SHALLOW = "shallow"
    STANDARD = "standard"
    DEEP = "deep"


class FailOn(Choice):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    NEVER = "never"

    @property
    def severity(self) -> Severity | None:
        return None if self is FailOn.NEVER else Severity(self.name)


class OnIncomplete(Choice):
    FAIL = "fail"
    PASS = "pass"


class Gate(Choice):
    PREDICT = "predict"
    SECURITY = "security"
    REGRESSION = "regression"


class Forks(Choice):
    REVIEW = "review"
    KEYLESS = "keyless"


class SecuritySettings(Section):
    focus: str = ""
    """What the security review should concentrate on."""
    iterations: int = Field(15, ge=1, le=100)
    """The most probes of one batch of whole files. A change gets one from each persona."""


class ImproveSettings(Section):
    web_search: bool = False
    """Let the model search the web. Its queries may quote your code and issues, and count against the cap."""


class PathSettings(Section):
    include: Globs = ()
    """Review only these paths (.gitignore syntax). Default: all."""
    ignore: Globs = ()
    """Never review these paths. `!pattern` takes back a built-in rule, as in `!vendor/ours/**`."""


class Instruction(Section):
    paths: Globs
    """The files that the guidance is for."""
    text: str
    """The guidance."""


def _keys_of(section: type[Section]) -> Iterator[str]:
    """Dotted. A list is one key, whatever its items hold."""
    for name, field in section.model_fields.items():
        yield name
        kind = field.annotation
        for each in get_args(kind) if isinstance(kind, UnionType) else (kind,):
            if isinstance(each, type) and issubclass(each, Section):
                yield from (f"{name}.{key}" for key in _keys_of(each))


class Settings(Section):
    """Settings for Autoresearch, read from .github/autoresearch.yml on the base branch."""

    extends: str = ""
    """Shared settings to start from: `OWNER/REPO[/PATH][@REF]`, or `.github/autoresearch-shared.yml`."""
    locked: Names = ()
    """Only in shared settings: the keys that a repository cannot change, such as `regression.reruns`."""
    mode: Mode = Mode.ENFORCE
    """On pull requests. advisory: post, and never block. shadow: only record, and never block."""
    gates: Annotated[tuple[Gate, ...], OneOrMany] = tuple(Gate)
    """The gates that are on. The others are SKIPPED, and the required check does not wait for them."""
    depth: Depth = Depth.AUTO
    """auto: one lead reviewer, and more where there is risk. The others use a panel of 3, 5 or 8."""
    fail_on: FailOn = FailOn.HIGH
    """A verified finding of this severity or worse, caused by the change, blocks it."""
    on_incomplete: OnIncomplete = OnIncomplete.FAIL
    """Whether a review that failed to finish blocks. A cancelled one, or an unreviewed draft, always does."""
    max_comments: int = Field(10, ge=0, le=50)
    """The most inline comments in one review. The rest go in the summary."""
    drafts: bool = False
    """Review draft pull requests."""
    forks: Forks = Forks.REVIEW
    """review: a fork's pull request needs the model's review too. keyless: scanners and tests decide."""
    keyless_authors: Names = ("dependabot[bot]",)
    """Authors whose pull requests skip the model, if only versions of dependencies and actions change."""
    self_dismiss: bool = True
    """Whether a pull request's author, given write access, may dismiss its blockers and override it."""
    may_dismiss: People = ("write",)
    """Who may clear a finding, given write access: write, maintain, admin, "@login" or "@org/team"."""
    may_override: People | None = None
    """Who may override the verdict. Default: those who may dismiss."""
    answer_replies: bool = True
    """Whether a reply to a finding is answered without a command."""
    memory: bool = True
    """Apply the team's remembered rules, and hide minor findings of a kind that it keeps rejecting."""
    prove: bool = False
    """Have the model write a test for each top finding, and run it in the sandbox."""
    prove_top: int = Field(3, ge=1, le=20)
    """How many findings `prove` tries, blockers first."""
    prove_minutes: float = Field(10, gt=0, le=24 * 60)
    """The time that `prove` may take in one run, its set-up included."""
    fix_compare_minutes: float = Field(10, gt=0, le=24 * 60)
    """The time that `fix` may take to compare all the tests before and after, its set-up included."""
    max_cost: Dollars = 3
    """US dollars that one run may spend."""
    max_cost_per_pull_request: Dollars = 15
    """US dollars that all runs on one pull request may spend."""
    commands: dict[str, str] = Field(default_factory=dict)
    """Shell commands by name, such as `lint: ruff check .`. A slash command can run only these."""
    paths: PathSettings = PathSettings()
    instructions: tuple[Instruction, ...] = ()
    """Guidance for the reviewers of particular paths."""
    guidelines: Names = ("AGENTS.md", "CLAUDE.md", "REVIEW.md")
    """Files of guidance, looked for in the root and in each folder above a changed file."""
    checks: TeamChecks = ()
    """Up to 30 rules in plain words. An item that is only a sentence is a warning."""
    walkthrough: bool = True
    """Add a collapsed walkthrough to the summary of a larger change."""
    model: ModelSettings = ModelSettings()
    """The model's settings. `model: NAME` is short for setting only its name."""
    predict: PredictSettings = PredictSettings()
    security: SecuritySettings = SecuritySettings()
    regression: RegressionSettings = RegressionSettings()
    ship: ShipSettings = ShipSettings()
    reason: ReasonSettings = ReasonSettings()
    improve: ImproveSettings = ImproveSettings()

    @property
    def overriders(self) -> tuple[str, ...]:
        return self.may_dismiss if self.may_override is None else self.may_override

    @field_validator("extends")
    @classmethod
    def _source(cls, text: str) -> str:
        if text := text.strip():
            shared_source(text)
        return text

    @field_validator("locked")
    @classmethod
    def _keys(cls, keys: tuple[str, ...]) -> tuple[str, ...]:
        known = [key for key in _keys_of(cls) if key not in ("extends", "locked")]
        for key in keys:
            if key not in known:
                nearest = get_close_matches(key[:60].lower(), known, n=1, cutoff=0)[0]
                raise ValueError(f"`{key[:60]}` is not a key that can be locked; the nearest is `{nearest}`")
        return keys

    @field_validator("keyless_authors")
    @classmethod
    def _logins(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.removeprefix("@") for name in names)

    @field_validator("guidelines")
    @classmethod
    def _file_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.removeprefix("./") for name in names)

    @field_validator("model", mode="before", json_schema_input_type=ModelSettings | str)
    @classmethod
    def _model_by_name(cls, value: object) -> object:
        return {"name": value} if isinstance(value, str) else value
