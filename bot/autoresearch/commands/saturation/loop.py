"""Generate, classify, and stop at saturation: the loop of scenario, probe and improve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Generic

from autoresearch.commands.context import CommandContext
from autoresearch.commands.saturation.found import FoundItems, ItemKind, T
from autoresearch.model.errors import ModelError
from autoresearch.progress import say
from autoresearch.text.plaintext import table

LEAN_ROUNDS = 3


@dataclass(frozen=True)
class RoundItems(Generic[T]):
    angles: tuple[str, ...]
    """The dimensions or personas that were asked."""
    items: Sequence[T]
    dropped: int = 0
    """Citations that failed their check."""


@dataclass(frozen=True)
class ExplorationRound:
    angles: tuple[str, ...]
    kinds: tuple[ItemKind, ...]
    dropped: int = 0

    def count(self, *kinds: ItemKind) -> int:
        return sum(kind in kinds for kind in self.kinds)

    @property
    def added(self) -> int:
        return self.count(ItemKind.NEW, ItemKind.EXTENSION)

    @property
    def description(self) -> str:
        return f"{', '.join(self.angles)}: {', '.join(f'{self.count(kind)} {kind}' for kind in ItemKind)}"


@dataclass(frozen=True)
class StopRule:
    """Saturation is three rounds running that each bring fewer than `enough` items of the `counted` kinds."""

    enough: int = 1
    counted: tuple[ItemKind, ...] = (ItemKind.NEW,)
    after: int = 0
    """The first rounds, which survey the ground, and are never among the three."""

    def saturated(self, rounds: Sequence[ExplorationRound]) -> bool:
        last = rounds[self.after :][-LEAN_ROUNDS:]
        return len(last) == LEAN_ROUNDS and all(round.count(*self.counted) < self.enough for round in last)


@dataclass(frozen=True)
class Exploration(Generic[T]):
    found: FoundItems[T]
    rounds: tuple[ExplorationRound, ...] = ()
    saturated: bool = False
    error: ModelError | None = None

    def count(self, kind: ItemKind) -> int:
        return sum(round.count(kind) for round in self.rounds)

    @property
    def dropped(self) -> int:
        return sum(round.dropped for round in self.rounds)

    @property
    def table(self) -> str:
        header = ["iteration", "metric", "delta", "direction", "status", *ItemKind, "dropped", "description"]
        totals = accumulate(round.added for round in self.rounds)
        rows = (
            [
                *(number, total, round.added, "higher", "keep" if round.added else "no-op"),
                *(*map(round.count, ItemKind), round.dropped, round.description),
            ]
            for number, (round, total) in enumerate(zip(self.rounds, totals, strict=True), 1)
        )
        return table([header, *rows])


def add_round(so_far: Exploration[T], batch: RoundItems[T], rule: StopRule) -> Exploration[T]:
    found, kinds = so_far.found, []
    for item in batch.items:
        if item.title.strip():
            found, kind = found.with_item(item)
            kinds.append(kind)
    rounds = (*so_far.rounds, ExplorationRound(batch.angles, tuple(kinds), batch.dropped))
    return Exploration(found, rounds, rule.saturated(rounds))


def most_fruitful(angles: Sequence[str], rounds: Sequence[ExplorationRound]) -> list[str]:
    """Those never tried, in order; then by what each last brought; then the longest unvisited."""
    last = {
        angle: (1, -round.count(ItemKind.NEW), at)
        for at, round in enumerate(rounds)
        for angle in round.angles
    }
    return sorted(angles, key=lambda angle: last.get(angle, (0, 0, 0)))


def explore(
    generate: Callable[[Exploration[T]], RoundItems[T]],
    letter: str,
    rule: StopRule,
    limit: int,
    context: CommandContext,
) -> Exploration[T]:
    """A failure of the model ends it, and keeps the rounds so far."""
    so_far: Exploration[T] = Exploration(FoundItems(letter))
    while len(so_far.rounds) < limit and not so_far.saturated:
        try:
            so_far = add_round(so_far, generate(so_far), rule)
        except ModelError as error:
            return replace(so_far, error=error)
        say(f"Round {len(so_far.rounds)}, {so_far.rounds[-1].description}")
        context.checkpoint(so_far.table, limit)
    return so_far
