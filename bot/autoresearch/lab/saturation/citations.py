"""A model's reference to code, and the check that the code is there."""

from autoresearch.core.changes import Place, Side
from autoresearch.evidence.quotes import locate
from autoresearch.evidence.subject import Subject
from autoresearch.lab.saturation.catch import Described


class Citation(Described):
    path: str
    line: int
    quote: str
    """A line or two from there, copied exactly."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def place_of(citation: Citation, subject: Subject | None) -> Place | None:
    found = locate(subject, citation.path, citation.line, citation.quote) if subject else None
    return found[0] if found and found[0].side is Side.NEW else None


def grounded(citation: Citation | None, subject: Subject | None) -> Citation | None:
    """At the line where its quotation really stands. None if the file does not hold it."""
    place = place_of(citation, subject) if citation else None
    return citation.but(path=place.path, line=place.line) if citation and place else None
