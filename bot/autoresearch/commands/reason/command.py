"""Plays the rounds."""

from datetime import UTC, datetime
from functools import partial

from autoresearch.commands.context import CommandContext
from autoresearch.commands.pointers import only_points
from autoresearch.commands.reason import wording
from autoresearch.commands.reason.answers import Gravity
from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.commands.reason.panel import choose_jury
from autoresearch.commands.reason.record import ReasonRecord
from autoresearch.commands.reason.report import brief, handoff, reply, report_files, results
from autoresearch.commands.reason.roles import Roles
from autoresearch.commands.reason.tournament import AuthorName, Contender, Round, StopReason, ending, streak
from autoresearch.commands.result import CommandResult
from autoresearch.domain.results import Result
from autoresearch.errors import UsageError
from autoresearch.model.errors import ModelError
from autoresearch.progress import say
from autoresearch.settings.reason import ReasonMode, ReasonSettings
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import clip, count, one_line, printable
from autoresearch.text.redaction import redact

_TASK_CHARACTERS = 200


def _play(number: int, a: Contender, roles: Roles, settings: ReasonSettings) -> Round:
    critique = roles.criticise(number, a)
    impacts = [weakness.impact for weakness in critique.weaknesses]
    counts = ", ".join(f"{impacts.count(impact)} {impact.lower()}" for impact in Gravity)
    say(f"Round {number}: the critic found {len(impacts)} weaknesses ({counts})")
    b = roles.challenge(number, a, critique)
    say(f"Round {number}: the challenger has {count(b.words, 'word')}")
    candidates, preamble = {AuthorName.A: a, AuthorName.B: b}, ""
    if settings.mode is not ReasonMode.DEBATE and not settings.no_synthesis:
        candidates[AuthorName.AB], preamble = roles.synthesize(number, a, b)
        say(f"Round {number}: the synthesis has {count(candidates[AuthorName.AB].words, 'word')}")
    votes = roles.judge(number, candidates)
    is_defence = number > 1 and settings.mode is not ReasonMode.CREATIVE
    return Round(number, candidates, critique, preamble, votes, datetime.now(UTC), is_defence)


def _contest(task: str, settings: ReasonSettings, context: CommandContext) -> ReasonRecord:
    panel = choose_jury(settings)
    roles = Roles(task, settings, panel, context)
    record = partial(ReasonRecord, redact(printable(task)), settings, panel)
    draft = None
    rounds: list[Round] = []
    say(f"Reasoning about: {clip(one_line(redact(task)), _TASK_CHARACTERS)}")
    say(wording.options(settings, panel))
    try:
        draft = incumbent = roles.draft()
        say(f"The first draft has {count(draft.words, 'word')}")
        while not (end := ending(rounds, settings)):
            last = _play(len(rounds) + 1, incumbent, roles, settings)
            rounds.append(last)
            incumbent = last.candidates[last.winner]
            say(f"Round {last.number}: {wording.outcome(last, streak(rounds)).lower()} ({last.margin})")
            context.checkpoint(results(record(draft, tuple(rounds), StopReason.CEILING)), settings.iterations)
    except ModelError as error:
        return record(draft, tuple(rounds), StopReason.CUT_SHORT, error)
    return record(draft, tuple(rounds), end)


def run(arguments: ReasonArguments, context: CommandContext) -> CommandResult:
    if not arguments.task or only_points(arguments.task):
        raise UsageError(
            "There is no task to reason about.",
            'Give one, as in `autoresearch reason "Should we split this service?"`.',
        )
    target = context.target
    settings = arguments.applied_to(target.settings if target else Settings()).reason
    record = _contest(arguments.task, settings, context)
    handed = handoff(record, context.commit)
    return CommandResult(
        topic=record.task,
        result=Result.INCOMPLETE if record.error else Result.PASS,
        reason=f"{wording.headline(record)} {wording.explanation(record)}",
        reply=partial(reply, record),
        brief=brief(record),
        files=report_files(record, handed),
        handoff=handed,
    )
