"""The findings before the panel, with duplicates merged."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autoresearch.core.findings import Finding
from autoresearch.core.sameness import same_problem


@dataclass(frozen=True)
class Item:
    id: str
    finding: Finding
    variants: tuple[Finding, ...] = ()
    """Other accounts of the same problem."""

    def absorbing(self, other: "Item") -> "Item":
        raised_by = tuple(dict.fromkeys(self.finding.raised_by + other.finding.raised_by))
        titles = {self.finding.title: self.finding}
        for account in (*self.variants, other.finding, *other.variants):
            titles.setdefault(account.title, account)
        return Item(self.id, self.finding.but(raised_by=raised_by), tuple(titles.values())[1:])


def draw_up(findings: Iterable[Finding], budget: int) -> list[Item]:
    """The strongest account of each problem leads, and the strongest problems stay within the budget."""
    items: list[Item] = []
    for finding in sorted(
        findings, key=lambda f: (-f.severity.weight, -f.confidence.boost, not f.replacement)
    ):
        known = next((i for i, item in enumerate(items) if same_problem(item.finding, finding)), None)
        if known is None:
            items.append(Item("", finding))
        else:
            items[known] = items[known].absorbing(Item("", finding))
    return [replace(item, id=f"F{number}") for number, item in enumerate(items[:budget], 1)]
