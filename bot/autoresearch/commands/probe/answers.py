"""What probe's calls answer. They have one schema, so that they share the prompt cache."""

from autoresearch.core.values import Choice
from autoresearch.lab.saturation.catch import Described, Item
from autoresearch.lab.saturation.citations import Citation


class Persona(Choice):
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


class Point(Item):
    persona: Persona
    citation: Citation | None
    """The code that it rests on, if any."""


class Constraint(Point):
    title: str
    """One rule that the work must meet, in a sentence that could be tested."""
    basis: Basis
    """stated: people have said so. code: the cited code demands it. assumed: you infer it."""


class Conflict(Point):
    title: str
    """The two things that cannot both hold, in a sentence."""
    way_out: str
    """The choice that would end it."""


class Query(Point):
    title: str
    """One question that a person can answer in a line."""
    stakes: str
    """What would be built differently, in a sentence."""
    suggestion: str
    """The answer that you would assume, in a few words."""
    blocking: bool
    """Whether work cannot sensibly start without the answer."""


class Answer(Described):
    question: str
    """Its id, such as Q2."""
    author: str
    quote: str
    """The words of their comment that answer it, copied exactly."""
    decision: str
    """What is now settled, in a sentence that makes sense alone."""


class Findings(Described):
    constraints: tuple[Constraint, ...]
    conflicts: tuple[Conflict, ...]
    questions: tuple[Query, ...]
    answers: tuple[Answer, ...]
    """Empty, unless you are asked to find answers."""
