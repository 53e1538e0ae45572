"""Runs a command that is not a gate, at a terminal."""

from pathlib import Path

from autoresearch.cli.catalogue import CATALOGUE
from autoresearch.cli.questions import ask, at_a_terminal, with_answers
from autoresearch.cli.session import Session
from autoresearch.core.arguments import Arguments
from autoresearch.core.errors import UsageError
from autoresearch.flows.errands import run_errand, work_tree_subject
from autoresearch.flows.local import change_subject
from autoresearch.flows.runtime import Options
from autoresearch.flows.steps import Step
from autoresearch.repo.user_repository import UserRepository


def ask_for_the_rest(arguments: Arguments) -> Arguments:
    entry = CATALOGUE[arguments.command]
    missing = [key for key in entry.questions if not arguments.text(key)]
    if not (missing and missing[0] == entry.questions[0] and at_a_terminal()):
        return arguments
    questions = {key: f"{key.capitalize()} ({entry.flags[key].help.rstrip('.')})" for key in missing}
    answers = {key: ask(question, required=key == missing[0]).strip() for key, question in questions.items()}
    return with_answers(arguments, answers)


def run_here(session: Session, arguments: Arguments, base: str | None, *, reuse: bool) -> int:
    """In the repository that holds the current folder, or without one."""
    arguments = arguments if base else ask_for_the_rest(arguments)
    with session:
        try:
            git = UserRepository.containing(Path.cwd())
        except UsageError as error:
            if base:
                raise
            session.say(f"{error.problem} Going on with no files to read, and the default settings.")
            errand = run_errand(arguments, None, session.runtime, reuse=reuse)
            return session.finish(Step.of(errand), Path.cwd(), arguments.chain)
        with git:
            runtime = session.runtime
            subject = (
                change_subject(git, base, None, runtime, Options())
                if base
                else work_tree_subject(git, runtime)
            )
            errand = run_errand(arguments, subject, runtime, reuse=reuse)
            return session.finish(Step.of(errand), git.folder, arguments.chain)
