"""What each role answers. Roles are shown different things, so one schema would save nothing."""

from autoresearch.commands.prompting import Described
from autoresearch.values import Choice


class Draft(Described):
    text: str
    """The whole answer, in Markdown."""


class Synthesis(Described):
    preamble: str
    """What you take from each answer, in two or three sentences."""
    text: str
    """The whole combined answer, in Markdown."""


class Gravity(Choice):
    FATAL = "FATAL"
    MAJOR = "MAJOR"
    MINOR = "MINOR"


class Criticism(Described):
    title: str
    """The fault, in at most ten words."""
    quote: str
    """The words that you attack, copied exactly. For an omission, the claim that it undermines."""
    problem: str
    """Why they do not hold, in one to three sentences."""
    impact: Gravity


class Critique(Described):
    weaknesses: tuple[Criticism, ...]
    verdict: str
    """The gravest weakness, in one line."""


class BlindLabel(Choice):
    X = "X"
    Y = "Y"
    Z = "Z"


class JudgeBallot(Described):
    explanation: str
    """What in the candidates decides it, with quotations. Two to four sentences."""
    winner: BlindLabel
    runner_up: BlindLabel
    winning_strength: str
    """The best thing about the winner, in a sentence that uses no label."""
    runner_up_gap: str
    """What kept the runner-up from winning, in a sentence that uses no label."""
