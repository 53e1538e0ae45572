"""The baseline: one call with the diff and the changed files, and no tools."""

from pydantic import ConfigDict

from autoresearch.domain.places import Place
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Prefix, Question, estimate_tokens
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.excerpts import heading, number_line
from autoresearch.review.verify.placing import locate
from autoresearch.settings.severity import Severity
from autoresearch.text.templates import Templates
from autoresearch.values import Value
from benchmarks.quality.records import HEADLINE, Comment, Reviewed

PROMPTS = Templates("benchmarks.quality", "prompts")
# Leaves room for the answer in a context window of 200,000 tokens.
MOST_TOKENS = 150_000


# Not derived from predict's `Claim`: the baseline must stay put while the product is tuned.
class _Remark(Value):
    model_config = ConfigDict(use_attribute_docstrings=True)

    path: str
    line: int
    """The number shown beside the first quoted line."""
    quote: str
    """The faulty line, or a few consecutive lines, copied exactly without numbers or marks."""
    title: str
    """What goes wrong, in at most 12 words."""
    description: str
    """The input or state that triggers it, and what happens then. One to three sentences."""
    recommendation: str
    """The smallest fix, in a sentence."""
    severity: Severity


class _Remarks(Value):
    comments: list[_Remark]


def _diff(file: FileChange) -> str:
    hunks = (
        "\n".join(number_line(line.new or line.old or 0, line.text, line.mark) for line in hunk)
        for hunk in file.hunks
    )
    return f"{heading(file)}\n" + "\n...\n".join(hunks)


def prefix(target: ReviewTarget) -> Prefix[_Remarks]:
    """Every diff, then as many whole files as fit, smallest first. An added file's diff is the file."""
    files = [file for file in target.change.files if file.reviewable]
    diffs = [_diff(file) for file in files]
    texts = {
        file.path: "\n".join(number_line(number, line) for number, line in enumerate(document.masked, 1))
        for file in files
        if file.kind != "added" and (document := target.document(file.path))
    }
    room, whole = MOST_TOKENS - sum(map(estimate_tokens, diffs)), {}
    for path in sorted(texts, key=lambda path: len(texts[path])):
        if (room := room - estimate_tokens(texts[path])) >= 0:
            whole[path] = texts[path]
    description = target.change.description
    context = PROMPTS.render("change.md.j2", description=description, diffs=diffs, whole=whole)
    return Prefix(PROMPTS.render("reviewer.md.j2"), context, _Remarks)


def _comment(target: ReviewTarget, remark: _Remark) -> Comment:
    """Its quote corrects a miscounted line, as it does for predict. A misquote is kept, where it says."""
    located = locate(target, remark.path, remark.line, remark.quote)
    place = (
        located[0] if located else Place(path=remark.path, line=remark.line, end_line=remark.line, code="")
    )
    return Comment(place=place, title=remark.title, description=remark.description, severity=remark.severity)


def review(target: ReviewTarget, model: Model) -> Reviewed:
    name = target.settings.model.name
    try:
        answer = model.ask(prefix(target), Question("plain", "# Task: review\nReview the change above."))
    except ModelError as error:
        return Reviewed(model=name, usage=model.usage, problem=str(error))
    comments = [_comment(target, remark) for remark in answer.comments]
    serious = [comment for comment in comments if comment.severity.reaches(Severity.MEDIUM)]
    return Reviewed(model=name, usage=model.usage, stages={"raised": comments, HEADLINE: serious})
