"""Inferring how to run the tests of a package.json."""

import re
from collections.abc import Callable

from pydantic import Field, ValidationError

from autoresearch.ecosystems.conventions import Detected, is_test_file
from autoresearch.ecosystems.results import REPORT
from autoresearch.ecosystems.shell import ASSIGNMENT, RunnerCommand, invocation, without
from autoresearch.values import Value

REPORTING = {
    "jest": f"--ci --json --outputFile={REPORT}",
    "vitest": f"--run --reporter=json --outputFile={REPORT}",
}
REDIRECTING = ("--reporter", "--outputFile", "--test-reporter", "--test-reporter-destination")
# These would wait for ever, be given twice, or rewrite the snapshots that they should check.
UNWANTED = re.compile(r"--(?:watch|watchAll|ui|run|ci|json|update|updateSnapshot)(?:=.*)?|-u|watch|run")
SOURCE = re.compile(r"\.[cm]?[jt]sx?$")


class _Manifest(Value):
    scripts: dict[str, object] = Field({})
    dependencies: dict[str, object] = Field({})
    development: dict[str, object] = Field({}, alias="devDependencies")
    optional: dict[str, object] = Field({}, alias="optionalDependencies")
    workspaces: object = None


def detect_javascript(paths: set[str], read: Callable[[str], str]) -> Detected | None:
    tests = sorted(path for path in paths if SOURCE.search(path) and is_test_file(path))
    try:
        manifest = _Manifest.model_validate_json(read("package.json") if "package.json" in paths else "{}")
    except ValidationError:
        return None
    script = str(manifest.scripts.get("test", ""))
    if not script or "no test specified" in script:
        script = _implied_script(manifest, tests, read)
    if not script or not tests:
        return None
    manager, setup = _installer(paths)
    if not (manifest.dependencies or manifest.development or manifest.optional or manifest.workspaces):
        setup = ""
    call = invocation(script)
    if call and "pretest" not in manifest.scripts and (test := _direct(call, ".yarnrc.yml" in paths)):
        return Detected(call.runner, setup, test)
    # The script's other steps may build what the tests need, so it has to run whole.
    last = invocation(script.rpartition("&&")[2])
    if last and last.runner in REPORTING:
        separator = " --" if manager == "npm" else ""
        return Detected(last.runner, setup, f"{manager} test{separator} {REPORTING[last.runner]}")
    return Detected(manager, setup, f"{manager} test")


def _implied_script(manifest: _Manifest, tests: list[str], read: Callable[[str], str]) -> str:
    for runner in ("vitest", "jest"):
        if runner in manifest.development or runner in manifest.dependencies:
            return runner
    return "node --test" if any("node:test" in read(path) for path in tests) else ""


def _installer(paths: set[str]) -> tuple[str, str]:
    if "pnpm-lock.yaml" in paths:
        return "pnpm", "pnpm install --frozen-lockfile"
    if "yarn.lock" in paths:
        return "yarn", f"yarn install {'--immutable' if '.yarnrc.yml' in paths else '--frozen-lockfile'}"
    if paths & {"package-lock.json", "npm-shrinkwrap.json"}:
        return "npm", "npm ci --no-audit --no-fund"
    return "npm", "npm install --no-package-lock --no-audit --no-fund"


def _direct(call: RunnerCommand, plug_and_play: bool) -> str:
    """The script as a command of its own, which can later be narrowed to some tests."""
    environment = [word for word in call.head if ASSIGNMENT.match(word)]
    words = [word for word in without(call.arguments, REDIRECTING) if not UNWANTED.fullmatch(word)]
    program = [word for word in call.head if word not in (*environment, "cross-env", "npx")]
    if program == ["node"]:
        return " ".join([*environment, "node", "--test-reporter=tap", *words])
    if call.runner not in REPORTING or (len(program) > 1 and program[0] != "node"):
        return ""
    if program == [call.runner]:
        program = [f"yarn {call.runner}" if plug_and_play else f"node_modules/.bin/{call.runner}"]
    return " ".join([*environment, *program, *words, REPORTING[call.runner]])
