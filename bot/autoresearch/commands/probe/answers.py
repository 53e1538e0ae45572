"""What probe's calls answer. They have one schema, so that they share the prompt cache."""

from autoresearch.commands.prompting import Described
from autoresearch.commands.saturation.citations import Citation
from autoresearch.commands.saturation.found import Item
from autoresearch.values import Choice


class Questioner(Choice):
    DOMAIN = "domain"
    USER = "user"
    SCEPTIC = "sceptic"
    EDGE_CASES = "edge cases"
    OPERATIONS = "operations"
    SECURITY = "security"
    CONTRADICTIONS = "contradictions"
    SCOPE = "scope"


class Basis(Choice):
    STATED = "stated"
    CODE = "code"
    ASSUMED = "assumed"


class ProbeItem(Item):
    persona: Questioner
    citation: Citation | None
    """The code that it rests on, if any."""


class Constraint(ProbeItem):
    title: str
    """One rule that the work must meet, in a sentence that could be tested."""
    basis: Basis
    """stated: people have said so. code: the cited code demands it. assumed: you infer it."""


class Conflict(ProbeItem):
    title: str
    """The two things that cannot both hold, in a sentence."""
    way_out: str
    """The choice that would end it."""


class Query(ProbeItem):
    title: str
    """One question that a person can answer in a line."""
    stakes: str
    """What would be built differently, in a sentence."""
    suggestion: str
    """The answer that you would assume, in a few words."""
    blocking: bool
    """Whether work cannot sensibly start without the answer."""


class ThreadAnswer(Described):
    question: str
    """Its id, such as Q2."""
    author: str
    quote: str
    """The words of their comment that answer it, copied exactly."""
    decision: str
    """What is now settled, in a sentence that makes sense alone."""


class ProbeAnswer(Described):
    constraints: tuple[Constraint, ...]
    conflicts: tuple[Conflict, ...]
    questions: tuple[Query, ...]
    answers: tuple[ThreadAnswer, ...]
    """Empty, unless you are asked to find answers."""
