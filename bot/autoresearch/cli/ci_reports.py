"""`autoresearch regression` on two folders of reports."""

from pathlib import Path

from autoresearch.cli.session import Session
from autoresearch.commands.arguments import Arguments
from autoresearch.commands.review.local import change_target
from autoresearch.commands.steps import Step
from autoresearch.errors import UsageError
from autoresearch.regression.reports.folders import read_folder
from autoresearch.regression.reports.run import RerunCommand, compare_reports
from autoresearch.repo.user_repository import NoRepositoryError, UserRepository
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.state.review import ReviewState


def _repository() -> UserRepository:
    try:
        return UserRepository.containing(Path.cwd())
    except NoRepositoryError as error:
        raise UsageError(
            f"{error.problem} Only the diff can tell a deleted test from a lost one.",
            "Run this in a clone that has both commits, and name them with --base and --head.",
        ) from error


def compare_folders(
    session: Session,
    arguments: Arguments,
    commits: tuple[str | None, str | None],
    folders: tuple[Path | None, Path | None],
    rerun: str | None,
    options: ReviewOptions,
) -> int:
    """Each pair is the base's and the change's."""
    before, after = folders
    if not (before and after):
        raise UsageError(
            "Only one side's reports were given.",
            "Give both --base-reports and --head-reports.",
        )
    if before.resolve().is_relative_to(after.resolve()) or after.resolve().is_relative_to(before.resolve()):
        raise UsageError(
            "One folder of reports is, or is inside, the other.", "Give each side its own folder."
        )
    if "test" in arguments.values:
        raise UsageError("With reports, the suite is not run.", "Use --rerun in place of --test.")
    with _repository() as git, session:
        command = RerunCommand(rerun, session.executors, options.sandbox) if rerun else None
        target = arguments.apply(change_target(git, *commits, session.cache))
        tests = compare_reports(target, read_folder(before), read_folder(after), command)
        run = run_gates(target, ReviewState(), options, session.models, session.executors, tests=tests)
        step = Step.of_gate("regression", commits[1] or git.text("branch", "--show-current"), run, None)
        return session.finish(step, git.folder, arguments.chain, sandbox=options.sandbox)
