"""The check on a second ruling: a refutation counts only with code that is really there."""

from autoresearch.domain.findings import Finding
from autoresearch.domain.places import Place, Side
from autoresearch.repo.symbols.comments import code_between
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.followup.questions import SecondRuling
from autoresearch.review.verify.placing import locate
from autoresearch.review.verify.quotes import strip_whitespace

# A bracket or an `else:` stands in any file.
_LEAST_CHARACTERS = 6


def cited_code(target: ReviewTarget, finding: Finding, ruling: SecondRuling) -> Place | None:
    """Where the ruling's quote stands in the head. None if it is not there, or holds only comments."""
    found = locate(target, ruling.path, ruling.line, ruling.quote, [finding.place.path])
    if not found or found.alike or found.place.side is Side.OLD:
        return None
    place, quote = found.place, strip_whitespace(ruling.quote)
    document = target.document(place.path)
    assert document
    lines = map(strip_whitespace, code_between(place.path, document.masked, place.line, place.end_line))
    quoted = sum(min(len(line), len(quote)) for line in lines if line in quote or quote in line)
    return place if quoted >= _LEAST_CHARACTERS else None
