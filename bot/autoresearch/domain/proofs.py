"""What an experiment has shown."""

from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact_and_clip
from autoresearch.values import Choice, Value


class Edit(Value):
    path: str
    old: str
    """Text that stands exactly once in the file. Empty to create the file."""
    new: str


class Conclusion(Choice):
    PROVEN = "proven"
    DISPROVEN = "disproven"
    INCONCLUSIVE = "inconclusive"


class Proof(Value):
    conclusion: Conclusion
    explanation: str
    """What was run and what came of it, in our own words. Redacted."""
    test_path: str = ""
    test_source: str = ""
    """The whole of a new file, exactly as it ran. A test that redaction would alter is never run."""
    output: str = ""
    """The failure. Redacted."""
    fix: tuple[Edit, ...] = ()
    """Edits with which the test was seen to pass."""


def inconclusive(explanation: str) -> Proof:
    return Proof(conclusion=Conclusion.INCONCLUSIVE, explanation=one_line(redact_and_clip(explanation, 600)))
