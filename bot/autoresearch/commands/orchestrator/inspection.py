"""Judges each part of a goal by the final diff, in a call that has seen none of the work."""

from pydantic import BaseModel, Field

from autoresearch.commands.prompting import file_diff, file_names, join_within, prefix_with_tools, sections
from autoresearch.commands.result import redacted_line
from autoresearch.domain.goals import GoalPart, PartKind
from autoresearch.model.client import Model
from autoresearch.model.prompts import Question
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.state.goal import GoalState
from autoresearch.text.templates import Templates

_PROMPTS = Templates(__package__, "prompts")
_DIFF_CHARACTERS = 80_000


class PartVerdict(BaseModel):
    number: int
    explanation: str = Field(description="One or two sentences.")
    met: bool
    path: str = Field(description="Empty if it is not met.")
    quote: str = Field(description="Empty if it is not met.")


class PartVerdicts(BaseModel):
    verdicts: list[PartVerdict]
    overlooked: list[str] = Field(description="Usually empty.")


def _holds(tree: Tree, path: str, quote: str) -> bool:
    document, wanted = tree.document(path), " ".join(quote.split())
    return bool(document and wanted and wanted in " ".join(" ".join(document.masked).split()))


def _evidence(verdict: PartVerdict, target: ReviewTarget) -> str:
    """Empty if its quote is in neither version of the file."""
    path = verdict.path.removeprefix("./")
    if not any(_holds(tree, path, verdict.quote) for tree in (target.head, target.base)):
        return ""
    is_changed = target.head.blobs.get(path) != target.base.blobs.get(path)
    return f"See {path}{'' if is_changed else ', which this run did not change'}."


def inspect_parts(state: GoalState, target: ReviewTarget, model: Model) -> tuple[GoalPart, ...]:
    """For a state whose predicate is met. `target` is the change from its start to its best commit."""
    asked = {n: part for n, part in enumerate(state.parts, 1) if part.kind is not PartKind.MEASURED}
    parts = {n: part.but(met=True, note="The predicate shows it.") for n, part in enumerate(state.parts, 1)}
    if not asked:
        return tuple(parts.values())

    def complaint(answer: PartVerdicts) -> str | None:
        if sorted(verdict.number for verdict in answer.verdicts) != list(asked):
            return f"Give one verdict for each of these parts: {', '.join(map(str, asked))}."
        unfounded = (v for v in answer.verdicts if v.met and not _evidence(v, target))
        return next((f"The quote for part {v.number} does not stand in that file." for v in unfounded), None)

    given = {
        "The goal": state.goal,
        "The parts to judge": "\n".join(f"{n}. {part.text}" for n, part in asked.items()),
        "What was run on the final files, and holds": f"{state.predicate.command} {state.predicate.expected}",
        "The changed files": file_names(target.base.changed_paths(target.head)) or "(none)",
        "The repository's files": file_names(target.head.blobs),
    }
    diff = join_within(_DIFF_CHARACTERS, (file_diff(target, file) for file in target.change.files))
    context = _PROMPTS.render("diff.md.j2", given=sections(given), diff=diff)
    prefix = prefix_with_tools(_PROMPTS.render("inspect.md.j2"), context, PartVerdicts, target)
    answer = model.ask(prefix, Question("inspection", "Judge each part.", complaint))
    for verdict in answer.verdicts:
        note = f"{_evidence(verdict, target) if verdict.met else ''} {verdict.explanation}"
        parts[verdict.number] = asked[verdict.number].but(met=verdict.met, note=redacted_line(note, 600))
    more = (GoalPart(text=text, note="It is not done.") for text in answer.overlooked if text.strip())
    return (*parts.values(), *more)
