"""The ranking and the PRDs as a reply and as files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from autoresearch.commands.context import CommandContext
from autoresearch.commands.improve.answers import Improvement, Prd
from autoresearch.commands.improve.arguments import ImproveArguments
from autoresearch.commands.improve.ranking import Priority, Ranked
from autoresearch.commands.improve.reading import SourceLog, merge_sources
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.commands.saturation.loop import Exploration
from autoresearch.commands.saturation.report import build_result, ending
from autoresearch.text.plaintext import count, one_line
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")


@dataclass(frozen=True)
class Study:
    exploration: Exploration[Improvement]
    ranking: Sequence[Ranked]
    prds: Mapping[str, Prd]
    """By the improvement's id."""
    reading: SourceLog
    dropped: int
    notes: tuple[str, ...]
    """Why a kind of source was not read."""


def _fields(choice: Ranked) -> dict[str, object]:
    own = choice.item.model_dump(exclude={"kind", "of", "sources"})
    return {"id": choice.id, "tier": choice.tier.name.lower(), **own, "sources": choice.sources.model_dump()}


def _line(choice: Ranked) -> str:
    places = "".join(f" ({citation})" for citation in choice.sources.code[:3])
    return one_line(f"{choice.tier}: {choice.item.title}. {choice.item.proposal}{places}")


def report(arguments: ImproveArguments, context: CommandContext, study: Study) -> CommandResult:
    tiers = {tier: [choice for choice in study.ranking if choice.tier is tier] for tier in Priority}
    headline = f"{count(len(study.ranking), 'improvement')}, {len(tiers[Priority.NOW])} to build now."
    documents = [
        (choice, prd, merge_sources([choice.sources, prd.sources]))
        for choice in study.ranking
        if (prd := study.prds.get(choice.id))
    ]
    render = partial(
        _TEMPLATES.render,
        profile=redacted_line(arguments.task, 200),
        headline=headline,
        ending=ending(study.exploration),
        study=study,
        tiers=tiers,
        documents=documents,
        files_read=len({path for path, _ in study.reading.lines}),
    )
    prds = {f"prd-{document[0].id}.md": render("prd.md.j2", document=document) for document in documents}
    return build_result(
        arguments,
        context,
        study.exploration,
        headline=headline,
        reply=lambda folds, rows: render("reply.md.j2", folds=folds, rows=rows),
        files={
            "improvements.md": render("improvements.md.j2"),
            "improvements.json": json.dumps([*map(_fields, study.ranking)], indent=2) + "\n",
            **prds,
        },
        counts={
            "improvements": len(study.ranking),
            **{f"tier_{tier.name.lower()}": len(choices) for tier, choices in tiers.items()},
            "prds": len(prds),
            "issues_read": len(study.reading.issues),
            "pages_found": len(study.reading.urls),
            "dropped_citations": study.dropped,
        },
        outcome="\n".join(map(_line, study.ranking)),
    )
