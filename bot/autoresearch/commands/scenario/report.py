"""The cases as a reply, as files and as hypotheses."""

import json
from collections.abc import Sequence
from functools import partial

from autoresearch.commands.context import CommandContext
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.commands.saturation.found import FoundItem, ItemKind
from autoresearch.commands.saturation.loop import Exploration
from autoresearch.commands.saturation.report import build_result, ending
from autoresearch.commands.scenario.answers import Case, CaseDimension, Handling
from autoresearch.commands.scenario.arguments import ScenarioArguments
from autoresearch.domain.findings import Confidence
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.plaintext import count, one_line
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
RISKIEST = 10


def by_risk(entries: Sequence[FoundItem[Case]]) -> list[FoundItem[Case]]:
    """Those that the code handles go last, however grave."""
    return sorted(
        entries,
        key=lambda e: (
            e.item.handling is Handling.HANDLED,
            -e.item.severity.weight,
            e.item.handling is Handling.UNKNOWN,
        ),
    )


def _hypothesis(rank: int, entry: FoundItem[Case]) -> Hypothesis:
    case = entry.item
    steps = f"Given {case.given}\nWhen {case.when}\nThen {case.then}"
    return Hypothesis(
        rank=rank,
        id=entry.id,
        hypothesis=f"{case.title.rstrip('.')}: {case.risk}",
        confidence=Confidence.MEDIUM if case.handling is Handling.MISHANDLED else Confidence.LOW,
        location=str(case.citation or ""),
        detail=steps,
    )


def _json(entries: Sequence[FoundItem[Case]]) -> str:
    cases = [
        {
            "id": entry.id,
            **entry.item.model_dump(exclude={"kind", "of", "citation"}),
            "location": str(entry.item.citation or ""),
            "extends": entry.extends,
        }
        for entry in entries
    ]
    return json.dumps(cases, indent=2) + "\n"


def report(
    arguments: ScenarioArguments, context: CommandContext, exploration: Exploration[Case]
) -> CommandResult:
    ranked = by_risk(exploration.found.entries)
    risks = [entry for entry in ranked if entry.item.handling is not Handling.HANDLED][:RISKIEST]
    groups = {name: [entry for entry in ranked if entry.item.dimension is name] for name in CaseDimension}
    covered = sum(map(bool, groups.values()))
    mishandled = sum(entry.item.handling is Handling.MISHANDLED for entry in ranked)
    headline = f"{count(len(ranked), 'case')} in {covered} of {len(CaseDimension)} dimensions"
    headline += f"; the code seems to mishandle {mishandled}." if mishandled else "."
    render = partial(
        _TEMPLATES.render,
        task=redacted_line(arguments.task, 200),
        headline=headline,
        ending=ending(exploration),
        exploration=exploration,
        groups=groups,
        explored={angle for round in exploration.rounds for angle in round.angles},
    )

    def gherkin(entries: Sequence[FoundItem[Case]]) -> str:
        return render("scenarios.feature.j2", entries=entries)

    listings = {"json": _json, "gherkin": gherkin}

    def reply(folds: bool, rows: int) -> str:
        listing = listings[arguments.style](ranked[:rows]) if arguments.style in listings else ""
        return render(
            "reply.md.j2",
            entries=ranked,
            rows=rows,
            lead=RISKIEST,
            folds=folds,
            listing=listing,
            style=arguments.style,
        )

    return build_result(
        arguments,
        context,
        exploration,
        headline=headline,
        reply=reply,
        files={
            "scenarios.md": render("scenarios.md.j2"),
            "scenarios.json": _json(ranked),
            "scenarios.feature": gherkin(ranked),
        },
        counts={
            "cases": len(ranked),
            "new": exploration.count(ItemKind.NEW),
            "extensions": exploration.count(ItemKind.EXTENSION),
            "duplicates": exploration.count(ItemKind.DUPLICATE),
            "dimensions_covered": covered,
            "mishandled": mishandled,
        },
        outcome="\n".join(
            one_line(f"{e.item.severity}: {e.item.title}. Expected: {e.item.then}") for e in ranked
        ),
        hypotheses=tuple(_hypothesis(rank, entry) for rank, entry in enumerate(risks, 1)),
    )
