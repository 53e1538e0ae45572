"""A model's reference to code, and the check that the code is there."""

from autoresearch.commands.prompting import Described
from autoresearch.domain.places import Place, Side
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.verify.placing import locate


class Citation(Described):
    path: str
    line: int
    quote: str
    """A line or two from there, copied exactly."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def place_of(citation: Citation, target: ReviewTarget | None) -> Place | None:
    found = locate(target, citation.path, citation.line, citation.quote) if target else None
    return found[0] if found and found[0].side is Side.NEW else None


def check_citation(citation: Citation | None, target: ReviewTarget | None) -> Citation | None:
    """At the line where its quotation really stands. None if the file does not hold it."""
    place = place_of(citation, target) if citation else None
    return citation.but(path=place.path, line=place.line) if citation and place else None
