"""What tokens cost."""

import re
from dataclasses import dataclass

from autoresearch.model.errors import setting
from autoresearch.settings.schema import ModelSettings, Prices

_LIST_PRICES = {
    "claude-fable-5-2": Prices(input=8, output=40),
    "claude-opus-5-6": Prices(input=4, output=20),
    "claude-opus-5-5": Prices(input=4, output=20, cache_read=0.2),
    "claude-opus-5": Prices(input=5, output=25),
    "claude-sonnet-5-6": Prices(input=2, output=10),
    "claude-sonnet-5-5": Prices(input=2, output=10),
    "claude-sonnet-5": Prices(input=2, output=10),
    # The price for long prompts. Short ones cost less, but a cap has to err on the high side.
    "claude-haiku-5-5": Prices(input=0.5, output=2.5),
    "claude-haiku-4-5": Prices(input=1, output=5),
}
# $10 for 1,000 on every model. The results are billed as input besides.
SEARCH_DOLLARS = 0.01
_HIGHEST = max(_LIST_PRICES.values(), key=lambda prices: prices.output)
# Finds the plain id inside one such as us.anthropic.claude-haiku-4-5-20251001-v1:0.
_PLAIN_ID = re.compile(r"claude-[a-z]+(-\d{1,2})+(?!\d)")


@dataclass(frozen=True)
class Pricing:
    prices: Prices
    note: str | None = None
    """Set when the prices are a guess."""

    @classmethod
    def of(cls, settings: ModelSettings) -> "Pricing":
        plain_id = _PLAIN_ID.search(settings.name)
        if prices := settings.prices or (plain_id and _LIST_PRICES.get(plain_id[0])):
            return cls(prices)
        return cls(
            _HIGHEST,
            f"No price is known for `{settings.name}`, so costs assume the highest known "
            f"(${_HIGHEST.input:g} in and ${_HIGHEST.output:g} out per million tokens) "
            f"until you set {setting('model.prices')}.",
        )

    def quote(self, *, written: int = 0, read: int = 0, uncached: int = 0, output: int = 0) -> float:
        """Dollars for tokens written to the cache, read from it, sent past it, and generated."""
        prices = self.prices
        per_write = 1.25 * prices.input if prices.cache_write is None else prices.cache_write
        per_read = 0.1 * prices.input if prices.cache_read is None else prices.cache_read
        return (
            written * per_write + read * per_read + uncached * prices.input + output * prices.output
        ) / 1e6
