"""Admits requests, so that spending stays under its cap and concurrency under its limit."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from autoresearch.domain.usage import Usage
from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.halt import Halt
from autoresearch.model.prices import SEARCH_DOLLARS, Pricing
from autoresearch.model.remedies import Host, budget_remedy

# With less room than this, thinking alone is likely to use it up.
MIN_OUTPUT_TOKENS = 2_000
# Of the cap. A response that breaks off may still be billed.
MOST_LOST = 0.5

Charge = Callable[[float], None]
"""Draws dollars from an allowance that other runs share, or raises ModelError. A refund is negative."""


@dataclass(frozen=True)
class Reservation:
    max_tokens: int
    dollars: float
    pricing: Pricing


class Meter:
    def __init__(
        self, halt: Halt, cap: float, cap_setting: str, concurrency: int, charge: Charge, host: Host
    ) -> None:
        self._host = host
        self._charge = charge
        self._halt = halt
        self._cap = cap
        self._cap_setting = cap_setting
        self._concurrency = concurrency
        self._changed = threading.Condition()
        self._in_flight: list[Reservation] = []
        self._lost = 0.0
        self.usage = Usage()

    @property
    def remaining(self) -> float:
        return max(0.0, self._cap - self.usage.cost_usd)

    @property
    def has_lost_too_much(self) -> bool:
        """Whether to stop paying for responses that break off, and keep the rest for a later run."""
        return self._lost > self._cap * MOST_LOST

    def reserve(self, pricing: Pricing, input_tokens: int, max_tokens: int, searches: int = 0) -> Reservation:
        """Set a request's worst case aside, with less room for output if that is all that is left."""
        quote = pricing.quote
        input_cost = (
            max(quote(written=input_tokens), quote(uncached=input_tokens)) + searches * SEARCH_DOLLARS
        )
        worst_case = input_cost + quote(output=max_tokens)
        with self._changed:
            # Requests in flight mostly cost far less than they reserved, so waiting frees money.
            while True:
                self._halt.wait_for(self._changed, lambda: not self._in_flight or self._has_room(worst_case))
                if worst_case > self.remaining:
                    max_tokens = self._affordable_tokens(pricing, self.remaining - input_cost)
                reservation = Reservation(max_tokens, input_cost + quote(output=max_tokens), pricing)
                try:
                    self._charge(reservation.dollars)
                except ModelError as error:
                    if not self._in_flight:
                        raise self._halt.declare(error) from None
                    self._changed.wait()
                else:
                    self._in_flight.append(reservation)
                    return reservation

    def settle(self, reservation: Reservation, used: Usage, searches: int = 0, lost: bool = False) -> None:
        cost = searches * SEARCH_DOLLARS + reservation.pricing.quote(
            written=used.cache_write_tokens,
            read=used.cache_read_tokens,
            uncached=used.input_tokens,
            output=used.output_tokens,
        )
        with self._changed:
            self.usage += used.but(cost_usd=cost)
            self._lost += cost if lost else 0
            self._in_flight.remove(reservation)
            self._changed.notify_all()
            self._charge(cost - reservation.dollars)

    def exhausted(self, needed: float = 0) -> ModelError:
        step = f" The next step alone takes about ${needed:.2f}." if needed > self._cap else ""
        if self._lost >= 0.01:
            step += f" Responses that broke off took ${self._lost:.2f}."
        return ModelError(
            Cause.BUDGET,
            f"The ${self._cap:.2f} that this run may spend is too little to finish.{step}",
            budget_remedy(self._host, self._cap_setting, is_enough_for_a_step=needed <= self._cap),
        )

    def _has_room(self, dollars: float) -> bool:
        reserved = sum(reservation.dollars for reservation in self._in_flight)
        return len(self._in_flight) < self._concurrency and reserved + dollars <= self.remaining

    def _affordable_tokens(self, pricing: Pricing, dollars: float) -> int:
        if dollars < pricing.quote(output=MIN_OUTPUT_TOKENS):
            raise self.exhausted()
        return int(dollars / pricing.quote(output=1))
