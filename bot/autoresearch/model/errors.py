"""Why the model gave no answer."""

from enum import StrEnum, auto

from autoresearch.errors import UnavailableError


class Cause(StrEnum):
    NO_KEY = auto()
    BARRED = auto()
    AUTH = auto()
    QUOTA = auto()
    BAD_MODEL = auto()
    BUDGET = auto()
    DEADLINE = auto()
    INTERRUPTED = auto()
    OUTAGE = auto()
    REFUSAL = auto()
    CUT_OFF = auto()
    BAD_ANSWER = auto()
    TOO_LARGE = auto()
    REJECTED = auto()


class ModelError(UnavailableError):
    def __init__(self, cause: Cause, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.cause = cause


def setting(name: str) -> str:
    """How a remedy refers to a setting."""
    return f"`{name}` in .github/autoresearch.yml"


def too_large() -> ModelError:
    return ModelError(
        Cause.TOO_LARGE,
        "The request is too large for the model.",
        f"Split the change, or leave large files out with {setting('paths.ignore')}.",
    )
