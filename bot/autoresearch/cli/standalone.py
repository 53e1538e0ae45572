"""Runs a command that is not a gate, at a terminal."""

from pathlib import Path

from autoresearch.cli.questions import ask, at_a_terminal, with_answers
from autoresearch.cli.session import Session
from autoresearch.commands.arguments import Arguments
from autoresearch.commands.catalogue import CATALOGUE
from autoresearch.commands.journal import Journal
from autoresearch.commands.review.local import change_target, work_tree_target
from autoresearch.repo.user_repository import NoRepositoryError, UserRepository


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
        except NoRepositoryError as error:
            if base:
                raise
            session.say(f"{error.problem} Continuing with the default settings, and no files to read.")
            step = session.chain().step(arguments, None, reuse=reuse)
            return session.finish(step, Path.cwd(), arguments.chain)
        with git:
            cache = session.cache
            target = change_target(git, base, None, cache) if base else work_tree_target(git, cache)
            journal = Journal(session.parent(git.folder))
            step = session.chain(journal=journal).step(arguments, target, reuse=reuse)
            return session.finish(step, git.folder, arguments.chain, journal=journal)
