"""Turns a script's step into a command that runs every test once, and names each."""

import re

from autoresearch.ecosystems.command_line import RunnerCommand, invocation, without
from autoresearch.ecosystems.javascript.managers import MANAGERS, PackageManager
from autoresearch.ecosystems.javascript.packages import settings_of
from autoresearch.ecosystems.javascript.selection import (
    BUN_REPORTER,
    MOCHA_REPORTER,
    MOCHA_REPORTING,
    RUNNERS,
)
from autoresearch.ecosystems.javascript.steps import ScriptStep
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import REPORT

# A threshold of coverage would fail a run in which every test passes.
REPORTING = {
    "jest": f"--ci --coverage=false --json --outputFile={REPORT}",
    "vitest": f"--run --coverage.enabled=false --reporter=json --outputFile={REPORT}",
    "mocha": MOCHA_REPORTER,
    "bun": BUN_REPORTER,
}
_WITH_A_VALUE = (
    *("--reporter", "--outputFile", "--reporter-outfile", "--test-reporter", "--test-reporter-destination"),
    *("--shard", "--test-shard", "--changedSince"),
)
# These would wait for ever, be given twice, leave tests out, or rewrite the snapshots that they should check.
_UNWANTED = re.compile(
    r"--(?:watch|watchAll|run|ci|json|bail|onlyChanged|changed|(?:no-)?coverage|collectCoverage"
    r"|coverage\.enabled|outputFile\.\w++|(?:experimental-)?test-coverage[\w-]*+)(?:=.*)?"
)
_ALSO_UNWANTED = {
    "jest": r"-[ubo]|--updateSnapshot",
    "vitest": r"-[uw]|--ui|--update|watch|run|dev",
    "mocha": r"-[bwp]|--parallel",
    "node": r"--test-update-snapshots",
    "bun": r"-u|--update-snapshots",
}
_TAP_FLAGS = {"ava": "--tap", "tap": "--reporter=tap"}
# The package that a step names may be missing from the registry, or another's. These are never packages.
_ON_THE_MACHINE = (*MANAGERS, "node", "deno", "bash", "sh", "make", "rm", "mkdir", "cp", "mv")


def _against_settings(call: RunnerCommand, project: Project) -> list[str]:
    """Flags that undo what the runner's own settings ask for."""
    name = call.runner.name
    settings = settings_of(project, "vitest|vite" if name == "vitest" else name)
    if name == "mocha":
        return ["--no-parallel"] * ("parallel" in settings)
    # These wrappers watch unless they are told not to.
    watching = ["--watchAll=false"] * (name == "jest" and bool(call.runner.subcommand))
    return watching + ["--bail=0"] * (name in ("jest", "vitest") and "bail" in settings)


def _arguments(call: RunnerCommand, project: Project) -> list[str]:
    name = call.runner.name
    words = without(call.arguments, MOCHA_REPORTING if name == "mocha" else _WITH_A_VALUE)
    kept = [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if not (_UNWANTED.fullmatch(word) or re.fullmatch(_ALSO_UNWANTED[name], word))
        if not (_UNWANTED.fullmatch(previous) and re.fullmatch(r"\d+|true|false", word))
    ]
    if name == "node":
        return ["--test-reporter=tap", *kept]
    return [*kept, *_against_settings(call, project), REPORTING[name]]


def plain_command(step: ScriptStep, manager: PackageManager) -> str:
    """The step as it is, outside its script."""
    program, text = step.words[0], " ".join(step.words)
    # Under Plug'n'Play, node finds packages only if Yarn starts it.
    is_direct = program in _ON_THE_MACHINE and not (program == "node" and manager.is_berry)
    return " ".join([*step.env, text if is_direct else manager.in_shell(text)])


def reporting_command(step: ScriptStep, project: Project, manager: PackageManager) -> tuple[str, str]:
    """The runner's name, and the command, for a step that runs tests."""
    words = list(step.words)
    if call := invocation(" ".join(words), RUNNERS):
        name, words = call.runner.name, [*call.head, *_arguments(call, project)]
    else:
        name = words[0].rpartition("/")[2]
        words += [_TAP_FLAGS[name]] if name in _TAP_FLAGS and _TAP_FLAGS[name] not in words else []
    is_direct = words[0] in _ON_THE_MACHINE or "/" in words[0]
    is_direct = is_direct and not (words[0] == "node" and manager.is_berry)
    return name, " ".join([*step.env, *([] if is_direct else [manager.launcher]), *words])
