"""Where hypotheses come from."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from autoresearch.domain.findings import Confidence
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.answers import Idea
from autoresearch.state.handoff import Handoff, Hypothesis
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact_and_clip

_LISTED = re.compile(r"(?:(H-\d{1,3}):? +)?(?:\[(\w+)\] +)?(.*)", re.DOTALL)
_LOCATION = re.compile(r"(?<![\w./-])[\w./-]{1,300}:\d{1,9}\b")


class Spot(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def spot_of(location: str, tree: Tree) -> Spot | None:
    path, _, line = location.removeprefix("./").rpartition(":")
    return Spot(path, int(line)) if line.isdecimal() and path in tree.blobs else None


def from_handoff(handoff: Handoff, head: Tree) -> list[Hypothesis]:
    """One whose code does not stand at its location, as with removed lines, loses the location."""
    quotes = {finding.fingerprint: finding.evidence.split("\n")[0] for finding in handoff.findings}

    def check(hypothesis: Hypothesis) -> Hypothesis:
        spot, quote = spot_of(hypothesis.location, head), quotes.get(hypothesis.fingerprint)
        document = head.document(spot.path) if spot else None
        if quote is None or (spot and document and document.redacted[spot.line - 1 : spot.line] == [quote]):
            return hypothesis
        detail = f"{hypothesis.detail}\nIt is about code that stood at {hypothesis.location}: {quote}"
        return hypothesis.but(location="", detail=detail)

    return [check(hypothesis).but(proof=None) for hypothesis in handoff.hypotheses]


def from_lines(lines: Sequence[str]) -> list[Hypothesis]:
    """Each may have the form `H-01 [HIGH] What goes wrong, at src/a.py:33`."""
    hypotheses = []
    for rank, line in enumerate(lines, 1):
        parts = _LISTED.fullmatch(one_line(redact_and_clip(line, 600)))
        assert parts
        name, level, text = parts.groups("")
        location = _LOCATION.search(text)
        hypotheses.append(
            Hypothesis(
                rank=rank,
                id=name or f"H-{rank:02}",
                hypothesis=text,
                confidence=Confidence.__members__.get(level.upper(), Confidence.MEDIUM),
                location=location[0] if location else "",
            )
        )
    return hypotheses


def from_idea(idea: Idea, rank: int) -> Hypothesis:
    return Hypothesis(
        rank=rank,
        id=f"H-{rank:02}",
        hypothesis=one_line(redact_and_clip(idea.hypothesis, 200)),
        confidence=idea.confidence,
        location=one_line(redact_and_clip(f"{idea.path.removeprefix('./')}:{idea.line}", 300)),
        detail=redact_and_clip(idea.detail),
    )
