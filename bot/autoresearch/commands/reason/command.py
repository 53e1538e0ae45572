"""Plays the rounds."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from autoresearch.commands.reason import wording
from autoresearch.commands.reason.answers import Impact
from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.commands.reason.panel import seat
from autoresearch.commands.reason.record import Record
from autoresearch.commands.reason.reply import brief, reply
from autoresearch.commands.reason.report import handoff, report_files, results
from autoresearch.commands.reason.roles import Roles
from autoresearch.commands.reason.tournament import Candidate, Ending, Name, Round, ending, streak
from autoresearch.core.errors import UsageError
from autoresearch.core.plaintext import count, printable
from autoresearch.core.product import Product
from autoresearch.core.reason_settings import Mode, ReasonSettings
from autoresearch.core.redaction import redact
from autoresearch.core.results import Result
from autoresearch.core.settings import Settings
from autoresearch.lab.assignment import Assignment
from autoresearch.model.errors import ModelError


def _play(number: int, a: Candidate, roles: Roles, synthesis: bool, say: Callable[[str], None]) -> Round:
    critique = roles.criticise(number, a)
    impacts = [weakness.impact for weakness in critique.weaknesses]
    counts = ", ".join(f"{impacts.count(impact)} {impact.lower()}" for impact in Impact)
    say(f"Round {number}: the critic found {len(impacts)} weaknesses ({counts})")
    b = roles.challenge(number, a, critique)
    say(f"Round {number}: the challenger has {count(b.words, 'word')}")
    candidates, preamble = {Name.A: a, Name.B: b}, ""
    if synthesis:
        candidates[Name.AB], preamble = roles.synthesize(number, a, b)
        say(f"Round {number}: the synthesis has {count(candidates[Name.AB].words, 'word')}")
    return Round(number, candidates, critique, preamble, roles.judge(number, candidates), datetime.now(UTC))


def _contest(task: str, settings: ReasonSettings, assignment: Assignment) -> Record:
    panel, say = seat(settings), assignment.progress
    roles = Roles(task, settings, panel, assignment)
    synthesis = settings.mode is not Mode.DEBATE and not settings.no_synthesis
    record = partial(Record, redact(printable(task)), settings, panel)
    draft = None
    rounds: list[Round] = []
    say(f"Reasoning before {len(panel.judges)} judges")
    try:
        draft = incumbent = roles.draft()
        say(f"The first draft has {count(draft.words, 'word')}")
        while not (end := ending(rounds, settings)):
            last = _play(len(rounds) + 1, incumbent, roles, synthesis, say)
            rounds.append(last)
            incumbent = last.candidates[last.winner]
            say(f"Round {last.number}: {wording.outcome(last, streak(rounds)).lower()} ({last.margin})")
            assignment.checkpoint(results(record(draft, tuple(rounds), Ending.CEILING)), settings.iterations)
    except ModelError as error:
        return record(draft, tuple(rounds), Ending.CUT_SHORT, error)
    return record(draft, tuple(rounds), end)


def run(arguments: ReasonArguments, assignment: Assignment) -> Product:
    if not arguments.task:
        raise UsageError(
            "There is no task to reason about.",
            'Give one, as in `autoresearch reason "Should we split this service?"`.',
        )
    subject = assignment.subject
    settings = arguments.applied_to(subject.settings if subject else Settings()).reason
    record = _contest(arguments.task, settings, assignment)
    handed = handoff(record, subject.change.head if subject else "", datetime.now().astimezone())
    return Product(
        topic=record.task,
        result=Result.INCOMPLETE if record.error else Result.PASS,
        reason=f"{wording.headline(record)} {wording.explanation(record)}",
        reply=partial(reply, record),
        brief=brief(record),
        files=report_files(record, handed),
        handoff=handed,
    )
