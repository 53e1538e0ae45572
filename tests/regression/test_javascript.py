"""The whole gate on JavaScript projects that have no settings."""

import json
import os

import pytest

from tests.support.calculator import CALCULATOR, SOURCE, STABLE, gate, outcome
from tests.support.runners import MODULES, needs, needs_modules

IS_ONE = "require('node:test')('is one', () => require('assert').equal(require('%s'), 1));"


@needs_modules
def test_a_member_is_tested_on_its_own_sides_build_of_another(cli, bare, broken, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{MODULES}/.bin")
    monkeypatch.setenv("npm_config_offline", "true")
    built = {"name": "maths", "main": "dist/a.js", "scripts": {"build": "mkdir dist && cp src/a.js dist"}}
    user = {"name": "shop", "dependencies": {"maths": "workspace:*"}, "scripts": {"test": "node --test"}}
    repo = bare(
        {
            "package.json": '{"scripts": {"test": "pnpm -r test"}}',
            "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
            "packages/maths/package.json": json.dumps(built),
            "packages/maths/src/a.js": "module.exports = 1",
            "packages/shop/package.json": json.dumps(user),
            "packages/shop/a.test.js": IS_ONE % "maths",
            "packages/other/package.json": '{"scripts": {"test": "exit 1"}}',
            "packages/other/index.js": "module.exports = 3",
            "packages/other/a.test.js": "it('fails', () => {})",
        }
    )
    repo.commit({"packages/maths/src/a.js": f"module.exports = {1 + broken};"})
    assert outcome(cli("regression")) == ((1, "UNSTABLE", {"regression": ["is one"]}) if broken else STABLE)


@needs("node")
def test_a_linter_or_an_old_failure_does_not_hide_later_tests(cli, bare, broken):
    scripts = {"test": "npm run lint && node --test a.test.js && node --test b.test.js", "lint": "exit 1"}
    old = "const test = require('node:test'); test('old', () => { throw Error() }); test('fine', () => {})"
    repo = bare(
        {"package.json": json.dumps({"scripts": scripts}), "m.js": "module.exports = 1"}
        | {"a.test.js": old, "b.test.js": IS_ONE % "./m"}
    )
    scripts["test"] = scripts["test"].replace("b.test.js", "--no-warnings b.test.js")
    repo.commit({"m.js": f"module.exports = {1 + broken};", "package.json": json.dumps({"scripts": scripts})})
    expected = {"pre-existing": ["old"]} | ({"regression": ["is one"]} if broken else {})
    assert outcome(cli("regression"))[::2] == (broken, expected)


@pytest.mark.parametrize(("path", "status"), [(SOURCE, 0), ("web/app.js", 3)])
def test_browser_tests_are_missed_only_by_a_change_to_their_own_project(cli, bare, path, status):
    files = CALCULATOR | {
        "web/package.json": '{"scripts": {"test": "playwright test"}}',
        "web/app.js": "",
        "web/tests/a.spec.ts": "import {test} from '@playwright/test'; test('logs in', () => {})",
    }
    bare(files).commit({path: files[path] + "\n"})
    run = cli("regression")
    assert (run.status, "`regression.e2e`" in gate(run)["reason"]) == (status, bool(status))
    assert "web/tests/a.spec.ts" in run.out
