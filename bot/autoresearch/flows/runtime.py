"""What an entry point hands to a flow."""

import math
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autoresearch.core.errors import UsageError
from autoresearch.core.family import GATES
from autoresearch.core.findings import Finding
from autoresearch.core.hits import Scan
from autoresearch.core.issues import Issues
from autoresearch.core.results import Review
from autoresearch.core.settings import Settings
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.model.access import Access
from autoresearch.model.errors import ModelError
from autoresearch.model.store import Shelf

POLL_SECONDS = 15.0


def chosen_gates(text: str | None, default: tuple[str, ...] = GATES) -> tuple[str, ...]:
    names = (text or "").lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in GATES]:
        raise UsageError(f"There is no gate `{unknown[0]}`.", f"Choose from: {', '.join(GATES)}.")
    return tuple(gate for gate in GATES if gate in names) or default


@dataclass(frozen=True)
class Runtime:
    access: Access
    cache: Path
    progress: Callable[[str], None]
    interrupt: threading.Event = field(default_factory=threading.Event)
    lasting: bool = True
    """Whether the cache folder outlives this run, so that it is worth writing to."""
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For the repository's own commands."""
    shelf: Shelf | None = None
    """Where answers are kept, if not in the cache folder."""
    charge: Callable[[float, bool], None] = lambda dollars, for_fork: None
    """Draws on an allowance that runs share. See `Charge`."""
    list_prices: bool = False
    """Whether to ignore `model.prices`: with them a repository could get round caps that are not its own."""
    unconfined: bool = False
    """Whether the user has chosen to run a model's code outside the sandbox."""
    no_code: tuple[str, str] | None = None
    """Why no code of the repository's or a model's may run here, and the remedy."""
    prepare_sandbox: Callable[[], None] = lambda: None
    spent: float = 0
    """By the earlier commands of a chain, which share one cap."""
    poll_seconds: float = field(default_factory=lambda: POLL_SECONDS)
    """How often a run on GitHub looks for `cancel` and for a push."""
    issues: Issues = tuple


@dataclass(frozen=True)
class Options:
    gates: tuple[str, ...] = GATES
    model_off: str = ""
    """Why the user turned the model off, if they did."""
    incremental: bool = True
    """Leave out what the last review has judged."""
    reuse_answers: bool = True
    command: str = "review"
    sandbox: bool = False
    """Run the repository's code only in the sandbox."""
    on_pull_request: bool = False
    for_ship: bool = False
    """Whether ship will be decided elsewhere, from this run's results."""
    sarif: tuple[Path, ...] = ()
    sarif_root: Path | None = None
    """Where the tools that wrote those files ran, if not in the repository."""
    advisories: Callable[[Subject], Scan] = lambda _: Scan()
    """Finds vulnerable dependencies, where there is a GitHub to ask."""
    adjust: Callable[[Settings], Settings] = lambda settings: settings
    """Applies the command's own arguments."""
    tester: Callable[[Subject, ReviewState, "Options"], Review] | None = None
    """Gives the results of the tests and of ship's commands, where this run does not simply run them."""
    anew: bool = False
    """Write the checks even if they would say the same."""

    @property
    def ship_commands(self) -> bool:
        return "ship" in self.gates or (self.for_ship and "regression" in self.gates)


@dataclass(frozen=True)
class Standing:
    """What a pull request's own state says about this run. The defaults are a local run's."""

    posts: bool = False
    dismissed: tuple[Finding, ...] = ()
    allowance: float = math.inf
    """What the pull request may still spend."""
    barred: ModelError | None = None
    """Why the model may not be asked."""
    for_fork: bool = False
    """Whether a stranger can cause this spending."""
