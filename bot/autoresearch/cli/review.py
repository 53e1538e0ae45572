"""Runs the gates at a terminal: `review`, and each gate's own command."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autoresearch.cli.questions import ask, at_a_terminal
from autoresearch.cli.session import Session
from autoresearch.commands.arguments import Arguments
from autoresearch.commands.review.local import files_target, local_change, review_local
from autoresearch.commands.steps import Step
from autoresearch.domain.commands import GATES, MODEL_GATES
from autoresearch.errors import UsageError
from autoresearch.parallel import meanwhile
from autoresearch.repo.git import Git
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.user_repository import UserRepository
from autoresearch.reports import markdown
from autoresearch.review.options import ReviewOptions, chosen_gates


def review_options(
    command: str,
    gates: str | None,
    *,
    no_model: bool = False,
    full: bool = False,
    sandbox: bool = False,
    sarif: Sequence[Path] | None = None,
    staged: bool = False,
) -> ReviewOptions:
    return ReviewOptions(
        # Nobody waits for a test suite at every commit.
        gates=chosen_gates(gates, MODEL_GATES if staged else GATES),
        staged=staged,
        command=command,
        model_off="The model was turned off with --no-model." if no_model else "",
        incremental=not full,
        reuse_answers=not full,
        sandbox=sandbox,
        sarif=tuple(sarif or ()),
    )


def _ask_for_the_rest(git: Git, arguments: Arguments) -> Arguments:
    sources = filter(is_source, git.text("ls-files", "-z").split("\0"))
    folders = Counter(f"{path.partition('/')[0]}/" for path in sources if "/" in path)
    examples = "".join(f"{folder}, " for folder, _ in folders.most_common(3))
    questions = {
        "scope": f"Which files? ({examples}. for all; empty for your current change)",
        "goal": "Focus on what? (reliability, security, performance, architecture; empty for all)",
        "depth": "How deep? (shallow: 3 personas, standard: 5, deep: 8; empty for your settings)",
        "chain": "Then chain to what? (debug, security, fix, ship or scenario; empty for nothing)",
    }
    given = {**arguments.values, **({"chain": ",".join(arguments.chain)} if arguments.chain else {})}
    if questions.keys() - given.keys() == {"chain"}:
        return arguments
    answers = {key: ask(question).strip() or None for key, question in questions.items() if key not in given}
    return replace(arguments.parse({**given, **answers}), evals=arguments.evals)


def review_locally(
    session: Session, arguments: Arguments, base: str | None, head: str | None, options: ReviewOptions
) -> int:
    """Whole files if the arguments have a scope, else the change."""
    command = options.command
    with UserRepository.containing(Path.cwd()) as git:
        if command == "predict" and at_a_terminal() and not base:
            arguments = _ask_for_the_rest(git, arguments)
        if (scope := arguments.scope) and base:
            raise UsageError(
                "--scope reviews whole files, and --base reviews a change.", "Give one or the other."
            )
        if scope:
            # Only --full has an audit read everything again.
            options = replace(options, incremental=options.reuse_answers)
        cache = session.cache if options.incremental else None
        with session:
            if scope:
                target = files_target(git, scope, head, cache)
            else:
                target = local_change(git, base, head, options, cache)
            if command == "predict" and not (target.change.files or target.left_out or base):
                raise UsageError("There is no change to analyse.", "Name some files, as in --scope 'src/**'.")
            target = arguments.apply(target)
            with meanwhile(markdown.prepare):
                tools = session.models, session.executors, session.cache
                if scope:
                    from autoresearch.commands.audit.local import audit_local  # slow to import

                    run = audit_local(target, head, options, *tools)
                else:
                    run = review_local(target, base, head, options, *tools)
            if command in MODEL_GATES:
                topic = arguments.values.get(arguments.free_text) or " ".join(scope)
            else:
                topic = head or git.text("branch", "--show-current")
            step = Step.of_gate(command, topic, run, arguments.evals)
            # One folder serves them all, or a hook would leave one at every commit.
            home = session.fresh_folder(git.folder, "review-staged") if options.staged else None
            return session.finish(step, git.folder, arguments.chain, home=home, sandbox=options.sandbox)
