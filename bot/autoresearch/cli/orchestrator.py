"""Bare `autoresearch`: the classic loop, the orchestrator, or a wizard that chooses between them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from autoresearch.cli.questions import ask, at_a_terminal, with_answers
from autoresearch.cli.session import Session
from autoresearch.cli.standalone import run_here
from autoresearch.commands.arguments import grammar
from autoresearch.commands.chains.goals import first_state
from autoresearch.commands.chains.orchestration import Orchestration
from autoresearch.commands.journal import Journal, RunBranch
from autoresearch.commands.orchestrator.arguments import OrchestratorArguments, RunMode
from autoresearch.commands.orchestrator.derivation import derive_archetype
from autoresearch.commands.orchestrator.report import build_result, terms
from autoresearch.commands.result import Proposal
from autoresearch.commands.review.local import work_tree_target
from autoresearch.commands.run_folder import open_folder, write_report
from autoresearch.commands.runner import CommandRun
from autoresearch.commands.steps import Step
from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_PASS
from autoresearch.domain.usage import Usage
from autoresearch.errors import UsageError
from autoresearch.model.errors import Cause, ModelError
from autoresearch.repo.commits import recall_credentials
from autoresearch.repo.git import Git
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import symbol_index, tree_target
from autoresearch.repo.user_repository import NoRepositoryError, UserRepository
from autoresearch.reports.wording import spending
from autoresearch.review.work_tree import read_work_tree
from autoresearch.settings.schema import Settings
from autoresearch.state.goal import STATE_FILE, GoalState, read_state
from autoresearch.workspace.workspace import Workspace


def _wizard(arguments: OrchestratorArguments) -> OrchestratorArguments:
    if not at_a_terminal():
        raise UsageError(
            "There is no goal.",
            'Give one, as in `autoresearch "fix the failing tests"`, or see `autoresearch --help`.',
        )
    questions = {
        "goal": "What do you want to achieve?",
        "scope": "Which files may change? (empty for any)",
        "verify": "A command that prints a number to improve (empty to have the goal worked out)",
    }
    answers = {key: ask(question, required=key == "goal") for key, question in questions.items()}
    if answers["verify"].strip():
        answers["direction"] = ask("Is higher or lower better?", required=True)
    return with_answers(arguments, answers)


def _settings_here(session: Session) -> Settings:
    """A question needs no repository."""
    try:
        with UserRepository.containing(Path.cwd()) as git:
            return work_tree_target(git, session.cache).settings
    except NoRepositoryError:
        return Settings()


def _classify(session: Session, arguments: OrchestratorArguments) -> tuple[OrchestratorArguments, Usage]:
    with session:
        settings = _settings_here(session)
        model = session.models.client(settings)
        try:
            found = derive_archetype(arguments.text("goal"), model)
        except ModelError as error:
            if error.cause is not Cause.NO_KEY:
                raise
            session.say(f"{error.problem} The archetype is a guess from keywords; `--archetype` sets it.")
            return arguments, model.usage
        session.say(f"The model took the goal for {found} ({spending(model.usage, settings.model.name)})")
    session.models = replace(session.models, spent=model.usage.cost_usd)
    return replace(arguments, classified=found), model.usage


def _confirm(
    session: Session, arguments: OrchestratorArguments, lines: Sequence[str], *, ship: bool = False
) -> str:
    """y to go on, v to go on but stop short of the ship gate, n to stop."""
    for line in lines:
        session.say(line)
    if arguments.on("yes") or arguments.on("dry-run") or not at_a_terminal():
        return "y"
    choices = "yes, no, or verify to stop before ship" if ship else "yes, no"
    with session.paused():
        answer: str = typer.prompt(f"Go on? ({choices})", default="yes", err=True)
    return next((letter for letter in "yv" if answer.strip().lower().startswith(letter)), "n")


def _load_run(name: str, git: Git) -> tuple[GoalState, Path]:
    file = Path(name) / STATE_FILE if Path(name).is_dir() else Path(name)
    if not file.is_file():
        raise UsageError(f"There is no {file}.", "Give the folder of an earlier run.")
    state = read_state(file.read_bytes())
    if not (git.commit(state.base) and git.commit(state.incumbent)):
        raise UsageError(
            "That run's commits are not in this repository.", "Resume it in the clone where it started."
        )
    return state, file.parent


def _target_to_resume(state: GoalState, git: Git, cache: Path) -> ReviewTarget:
    """The commits lack what may not leave the work tree, and the tests may need it."""
    work_tree = read_work_tree(git)
    recall_credentials(work_tree, {state.base, state.incumbent})
    return tree_target(state.base, work_tree.at(state.base), symbol_index(cache), f"at {state.base[:7]}")


def _orchestrate(session: Session, arguments: OrchestratorArguments, git: Git, earlier: Usage) -> int:
    state, folder = _load_run(arguments.text("resume"), git) if arguments.text("resume") else (None, None)
    origin = _target_to_resume(state, git, session.cache) if state else work_tree_target(git, session.cache)
    model = session.models.client(origin.settings)
    chain = session.chain(origin=origin, evals=arguments.evals)
    with Workspace(origin, session.executors) as workspace:
        if state is None:
            state = first_state(arguments, chain, workspace, model)
        elif arguments.text("max-cycles"):
            state = state.but(max_cycles=arguments.max_cycles)
        answer = _confirm(session, arguments, terms(state), ship=state.ship)
        if answer == "n":
            session.say("Nothing was changed. `--archetype` and `--predicate` set what was shown.")
            return EXIT_INCOMPLETE
        state = state.but(ship=state.ship and answer == "y")
        chain.models = replace(session.models, spent=(earlier + model.usage).cost_usd)
        chain.earlier = Proposal(state.base, state.incumbent) if state.base != state.incumbent else None
        # `--resume` starts from it.
        git.keep(state.base)
        home = folder or open_folder(session.parent(git.folder), "orchestrator", state.goal)
        chain.journal = journal = Journal(home, RunBranch(("orchestrator", state.goal)))
        run = Orchestration(chain, workspace, lambda state: write_report(home / STATE_FILE, state.text))
        state = state if state.hops else state.but(start_units=run.units(state))
        run.save(state)
        state, ending = (state, None) if arguments.on("dry-run") else run.pursue(state)
    result = build_result(state, ending)
    for index, step in enumerate(chain.steps):
        journal.write(index, step)
    usage = sum((step.usage for step in chain.steps), earlier + model.usage + run.usage)
    whole = Step.of(CommandRun(result, usage, origin.settings.model.name, tuple(model.notes), origin))
    later = ["ship"] if state.ship else []
    later += [target for target in arguments.chain if target != "ship"]
    later = later if ending and ending.is_success else []
    return session.finish(
        whole, git.folder, later, home=home, journal=Journal(session.parent(git.folder), journal.branch)
    )


def run_bare(session: Session, flags: Mapping[str, str], words: Sequence[str], *, reuse: bool) -> int:
    arguments = OrchestratorArguments.parse(flags, words)
    session.announce(f"[autoresearch] mode: {arguments.mode}")
    arguments = _wizard(arguments) if arguments.mode is RunMode.WIZARD else arguments
    if arguments.mode is RunMode.CLASSIC:
        return run_here(session, arguments.for_command("loop"), None, reuse=reuse)
    if not (arguments.text("goal") or arguments.text("resume")):
        raise UsageError(
            "There is no goal.", 'Give one, as in `autoresearch --auto "fix the failing tests"`.'
        )
    arguments, usage = _classify(session, arguments) if arguments.needs_classifying else (arguments, Usage())
    if arguments.archetype.single_pass and not arguments.text("resume"):
        (command,) = arguments.archetype.pipeline
        answer = _confirm(session, arguments, [f"Archetype: {arguments.archetype}, as one pass of {command}"])
        if answer == "n" or arguments.on("dry-run"):
            return EXIT_INCOMPLETE if answer == "n" else EXIT_PASS
        goal = {grammar(command).free_text: arguments.text("goal")}
        return run_here(session, arguments.for_command(command, **goal), None, reuse=reuse)
    with UserRepository.containing(Path.cwd()) as git, session:
        return _orchestrate(session, arguments, git, usage)
