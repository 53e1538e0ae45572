"""The words of our answers to questions and objections."""

from autoresearch.domain.findings import Finding
from autoresearch.domain.places import Place
from autoresearch.text.markdown import code, fenced, inline, prose

CHECKING = "Checking this against the code. This comment will show the result."
NOTHING_TO_ANSWER = "This needs no answer."
_DISMISS = "a maintainer can reply `/autoresearch dismiss REASON`"


def _evidence(place: Place | None) -> str:
    return f"\n\n{code(str(place))}\n\n{fenced(place.code)}" if place else ""


def refuted(explanation: str, place: Place) -> str:
    return f"The code refutes this finding. {inline(explanation)}{_evidence(place)}"


def upheld(explanation: str, place: Place | None) -> str:
    return f"**The finding stands.** {inline(explanation)}{_evidence(place)}\n\nTo accept it, {_DISMISS}."


def unsettled(explanation: str) -> str:
    return (
        f"**The finding stands, because the code does not settle this.** {inline(explanation)}\n\n"
        f"If you know that it is wrong, {_DISMISS}."
    )


def without_evidence() -> str:
    return (
        "**The finding stands.** A second check doubted it, but cited no code that refutes it.\n\n"
        f"If you know that it is wrong, {_DISMISS}."
    )


def what_became_of(finding: Finding | None) -> str:
    """Once the review has taken in its refutation."""
    if finding and finding.is_open:
        since = "a scanner still reports this code" if finding.rule else "it has been judged again since"
        return f"The finding still stands, because {since}."
    return f"This finding is {finding.status if finding else 'closed'}."


def answered(text: str, why_it_stands: str = "") -> str:
    stands = f"**The finding stands,** because {inline(why_it_stands)}. To clear it, {_DISMISS}.\n\n"
    return (stands if why_it_stands else "") + prose(text)


def unanswered(why: str) -> str:
    return f"**This could not be answered.** {inline(why)}"
