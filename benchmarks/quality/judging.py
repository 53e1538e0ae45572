"""Asks a model which comments make the same point as which labels. It is told neither arm nor verdict."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import ConfigDict

from autoresearch.domain.usage import Usage
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Prefix, Question
from autoresearch.values import Value
from benchmarks.quality.labels import Label, PullRequest
from benchmarks.quality.plain import PROMPTS
from benchmarks.quality.records import Comment, Judgement, Records

K = TypeVar("K", Label, Comment)
_TASK = "# Task: compare\nGive one entry for every candidate."


class _Entry(Value):
    model_config = ConfigDict(use_attribute_docstrings=True)

    candidate: str
    """Its id, such as C1."""
    reason: str
    """How it compares with the closest reference, in a sentence."""
    same_as: list[str]
    """The ids of the references that make the same point."""


class _Entries(Value):
    entries: list[_Entry]


def _pooled(letter: str, items: Iterable[K]) -> dict[str, K]:
    """Each once, by id. Keys are hashes, so their order is a shuffle that every run repeats."""
    unique = {item.key: item for item in items}
    return {f"{letter}{number}": unique[key] for number, key in enumerate(sorted(unique), 1)}


def _ask(model: Model, labels: dict[str, Label], comments: dict[str, Comment]) -> dict[str, list[str]]:
    def complete(answer: _Entries) -> str | None:
        if sorted(entry.candidate for entry in answer.entries) != sorted(comments):
            return f"`entries` must have each of C1 to C{len(comments)} once."
        unknown = {id for entry in answer.entries for id in entry.same_as} - labels.keys()
        return f"There is no reference {', '.join(sorted(unknown))}." if unknown else None

    if not (labels and comments):
        return {comment.key: [] for comment in comments.values()}
    context = PROMPTS.render("comments.md.j2", labels=labels, comments=comments)
    answer = model.ask(
        Prefix(PROMPTS.render("judge.md.j2"), context, _Entries), Question("judge", _TASK, complete)
    )
    return {comments[e.candidate].key: [labels[id].key for id in e.same_as] for e in answer.entries}


def judge(pull: PullRequest, records: Records, model: Model) -> str:
    """Returns why it could not, if so. A review that finishes later has the whole pool judged again."""
    comments = [comment for review in records.finished().values() for comment in review.comments]
    earlier = records.judgement()
    if earlier and earlier.covers(pull, comments):
        return ""
    try:
        same = _ask(model, _pooled("R", pull.labels), _pooled("C", comments))
    except ModelError as error:
        return str(error)
    usage = model.usage + (earlier.usage if earlier else Usage())
    records.save("judge", Judgement(labels=[label.key for label in pull.labels], same=same, usage=usage))
    return ""
