"""The calls to the model. Each starts cold, and is shown only what its method is given.

A call's identity holds its round and seat. Without them an incumbent's defence would be read back
from the answer store, and one win would count as a streak.
"""

from collections.abc import Mapping
from functools import partial

from autoresearch.commands.context import CommandContext
from autoresearch.commands.prompting import prefix_with_tools
from autoresearch.commands.reason.answers import BlindLabel, Critique, Draft, JudgeBallot, Synthesis
from autoresearch.commands.reason.background import background, file_list
from autoresearch.commands.reason.panel import PROMPTS, Jury
from autoresearch.commands.reason.tournament import AuthorName, Contender, JudgeVote, shuffled_labels
from autoresearch.model.answers import redact_answer
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import A, Prefix, Question
from autoresearch.settings.reason import ReasonMode, ReasonSettings
from autoresearch.values import digest

FEWEST_WEAKNESSES = 3
_SHORTEST_LIMIT = 100


def _check_text(answer: Draft | Synthesis) -> str | None:
    draft = answer.answer if isinstance(answer, Synthesis) else answer
    return None if draft.text.strip() else "`text` is empty"


def _check_critique(critique: Critique) -> str | None:
    enough = len(critique.weaknesses) >= FEWEST_WEAKNESSES
    return None if enough else f"it needs at least {FEWEST_WEAKNESSES} weaknesses"


def _check_ballot(offered: Mapping[BlindLabel, AuthorName], ballot: JudgeBallot) -> str | None:
    if not offered.keys() >= set(ballot.as_good):
        return f"`as_good` may hold only {', '.join(offered)}"
    if ballot.winner is not ballot.runner_up and {ballot.winner, ballot.runner_up} <= offered.keys():
        return None
    return f"the winner and the runner-up must be two of {', '.join(offered)}"


def _material(texts: Mapping[str, str], persona: str = "", words: int = 0) -> str:
    return PROMPTS.render("texts.md.j2", texts=texts, persona=persona, words=words)


class Roles:
    def __init__(self, task: str, settings: ReasonSettings, panel: Jury, context: CommandContext) -> None:
        self._model = context.model
        self._target = context.target if context.target and context.target.head.blobs else None
        self._settings = settings
        self._panel = panel
        self._task = background(task, panel.domain, context)

    def draft(self) -> Contender:
        question = Question[Draft]("author", _material({}), _check_text)
        return Contender(self._ask(self._authors(challenges=False), question), AuthorName.A, 1)

    def criticise(self, number: int, a: Contender) -> Critique:
        system = PROMPTS.render("critic.md.j2", fewest=FEWEST_WEAKNESSES, tools=bool(self._target))
        prefix = self._reading(system, "", Critique)
        text = _material({"The text": a.text})
        return self._ask(prefix, Question(f"critic/{number}", text, _check_critique))

    def challenge(self, number: int, a: Contender, critique: Critique) -> Contender:
        attack = PROMPTS.render("critique.md.j2", critique=critique)
        text = _material({"The earlier answer": a.text, "The attack on it": attack}, words=self._length(a))
        question = Question[Draft](f"challenger/{number}", text, _check_text)
        return Contender(self._ask(self._authors(challenges=True), question), AuthorName.B, number)

    def synthesize(self, number: int, a: Contender, b: Contender) -> tuple[Contender, str]:
        """The candidate, and the preamble that judges must not see."""
        prefix = Prefix(PROMPTS.render("synthesizer.md.j2"), self._task, Synthesis)
        text = _material({"One answer": a.text, "Another answer": b.text}, words=self._length(a))
        synthesis = self._ask(prefix, Question[Synthesis](f"synthesizer/{number}", text, _check_text))
        return Contender(synthesis.answer, AuthorName.AB, number), synthesis.preamble

    def judge(self, number: int, candidates: Mapping[AuthorName, Contender]) -> tuple[JudgeVote, ...]:
        """Every judge's vote, or an error: a vote that some judges missed decides nothing."""
        system = PROMPTS.render(
            "judge.md.j2", criteria=self._panel.criteria, temperature=self._settings.temperature
        )
        seed = digest(self._task, [candidate.text for candidate in candidates.values()])
        seats = [
            (judge, shuffled_labels(candidates, seed, number, seat))
            for seat, judge in enumerate(self._panel.judges)
        ]
        questions = [
            Question[JudgeBallot](
                f"judge/{number}/{seat}",
                _material({f"Candidate {k}": candidates[name].text for k, name in labels.items()}, judge),
                partial(_check_ballot, labels),
            )
            for seat, (judge, labels) in enumerate(seats)
        ]
        ballots = self._model.ask_all(Prefix(system, self._task, JudgeBallot), questions)
        votes = []
        for (judge, labels), ballot in zip(seats, ballots, strict=True):
            if isinstance(ballot, ModelError):
                raise ballot
            votes.append(JudgeVote(judge, labels, redact_answer(ballot)))
        return tuple(votes)

    def _length(self, incumbent: Contender) -> int:
        """The words that a rewrite may take. If it may grow, it wins by a caveat for each objection."""
        return 0 if self._settings.mode is ReasonMode.CREATIVE else max(incumbent.words, _SHORTEST_LIMIT)

    def _authors(self, *, challenges: bool) -> Prefix[Draft]:
        target, creative = self._target, self._settings.mode is ReasonMode.CREATIVE
        system = PROMPTS.render("author.md.j2", challenges=challenges, creative=creative, tools=bool(target))
        return self._reading(system, self._task, Draft)

    def _reading(self, system: str, context: str, answer: type[A]) -> Prefix[A]:
        """With the repository's tools and file names, if there is one."""
        if self._target is None:
            return Prefix(system, context, answer)
        return prefix_with_tools(system, f"{context}\n{file_list(self._target)}", answer, self._target)

    def _ask(self, prefix: Prefix[A], question: Question[A]) -> A:
        return redact_answer(self._model.ask(prefix, question))
