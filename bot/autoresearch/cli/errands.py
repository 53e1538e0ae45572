"""What the commands that are not gates have in common at a terminal."""

from pathlib import Path

from autoresearch.cli.session import Session
from autoresearch.core.arguments import Arguments
from autoresearch.core.errors import UsageError
from autoresearch.flows.errands import run_errand, work_tree_subject
from autoresearch.repo.git import Git


def run_here(session: Session, arguments: Arguments, *, reuse: bool) -> int:
    """In the repository that holds the current folder, or without one."""
    with session:
        try:
            git = Git.containing(Path.cwd())
        except UsageError as error:
            session.say(f"{error.problem} Going on with no files to read, and the default settings.")
            return session.finish_errand(
                run_errand(arguments, None, session.runtime, reuse=reuse), Path.cwd()
            )
        with git:
            subject = work_tree_subject(git, session.runtime)
            return session.finish_errand(
                run_errand(arguments, subject, session.runtime, reuse=reuse), git.folder
            )
