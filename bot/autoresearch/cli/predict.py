"""`autoresearch predict`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autoresearch.cli.questions import ask, at_a_terminal
from autoresearch.cli.session import Session
from autoresearch.commands.predict.arguments import PredictArguments
from autoresearch.core.errors import UsageError
from autoresearch.flows.local import review_local
from autoresearch.flows.runtime import Options
from autoresearch.flows.steps import Step
from autoresearch.repo.git import Git
from autoresearch.repo.symbols import is_source
from autoresearch.repo.user_repository import UserRepository


def _ask_for_the_rest(git: Git, arguments: PredictArguments) -> PredictArguments:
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
    return replace(PredictArguments.parse({**given, **answers}), evals=arguments.evals)


def run_predict(
    session: Session,
    flags: Mapping[str, str | None],
    words: Sequence[str],
    base: str | None,
    head: str | None,
    incremental: bool,
) -> int:
    arguments = PredictArguments.parse(flags, words)
    with UserRepository.containing(Path.cwd()) as git:
        if at_a_terminal() and not base:
            arguments = _ask_for_the_rest(git, arguments)
        scope = arguments.scope
        options = Options(
            gates=("predict",), command="predict", incremental=incremental, adjust=arguments.applied_to
        )
        with session:
            outcome = review_local(git, scope, base, head, session.runtime, options)
            if not (outcome.review.files or base):
                raise UsageError("There is no change to analyse.", "Name some files, as in --scope 'src/**'.")
            topic = arguments.values.get("goal") or " ".join(scope)
            return session.finish(
                Step.of_gate("predict", topic, outcome, arguments.evals), git.folder, arguments.chain
            )
