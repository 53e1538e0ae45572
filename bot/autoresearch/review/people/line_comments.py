"""Asks whether a person has already said what a finding says.

No reviewer or verifier sees a comment. This reader does, once the findings are settled, and all that it can
do is to pair the two.
"""

from collections.abc import Sequence

from autoresearch.domain.comments import AlreadySaid, LineComment
from autoresearch.domain.findings import Finding, ranked
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Prefix, Question
from autoresearch.progress import say
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.options import ReviewOptions
from autoresearch.review.tracking.line_comments import comments_beside
from autoresearch.review.tracking.status import is_due_a_thread
from autoresearch.review.verify.quotes import strip_whitespace
from autoresearch.text.injection import injection_attempt
from autoresearch.text.markdown import plain_words
from autoresearch.text.redaction import redact, redact_and_clip
from autoresearch.text.templates import Templates
from autoresearch.values import Value

_PROMPTS = Templates(__package__, "prompts")
_MOST_FINDINGS, _MOST_COMMENTS, _COMMENT_CHARACTERS = 50, 8, 1_500


class Pairing(Value):
    finding: str
    comment: str
    words: str


class Pairings(Value):
    pairs: list[Pairing]


def _text(comment: LineComment) -> str:
    """What the author cannot see, such as an HTML comment, has not been said."""
    return redact_and_clip(plain_words(redact(comment.body), with_code=True), _COMMENT_CHARACTERS)


def _beside(target: ReviewTarget, finding: Finding, comments: Sequence[LineComment]) -> list[LineComment]:
    nearby = comments_beside(finding, comments, target.settings.fail_on.severity)
    return [comment for comment in nearby if not injection_attempt(comment.body)][:_MOST_COMMENTS]


def already_said(
    target: ReviewTarget, findings: Sequence[Finding], options: ReviewOptions, model: Model
) -> tuple[dict[str, AlreadySaid], list[str]]:
    """By fingerprint, and what to tell the reader. One call, if a comment stands by a finding to post."""
    if options.model_off or not options.comments:
        return {}, []
    due = (f for f in ranked(findings, target.settings.fail_on.severity) if is_due_a_thread(target, f))
    pairs = [(f, nearby) for f in due if (nearby := _beside(target, f, options.comments))][:_MOST_FINDINGS]
    if not pairs:
        return {}, []
    say("Comparing the findings with what people have said")
    cases = {
        f"F{n}": (finding, {f"C{m}": comment for m, comment in enumerate(nearby, 1)})
        for n, (finding, nearby) in enumerate(pairs, 1)
    }
    prefix = Prefix(
        _PROMPTS.render("system.md.j2"), _PROMPTS.render("cases.md.j2", cases=cases, text=_text), Pairings
    )
    try:
        answer = model.ask(prefix, Question("said", _PROMPTS.render("pair.md.j2")))
    except ModelError as error:
        return {}, [f"The findings were not compared with people's comments. {error.problem}"]
    said = {}
    for pair in answer.pairs:
        if case := cases.get(pair.finding.strip().upper()):
            comment, words = case[1].get(pair.comment.strip().upper()), strip_whitespace(pair.words)
            if comment and words and words in strip_whitespace(_text(comment)):
                said[case[0].fingerprint] = AlreadySaid(by=comment.author, key=comment.key)
    return said, []
