"""What tokens cost."""

from dataclasses import dataclass

from autoresearch.model.access import Access
from autoresearch.model.errors import setting
from autoresearch.model.names import plain_id
from autoresearch.settings.model import ModelSettings, Prices, Provider

_LIST_PRICES = {
    f"claude-{name}": prices
    for names, prices in (
        ("fable-5-2", Prices(input=8, output=40)),
        ("fable-5-1 mythos-5-1", Prices(input=10, output=50, cache_read=0.25)),
        ("fable-5 mythos-5", Prices(input=10, output=50)),
        ("opus-5-6", Prices(input=4, output=20)),
        ("opus-5-5", Prices(input=4, output=20, cache_read=0.2)),
        ("opus-5 opus-4-8 opus-4-7 opus-4-6 opus-4-5", Prices(input=5, output=25)),
        ("opus-4-1 opus-4", Prices(input=15, output=75)),
        ("sonnet-5-6 sonnet-5-5 sonnet-5", Prices(input=2, output=10)),
        ("sonnet-4-6 sonnet-4-5 sonnet-4", Prices(input=3, output=15)),
        # The price for long prompts. Short ones cost less, but a cap has to err on the high side.
        ("haiku-5-5", Prices(input=0.5, output=2.5)),
        ("haiku-4-5", Prices(input=1, output=5)),
    )
    for name in names.split()
}
# $10 for 1,000 on every model. The results are billed as input besides.
SEARCH_DOLLARS = 0.01
_HIGHEST = Prices(
    input=max(prices.input for prices in _LIST_PRICES.values()),
    output=max(prices.output for prices in _LIST_PRICES.values()),
)
# Bedrock and Vertex charge this much more anywhere but at their global endpoints.
_REGIONAL_FACTOR = 1.1


def _is_regional(settings: ModelSettings, access: Access) -> bool:
    if settings.provider is Provider.BEDROCK:
        return "global." not in settings.name
    return settings.provider is Provider.VERTEX and access.vertex_region not in ("", "global")


@dataclass(frozen=True)
class Pricing:
    prices: Prices
    note: str | None = None
    """Set when the prices are a guess."""

    @classmethod
    def of(cls, settings: ModelSettings, access: Access, is_fallback: bool = False) -> "Pricing":
        if settings.prices:
            return cls(settings.prices)
        if listed := _LIST_PRICES.get(plain_id(settings.name) or ""):
            factor = _REGIONAL_FACTOR if _is_regional(settings, access) else 1
            return cls(listed.but(**{kind: factor * price for kind, price in listed if price}))
        until = "" if is_fallback else f" until you set {setting('model.prices')}"
        return cls(
            _HIGHEST,
            f"No price is known for `{settings.name}`, so costs assume the highest known "
            f"(${_HIGHEST.input:g} in and ${_HIGHEST.output:g} out per million tokens){until}.",
        )

    def quote(self, *, written: int = 0, read: int = 0, uncached: int = 0, output: int = 0) -> float:
        """Dollars for tokens written to the cache, read from it, sent past it, and generated."""
        prices = self.prices
        per_write = 1.25 * prices.input if prices.cache_write is None else prices.cache_write
        per_read = 0.1 * prices.input if prices.cache_read is None else prices.cache_read
        return (
            written * per_write + read * per_read + uncached * prices.input + output * prices.output
        ) / 1e6
