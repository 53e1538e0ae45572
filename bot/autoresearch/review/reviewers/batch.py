"""One batch's questions to the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autoresearch.domain.findings import Finding, Position, Vote
from autoresearch.model.client import Model
from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.prompts import Question
from autoresearch.review.answers import Claim, ReviewAnswer
from autoresearch.review.reviewers.panel import PROMPTS
from autoresearch.review.scope.budget import PanelSize
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.account import Trace
from autoresearch.review.tracking.candidates import Raised, shortlist
from autoresearch.review.tracking.duplicates import Candidate, claim_id
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.verify.claims import place_claim
from autoresearch.settings.severity import worse

_MOST_ASKS = 5


@dataclass
class BatchReview:
    plan: BatchPlan
    prompt: BatchPrompt
    level: int
    """0 at full depth, and more for each step down."""
    known: KnownFindings
    model: Model
    claims: list[Finding] = field(default_factory=list)
    dropped: list[Trace] = field(default_factory=list)
    error: ModelError | None = None
    only_debate_unfinished: bool = False
    """Then the next run verifies the claims, and does not read the files again."""

    @property
    def setting(self) -> dict[str, object]:
        """What every prompt that asks for findings is told."""
        return {
            "whole_files": bool(self.plan.target.change.scope),
            "revisit": any(self.plan.scope.work[path].passed for path in self.prompt.paths),
            "tracked": self.known.standing(self.prompt.paths),
        }

    def ask(self, questions: Sequence[Question[ReviewAnswer]]) -> list[ReviewAnswer | None]:
        """In parallel. None stands for a failure, which makes the batch unfinished."""
        answers = self.model.ask_all(self.prompt.prefix, questions)
        self.error = self.error or next((a for a in answers if isinstance(a, ModelError)), None)
        return [None if isinstance(answer, ModelError) else answer for answer in answers]

    @property
    def out_of_money(self) -> bool:
        return bool(self.error and self.error.cause is Cause.BUDGET)

    def collect(
        self, questions: Mapping[str, Question[ReviewAnswer]], limit: int
    ) -> dict[str, tuple[ReviewAnswer, list[Finding]]]:
        """Each persona's first answer and its claims. One that fills its list is asked for the rest."""
        threshold, asking = self.plan.target.settings.fail_on.severity, dict(questions)
        results: dict[str, tuple[ReviewAnswer, list[Finding]]] = {}
        limits = dict.fromkeys(questions, limit)
        for _ in range(_MOST_ASKS):
            answers, asking = zip(asking, self.ask(list(asking.values())), strict=True), {}
            for persona, answer in ((persona, answer) for persona, answer in answers if answer):
                found = results.setdefault(persona, (answer, []))[1]
                found += (new := [self._placed(claim, persona) for claim in answer.findings])
                self.claims += new
                if threshold and len(new) >= limits[persona]:
                    more = PROMPTS.render("more.md.j2", found=found, threshold=threshold, limit=2 * len(new))
                    asking[persona] = replace(questions[persona], text=f"{questions[persona].text}\n{more}")
                    limits[persona] = 2 * len(new)
            if not asking:
                return results
        problem = "A reviewer reached its limit on findings, so there may be more."
        self.error = self.error or ModelError(Cause.CUT_OFF, problem, "Fix these, or split the change.")
        return results

    def _placed(self, claim: Claim, persona: str) -> Finding:
        finding = place_claim(self.plan.target, claim, self.plan.gates, self.prompt.paths)
        return finding.but(
            raised_by=(persona,),
            raised_as=worse(finding.severity, self.known.awaiting.get(claim_id(finding), finding.severity)),
            late=not finding.gone and self.plan.scope.is_late(finding.place),
        )

    def postable(self, remarks: Sequence[Finding]) -> Sequence[Finding]:
        """The first of them, up to `max_comments`. One that may be folded takes no place from another."""
        most, threadless = self.plan.target.settings.max_comments, self.plan.threadless
        if not (threadless and 0 < most < len(remarks)):
            return remarks[:most]
        spared = threadless(remarks)
        counted = [at for at, remark in enumerate(remarks) if remark.fingerprint not in spared]
        return remarks[: counted[most]] if counted[most:] else remarks

    def shortlist(self, budget: int) -> list[Candidate]:
        threshold = self.plan.target.settings.fail_on.severity
        candidates, self.dropped = shortlist(self.claims, self.known, budget, threshold)
        return candidates


class Reviewer(NamedTuple):
    """A way of finding problems, for one model gate or for both."""

    gates: tuple[str, ...]
    method: object
    """The prompts and settings that shape its review."""
    sizes: Sequence[PanelSize]
    """From full depth to the lowest. The lead has none: triage says who else reads each batch."""
    run: Callable[[BatchReview], Raised]


def backed_by_authors(item: Candidate) -> Candidate:
    """With no debate, those who raised it are the whole vote."""
    votes = tuple(Vote(persona=name, position=Position.CONFIRM, note="") for name in item.finding.raised_by)
    return Candidate(item.id, item.finding.but(votes=votes, seats=len(votes)), item.variants)
