"""`autoresearch reason`."""

import sys
from collections.abc import Mapping, Sequence

import typer

from autoresearch.cli.errands import run_here
from autoresearch.cli.session import Session
from autoresearch.commands.reason.arguments import ReasonArguments

_QUESTIONS = {
    "task": "What should be reasoned about? (a question, proposal, design or claim)",
    "domain": "In which domain? (software, product, business, security, research, content, or your own)",
    "mode": "In which mode? (convergent, creative or debate; empty for your settings)",
    "judges": "How many judges? (3, 5 or 7; empty for your settings)",
}


def _ask_for_the_rest(arguments: ReasonArguments) -> ReasonArguments:
    answers = {
        key: typer.prompt(question, default=None if key == "task" else "", show_default=False, err=True)
        for key, question in _QUESTIONS.items()
        if not arguments.values.get(key, "").strip()
    }
    given = {key: answer.strip() for key, answer in answers.items() if answer.strip()}
    return ReasonArguments.parse({**arguments.values, **given})


def run_reason(
    session: Session, flags: Mapping[str, str | None], words: Sequence[str], *, fresh: bool
) -> int:
    arguments = ReasonArguments.parse(flags, words)
    if not arguments.task and sys.stdin.isatty() and sys.stderr.isatty():
        arguments = _ask_for_the_rest(arguments)
    return run_here(session, arguments, reuse=not fresh)
