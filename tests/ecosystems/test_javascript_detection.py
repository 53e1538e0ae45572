import json
import os
import subprocess

import pytest

from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import install_programs
from autoresearch.sandbox.screen import screen

JEST = "--ci --coverage=false --json --outputFile={report}"
VITEST = "--run --coverage.enabled=false --reporter=json --outputFile={report}"
MOCHA = '--reporter "$AUTORESEARCH_REPORTERS/mocha.cjs" -O output={report}'
NPX = "npx --no-install"
QUIET = "--no-audit --no-fund"
BERRY_LOCK = "__metadata:\n  version: 8\n"


def package(scripts=None, **more):
    return json.dumps({"scripts": scripts or {}, "devDependencies": {"jest": "*"}, **more})


def workflow(*steps):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    return {".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": {"a": {"steps": steps}}})}


def detected(files):
    return detect(Project.root(files, files.__getitem__))


@pytest.mark.parametrize(
    ("scripts", "tests"),
    [
        ({}, [f"{NPX} jest {JEST}"]),
        ("cross-env TZ=UTC jest --watch -c j.js -u --bail 1", [f"TZ=UTC {NPX} jest -c j.js {JEST}"]),
        ("vitest run --reporter dot src", [f"{NPX} vitest src {VITEST}"]),
        ("eslint . && tsc --noEmit && vitest run --coverage", [f"{NPX} vitest {VITEST}"]),
        ("node --import tsx --test t/*.ts", ["node --test-reporter=tap --import tsx --test t/*.ts"]),
        ("tsc && jest; rm -rf tmp", [f"npx -c tsc && {NPX} jest {JEST}"]),
        ("export A='b && c' && dotenv -- jest", [f"A='b && c' {NPX} dotenv -- jest {JEST}"]),
        ("node --experimental-vm-modules x/jest.js", [f"node --experimental-vm-modules x/jest.js {JEST}"]),
        ("react-scripts test --env=jsdom", [f"{NPX} react-scripts test --env=jsdom --watchAll=false {JEST}"]),
        ("c8 -r lcov --100 mocha -R dot -b -r a test/", [f"{NPX} mocha -r a test/ {MOCHA}"]),
        ("nyc --require a mocha", [f"{NPX} nyc --require a --check-coverage=false mocha {MOCHA}"]),
        ("tape test/*.js | tap-spec", [f"{NPX} tape test/*.js"]),
        ("xo && ava && node smoke.js", [f"{NPX} ava --tap", "node smoke.js"]),
        ("jest && karma start", [f"{NPX} jest {JEST}"]),
        ("echo a > b && jest", [f"npx -c 'echo a > b' && {NPX} jest {JEST}"]),
        ("jest && npm ci --prefix a && node a", [f"{NPX} jest {JEST}", "npm ci --prefix a && node a"]),
        ("jest && playwright test", [f"{NPX} jest {JEST}"]),
        ("cypress run", [f"{NPX} jest {JEST}"]),
        ("node run.js", ["npm test"]),
        ("cd src && jest", [f"npm test -- {JEST}"]),
        ("npm test", ["npm test"]),
        ({"test": "eslint .", "test:unit": "mocha"}, [f"{NPX} mocha {MOCHA}"]),
        (
            {"pretest": "npm run build && npm run lint", "build": "tsc", "lint": "./check", "posttest": "a"}
            | {"test": "nyc npm run unit -- --exit", "unit": "mocha"},
            [f"npm run build && {NPX} mocha --exit {MOCHA}"],
        ),
        (
            {"test": "run-s test:*", "test:a": "jest a", "test:lint": "xo", "test:b": "mocha b"},
            [f"{NPX} jest a {JEST}", f"{NPX} mocha b {MOCHA}"],
        ),
    ],
)
def test_package_scripts(scripts, tests):
    scripts = {"test": scripts} if isinstance(scripts, str) else scripts
    assert [found.test for found in detected({"package.json": package(scripts), "a.test.js": ""})] == tests


@pytest.mark.parametrize(
    ("files", "setup", "launcher", "provided"),
    [
        ({}, f"npm install --no-package-lock {QUIET}", NPX, ""),
        (
            {"package-lock.json": '"node_modules/cypress": {}'},
            f"CYPRESS_INSTALL_BINARY=0 npm ci {QUIET}",
            NPX,
            "",
        ),
        (
            {"package-lock.json": "", "yarn.lock": ""} | workflow("npm i -g a", "npm i --legacy-peer-deps"),
            f"npm install {QUIET} --legacy-peer-deps",
            NPX,
            "",
        ),
        (
            {"pnpm-lock.yaml": "lockfileVersion: '6.0'"},
            "pnpm install --frozen-lockfile",
            "pnpm exec",
            "pnpm@8",
        ),
        (
            {"package.json": package(packageManager="pnpm@9.1.0+sha512.ab"), "package-lock.json": ""},
            "pnpm install --no-frozen-lockfile",
            "pnpm exec",
            "pnpm@9.1.0",
        ),
        ({"yarn.lock": ""}, "yarn install --frozen-lockfile --ignore-engines", NPX, "yarn@1"),
        ({"yarn.lock": BERRY_LOCK}, "yarn install --immutable", "yarn exec", "@yarnpkg/cli-dist@4"),
        (
            {"yarn.lock": BERRY_LOCK, ".yarnrc.yml": "yarnPath: a.cjs"},
            "yarn install --immutable",
            "yarn exec",
            "yarn@1",
        ),
        (
            {"bun.lock": ""}
            | workflow({"uses": "oven-sh/setup-bun@v2", "with": {"bun-version": "1.3"}}, "bun ci"),
            "bun install --frozen-lockfile",
            "bunx --no-install",
            "bun@1.3",
        ),
    ],
)
def test_package_managers(files, setup, launcher, provided):
    files = {"package.json": package(), "a.test.js": ""} | files
    [found] = detected(files)
    assert (found.setup, found.test, screen(found.setup)) == (setup, f"{launcher} jest {JEST}", None)
    steps = install_programs(found.setup, Project.root(files, files.__getitem__))
    assert [step.split("\n")[0].split()[-1] for step in steps] == ([provided] if provided else [])


