"""`autoresearch security`."""

from collections.abc import Sequence
from pathlib import Path

from autoresearch.cli.review import NO_MODEL
from autoresearch.cli.session import Session
from autoresearch.commands.security.arguments import SecurityArguments
from autoresearch.flows.local import review_local
from autoresearch.flows.runtime import Options
from autoresearch.flows.steps import Step
from autoresearch.repo.user_repository import UserRepository


def run_security(
    session: Session,
    arguments: SecurityArguments,
    base: str | None,
    head: str | None,
    *,
    no_model: bool,
    full: bool,
    sarif: Sequence[Path],
) -> int:
    options = Options(
        gates=("security",),
        command="security",
        model_off=NO_MODEL if no_model else "",
        incremental=not full,
        reuse_answers=not full,
        sarif=tuple(sarif),
        adjust=arguments.applied_to,
    )
    with UserRepository.containing(Path.cwd()) as git, session:
        outcome = review_local(git, arguments.scope, base, head, session.runtime, options)
        topic = arguments.values.get("focus") or " ".join(arguments.scope)
        return session.finish(
            Step.of_gate("security", topic, outcome, arguments.evals), git.folder, arguments.chain
        )
