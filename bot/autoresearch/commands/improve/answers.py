"""What improve's calls answer. They have one schema, so that they share the prompt cache."""

from autoresearch.commands.prompting import Described
from autoresearch.commands.saturation.citations import Citation
from autoresearch.commands.saturation.found import Item
from autoresearch.values import Choice


class Impact(Choice):
    BLOCKS = "blocks"
    SLOWS = "slows"
    ANNOYS = "annoys"


class WorkSize(Choice):
    SMALL = "small"
    MEDIUM = "medium"
    LARGE = "large"


class Sources(Described):
    code: tuple[Citation, ...] = ()
    issues: tuple[int, ...] = ()
    """Numbers from the list of open issues."""
    urls: tuple[str, ...] = ()
    """Copied exactly from search results."""

    @property
    def size(self) -> int:
        return len(self.code) + len(self.issues) + len(self.urls)


class Improvement(Item):
    title: str
    """The change, in at most ten words."""
    problem: str
    """What these customers cannot do or must put up with, in a sentence or two."""
    proposal: str
    """What to build, in a sentence or two."""
    impact: Impact
    """What the problem does to their work."""
    effort: WorkSize
    """small: a day or two. medium: a week or two. large: more."""
    sources: Sources


class Prd(Described):
    problem: str
    """Who has it, when, and what it costs them. One paragraph."""
    stories: tuple[str, ...]
    """Each says who wants to do what, and why."""
    requirements: tuple[str, ...]
    """What the first version must do."""
    non_goals: tuple[str, ...]
    acceptance: tuple[str, ...]
    """Checks that a test or a person could make."""
    approach: str
    """How it would fit the present code. One paragraph."""
    measures: tuple[str, ...]
    """What would show that it helped."""
    risks: tuple[str, ...]
    questions: tuple[str, ...]
    """What a person must decide or find out."""
    sources: Sources
    """Any further ones that you rely on."""


class Research(Described):
    improvements: tuple[Improvement, ...]
    prd: Prd | None
    """null, unless you are asked to write one."""
