"""Makes a run's model client, once the repository's settings are known."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from autoresearch.model.access import Access
from autoresearch.model.errors import ModelError
from autoresearch.model.remedies import Host
from autoresearch.model.store import AnswerCache
from autoresearch.settings.schema import Settings

if TYPE_CHECKING:
    from autoresearch.model.client import Model


@dataclass(frozen=True)
class PullRequestLimits:
    """The defaults are those of a run that has no pull request."""

    allowance: float = math.inf
    """What the pull request may still spend."""
    barred: ModelError | None = None
    """Why the model may not be asked."""
    for_fork: bool = False
    """Whether a stranger can cause this spending."""


@dataclass(frozen=True)
class ModelFactory:
    access: Access
    interrupt: threading.Event = field(default_factory=threading.Event)
    answers: AnswerCache | None = None
    charge: Callable[[float, bool], None] = lambda dollars, for_fork: None
    """Draws on the App's daily allowance."""
    list_prices: bool = False
    """Whether to ignore `model.prices`: with them a repository could get round caps that are not its own."""
    spent: float = 0
    """By the earlier commands of a chain, which share one cap."""
    limits: PullRequestLimits = field(default_factory=PullRequestLimits)
    host: Host = Host.TERMINAL
    max_cost: float | None = None
    """From a user at a terminal, whose key it is, in place of the setting."""

    _clients: list["Model"] = field(default_factory=list)

    @property
    def outage(self) -> ModelError | None:
        """Trouble that may pass, if it has stopped a client of this factory or of a copy of it."""
        return next((client.outage for client in self._clients if client.outage), None)

    @property
    def failures(self) -> list[ModelError]:
        """What has stopped each client of this factory, or has outlasted its patience."""
        return [error for client in self._clients for error in (client.halted, client.outage) if error]

    def client(self, settings: Settings, *, reuse: bool = True) -> "Model":
        # Imported late, as a run of only the tests needs no client.
        from autoresearch.model.client import Model

        max_cost = self.max_cost or settings.max_cost
        cap, setting = max(max_cost - self.spent, 0), "max_cost"
        if self.limits.allowance < max_cost:
            cap, setting = max(self.limits.allowance - self.spent, 0), "max_cost_per_pull_request"
        client = Model(
            settings.model.but(prices=None) if self.list_prices else settings.model,
            self.access,
            cap=cap,
            cap_setting=setting,
            host=self.host,
            store=self.answers,
            reuse=reuse,
            interrupt=self.interrupt,
            barred=self.limits.barred,
            charge=lambda dollars: self.charge(dollars, self.limits.for_fork),
        )
        self._clients.append(client)
        return client
