"""The doctor's check that a proof could run here. It runs none of the project's code."""

import shlex
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from autoresearch.cli.checkup import Checkup, ok, warning
from autoresearch.ecosystems.registry import TEST_MODULE, ecosystem_of
from autoresearch.ecosystems.scripts import ScriptCall, calls_in
from autoresearch.folders import scratch_folder
from autoresearch.repo.targets import symbol_index, tree_target
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.tripwires import LANGUAGES, can_be_judged
from autoresearch.sandbox.bubblewrap import CONNECT, Sandbox, SandboxUnavailableError
from autoresearch.sandbox.commands import Command, Limits
from autoresearch.sandbox.executors import Executors
from autoresearch.text.plaintext import clip, list_names
from autoresearch.workspace.file_runs import FileRunner
from autoresearch.workspace.plan import TestPlan
from autoresearch.workspace.workspace import Workspace

_FILES_TRIED = 50


def _test_files(tree: Tree) -> list[str]:
    """A few of each language's, since a proof is one more like them."""
    by_language: dict[str, list[str]] = {}
    for path in sorted(tree.blobs, key=lambda path: path.count("/")):
        language = ecosystem_of(path) if can_be_judged(path) else None
        if language and (TEST_MODULE.search(path) or language.inline_tests):
            by_language.setdefault(language.name, []).append(path)
    return [path for paths in by_language.values() for path in paths[:_FILES_TRIED]]


def _probes(plan: TestPlan, files: Iterable[str], env: Mapping[str, str]) -> list[str]:
    """Commands that start each language's toolchain, and find the other programs that are on PATH here."""
    languages = {language.name: language for language in filter(None, map(ecosystem_of, files))}
    script = "\n".join([plan.setup, *plan.tests])
    called = {call.words[0] for call in calls_in(script, ScriptCall((), ".", {}), lambda _: "") if call.words}
    found = (name for name in sorted(called) if "/" not in name and shutil.which(name, path=env.get("PATH")))
    return [
        *(each.probe for each in languages.values()),
        *(f"command -v {shlex.quote(name)}" for name in found),
    ]


def _check_machine(sandbox: Sandbox, plan: TestPlan, probes: Iterable[str]) -> Checkup | None:
    with scratch_folder() as folder:
        for probe in probes:
            room = Path(folder)
            if not (done := sandbox.run(Command(probe, room, room, Limits(seconds=30)))).ok:
                said = clip(done.last_words, 200)
                return warning(
                    f"Findings cannot be tested here (`prove`, `debug`): in the sandbox, `{probe}` "
                    f"{done.how}. {said}",
                    "Install it, or put the folder that holds the program itself on PATH.",
                )
    if plan.setup and sandbox.network_fault:
        return warning(
            "A proof could run only if `setup` needs no network, as the sandbox has none.", CONNECT
        )
    return None


def check_proofs(tree: Tree, env: Mapping[str, str], start_sandbox: Callable[[], Sandbox]) -> Checkup:
    """What the project itself lacks is a warning only if `prove` is on."""
    target = tree_target("", tree, symbol_index(None))
    workspace, is_on = Workspace(target, Executors(env)), target.settings.prove
    runner, plan, lacking = FileRunner(workspace), workspace.head_plan, warning if is_on else ok
    state = "`prove` is on." if is_on else "`prove` is off."
    if not plan.tests:
        return lacking(
            f"Findings cannot be tested here (`prove`, `debug`): no test command was found. {state}",
            "Set `regression.test`.",
        )
    if not any(map(can_be_judged, tree.blobs)):
        return lacking(
            f"Findings cannot be tested here (`prove`, `debug`): only code in {LANGUAGES} can be put to a "
            f"test. {state}"
        )
    files = [path for path in _test_files(tree) if runner.can_run(path, tree.text(path))]
    alone = [path for path in files if runner.can_run_alone(path, tree.text(path))]
    if not files:
        return lacking(
            "Findings cannot be tested here (`prove`, `debug`): the test command reaches no test file in "
            f"{LANGUAGES}. {state}"
        )
    try:
        fault = _check_machine(start_sandbox(), plan, _probes(plan, alone or files, env))
    except SandboxUnavailableError:
        return warning(
            "Findings cannot be tested here (`prove`, `debug`): it needs the sandbox, which cannot start "
            "here."
        )
    if fault:
        return fault
    if not alone:
        return lacking(
            f"A proof would be slow: the test command cannot be narrowed to one file. {state}",
            "Call the test runner itself in `regression.test`, and have it name each test.",
        )
    names = sorted({language.name for language in filter(None, map(ecosystem_of, alone))})
    return ok(
        f"A proof could run here, for {list_names(names, len(names))}, one test file at a time. {state}"
    )
