"""What a round answers."""

from autoresearch.commands.prompting import Described
from autoresearch.commands.saturation.citations import Citation
from autoresearch.commands.saturation.found import Item
from autoresearch.settings.severity import Severity
from autoresearch.values import Choice


class CaseDimension(Choice):
    NORMAL_USE = "normal use"
    VALIDATION = "validation"
    PERMISSIONS = "permissions"
    CONCURRENCY = "concurrency"
    STATE = "state"
    SCALE = "scale"
    FAILURE = "failure"
    SECURITY = "security"
    INTEGRATION = "integration"
    DATA = "data"
    USABILITY = "usability"
    RECOVERY = "recovery"


class Handling(Choice):
    MISHANDLED = "mishandled"
    UNKNOWN = "unknown"
    HANDLED = "handled"


class Case(Item):
    title: str
    """The situation, in at most twelve words."""
    dimension: CaseDimension
    given: str
    """The state beforehand, with concrete values. Leave out the word Given."""
    when: str
    """The one thing that happens."""
    then: str
    """What should follow, such that a test could check it."""
    risk: str
    """What goes wrong instead if it is mishandled, in a sentence."""
    severity: Severity
    """Of that harm."""
    handling: Handling
    """What the code that you cite does with this case. unknown if you cite none."""
    citation: Citation | None
    """The code that decides this case, if you have read it."""


class Cases(Described):
    cases: tuple[Case, ...]
