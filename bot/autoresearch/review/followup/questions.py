"""The three things that a model is asked about a comment: what it wants, the answer, and a second ruling."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import ConfigDict

from autoresearch.domain.findings import Finding
from autoresearch.domain.places import Place
from autoresearch.model.client import Model
from autoresearch.model.prompts import A, Prefix, Question, ToolError, estimate_tokens
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Outcome
from autoresearch.review.context import prompt
from autoresearch.review.context.excerpts import surroundings
from autoresearch.review.context.tools import FindSymbol, repository_tools
from autoresearch.review.scope.batches import excerpt_start
from autoresearch.text.plaintext import clip
from autoresearch.text.templates import Templates
from autoresearch.values import Choice, Value

PROMPTS = Templates(__package__, "prompts")
_FINDING_TOKENS, _CHANGE_TOKENS, _LEAST_FILE_TOKENS = 12_000, 40_000, 1_000
_MARGIN = 40
_MOST_NAMES, _DEFINITION_CHARACTERS = 4, 8_000
_MOST_FINDINGS = 30


class _Answer(Value):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Intent(Choice):
    OBJECTION = "objection"
    QUESTION = "question"
    NOTHING = "nothing"


class ReplyReading(_Answer):
    intent: Intent
    argument: str
    """For an objection: what it asserts about the code, in neutral words. Else empty."""
    names: list[str]
    """The functions, types and constants whose definitions would settle it, the most telling first."""


class ShortAnswer(_Answer):
    text: str


class SecondRuling(_Answer):
    explanation: str
    """What you checked and saw, for the person who objected. Two to four sentences."""
    outcome: Outcome
    path: str
    """The file that holds the quote."""
    line: int
    quote: str
    """The code that decides it: one or a few whole, consecutive lines, copied without numbers or marks."""
    related_paths: list[str]
    """The other files on which your ruling rests."""


def _prefix(target: ReviewTarget, first: Sequence[str], tokens: int, answer: type[A]) -> Prefix[A]:
    """Shows as much of the change as fits, starting with those files."""
    changed, shown = target.change.by_path, dict[str, str]()
    for path in dict.fromkeys([*first, *changed]):
        if path in changed and changed[path].reviewable and tokens >= _LEAST_FILE_TOKENS:
            shown[path] = excerpt_start(target, changed[path], tokens)
            tokens -= estimate_tokens(shown[path])
    usual = prompt.prefix(target, prompt.context(target, list(shown), "\n\n".join(shown.values())))
    return Prefix(usual.system, usual.context, answer, usual.tools, usual.tools_version)


def _definitions(target: ReviewTarget, names: Sequence[str]) -> str:
    """Looked up beforehand, since there are few calls to spare for the tools."""
    (find,) = (tool for tool in repository_tools(target) if tool.parameters is FindSymbol)
    found = []
    for name in names[:_MOST_NAMES]:
        with suppress(ToolError):
            found.append(clip(find.run(FindSymbol(name=name.strip("`() "))), _DEFINITION_CHARACTERS))
    return "\n\n".join(text for text in dict.fromkeys(found) if text.startswith("##"))


def read_reply(model: Model, finding: Finding, earlier: str, author: str, reply: str) -> ReplyReading:
    """It shows no more code than the finding's own, so that a reply that needs no answer costs little."""
    thread = PROMPTS.render("thread.md.j2", finding=finding, earlier=earlier, author=author, said=reply)
    prefix = Prefix(PROMPTS.render("sorter.md.j2"), thread, ReplyReading)
    return model.ask(prefix, Question("reply/sort", PROMPTS.render("sort.md.j2")))


def answer_question(
    target: ReviewTarget,
    model: Model,
    *,
    author: str,
    question: str,
    earlier: str,
    finding: Finding | None = None,
    place: Place | None = None,
    findings: Sequence[Finding] = (),
    names: Sequence[str] = (),
    rounds: int = 1,
) -> str:
    """`finding` began the thread, which is at `place`. `rounds` is how often the tools may be used."""
    first = [place.path, *(finding.watched if finding else ())] if place else []
    text = PROMPTS.render(
        "answer.md.j2",
        finding=finding,
        place=place,
        code=surroundings(target, place, _MARGIN) if place else "",
        definitions=_definitions(target, names),
        findings=findings[:_MOST_FINDINGS],
        earlier=earlier,
        author=author,
        said=question,
        rounds=rounds,
    )
    prefix = _prefix(target, first, _FINDING_TOKENS if finding else _CHANGE_TOKENS, ShortAnswer)
    asked = Question[ShortAnswer]("reply/answer", text, lambda a: None if a.text.strip() else "It is empty.")
    return model.ask(prefix, asked).text


def reconsider(target: ReviewTarget, model: Model, finding: Finding, reading: ReplyReading) -> SecondRuling:
    """The verifier gets the objection's facts. It sees neither the thread, nor who objects and how firmly."""
    text = PROMPTS.render(
        "reconsider.md.j2",
        finding=finding,
        code=surroundings(target, finding.place, _MARGIN),
        definitions=_definitions(target, reading.names),
        argument=reading.argument.strip(),
    )
    prefix = _prefix(target, [finding.place.path, *finding.watched], _FINDING_TOKENS, SecondRuling)
    return model.ask(prefix, Question(f"reply/reconsider/{finding.fingerprint}", text))