@pytest.mark.parametrize(("present", "installs"), [("9.1.0", False), ("9.1.01", True), ("10.0.0", True)])
def test_a_manager_is_installed_only_if_the_machine_lacks_that_version(tmp_path, present, installs):
    for name, script in {"pnpm": f"echo {present}", "npm": 'echo "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    files = {"package.json": package(packageManager="pnpm@9.1.0")}
    [step] = install_programs("pnpm install", Project.root(files, files.__getitem__))
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "AUTORESEARCH_TOOLS": "room"}
    said = subprocess.check_output(["bash", "-ec", step], env=env, text=True)
    assert said.startswith("install --global --prefix room") == installs


MEMBERS = {
    "packages/a/package.json": package({"test": "jest", "build": "tsc"}, name="a", main="dist/a.js"),
    "packages/a/a.test.js": "",
    "packages/b/package.json": package({"test": "mocha"}, name="b", dependencies={"a": "workspace:*"}),
    "packages/b/test/b.js": "",
}


@pytest.mark.parametrize(
    "script",
    [
        "pnpm -r test",
        "npm test --workspaces",
        "turbo run test",
        "eslint . && pnpm --filter './packages/*' run test",
        "yarn workspaces foreach -A run test",
        "cd packages/a && npm test",
        "",
    ],
)
def test_members_are_suites_where_the_root_only_fans_out(script):
    root = {"package.json": package(script and {"test": script}), "pnpm-lock.yaml": ""}
    found = detected(MEMBERS | root | {"pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"})
    assert [(each.folder, each.runner) for each in found] == [("packages/a", "jest"), ("packages/b", "mocha")]
    setup = "pnpm install --frozen-lockfile\n(cd packages/a && pnpm run build)"
    assert {(each.setup_folder, each.setup) for each in found} == {(".", setup)}


def test_the_root_prepares_for_its_members():
    scripts = {"test": "node generate.js && npm test -ws", "build": "tsc -b"}
    files = MEMBERS | {"package.json": package(scripts, workspaces=["packages/*"]), "package-lock.json": ""}
    files["packages/a/package.json"] = package(name="a", main="dist/a.js")
    assert {each.setup for each in detected(files)} == {f"npm ci {QUIET}\nnode generate.js\nnpm run build"}


def test_a_package_that_the_workspace_does_not_list_is_installed_by_itself():
    found = detected(MEMBERS | {"package.json": package(workspaces=["packages/**", "!packages/b"])})
    assert [each.setup_folder for each in found] == [".", "packages/b"]


@pytest.mark.parametrize(
    ("source", "files", "builds"),
    [
        ("require('../src/a')", workflow("npm run build", "npm test"), False),
        ("require('../dist/a')", workflow("npm run build", "npm test") | {"dist/a.js": ""}, True),
        ("require('..')", {}, True),
        ("import a from 'own'", {}, True),
        ("import a from 'own'", {"jest.config.js": "moduleNameMapper: {own: 'src'}"}, False),
        ("import a from 'own'", workflow("npm ci", "npm test"), False),
    ],
)
def test_a_build_runs_only_if_the_tests_use_it(source, files, builds):
    manifest = package({"test": "jest", "build": "tsc"}, name="own", main="./dist/a.js")
    [found] = detected({"package.json": manifest, "test/a.js": source} | files)
    assert found.test == "npm run build && " * builds + f"{NPX} jest {JEST}"


def test_the_workflow_gives_the_command_and_its_variables():
    step = {"run": "npx mocha spec", "env": {"TZ": "UTC", "DATABASE_URL": "a", "NODE_VERSION": "20"}}
    [found] = detected({"package.json": package(), "spec/a.js": ""} | workflow(step))
    assert (found.test, found.job.job.path) == (
        f"TZ=UTC {NPX} mocha spec {MOCHA}",
        ".github/workflows/ci.yml",
    )


def test_yarn_run_may_name_a_program():
    [suite] = detected(MEMBERS | {"package.json": package({"test": "yarn run jest"}), "a.test.js": ""})[:1]
    assert suite.test.startswith(f"{NPX} jest ")
