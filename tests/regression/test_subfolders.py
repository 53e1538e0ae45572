"""Repositories with several projects."""

import json

import pytest

from tests.support.calculator import PYTEST, STABLE, gate, outcome
from tests.support.runners import needs


def python_project(folder, name, source="ONE = 1\n"):
    return {
        f"{folder}/pytest.ini": "[pytest]\n",
        f"{folder}/{name}/__init__.py": source,
        f"{folder}/tests/test_one.py": f"import {name}\n\n\ndef test_one():\n    assert {name}.ONE == 1\n",
    }


API, WORKER = python_project("api", "serving"), python_project("jobs/worker", "working")
WEB = {
    "web/package.json": '{"name": "front", "scripts": {"test": "node --test"}}',
    "web/m.js": "module.exports = 1",
    "web/test/a.test.js": "require('node:test')('is one', () => require('assert').equal(require('../m'), 1));",
}
BREAKS_API = (1, "UNSTABLE", {"regression": ["test_one"]})


def configure(repo, **regression):
    repo.configure(json.dumps({"regression": {"reruns": 1, **regression}}))


def test_only_the_project_that_changed_is_run(cli, bare, broken):
    bare(API | WORKER).commit({"api/serving/__init__.py": f"ONE = 1 + {broken:d}\n"})
    run = cli("regression")
    assert outcome(run) == (BREAKS_API if broken else STABLE)
    found = gate(run)
    assert ("worker" in found["commands"]["test"], found["left_out"]) == (False, [])
    assert "The tests in `jobs/worker` were not run" in found["notes"][0]
    if broken:
        assert (found["tests"][0]["path"], found["tests"][0]["line"]) == ("api/tests/test_one.py", 5)
        assert "full suite" not in found["tests"][0]["evidence"]


def test_a_file_of_no_project_runs_them_all(cli, bare):
    bare(API | WORKER).commit({"shared.env": "A=1"})
    assert gate(cli("regression"))["counts"]["passed"] == 2


BY_PATH = "import os, sys\nsys.path.append(os.path.abspath({!r}))\nfrom {} import ONE\n"


@pytest.mark.parametrize(
    "users",
    [
        python_project("api", "serving", BY_PATH.format("../core", "basics")),
        python_project("api", "serving", BY_PATH.format("../middle", "between"))
        | python_project("middle", "between", BY_PATH.format("../core", "basics")),
        python_project("api", "serving", BY_PATH.format("../common", "glue"))
        | {"common/glue.py": BY_PATH.format("../core", "basics")},
    ],
    ids=["directly", "through another project", "through shared code"],
)
def test_a_project_that_uses_the_changed_one_is_run(cli, bare, users):
    core = python_project("core", "basics") | {"core/tests/test_one.py": "def test_nothing():\n    pass\n"}
    bare(core | users | WORKER).commit({"core/basics/__init__.py": "ONE = 2\n"})
    run = cli("regression")
    assert "api/tests/test_one.py::test_one" in gate(run)["regressions"]
    assert "`jobs/worker` were not run" in gate(run)["notes"][0]


def test_a_project_that_links_to_the_changed_one_is_run(cli, bare):
    core = python_project("core", "basics") | {"core/tests/test_one.py": "def test_nothing():\n    pass\n"}
    repo = bare(core | python_project("api", "serving", "from .linked import ONE\n"))
    repo.git("checkout", "main")
    (repo.folder / "api/serving/linked").symlink_to("../../core/basics")
    repo.commit()
    repo.git("checkout", "-B", "feature")
    repo.commit({"core/basics/__init__.py": "ONE = 2\n"})
    assert outcome(cli("regression")) == BREAKS_API


@needs("node")
def test_an_alias_at_the_root_ties_two_projects(cli, bare):
    aliases = {"tsconfig.json": '{"compilerOptions": {"paths": {"@lib/*": ["./api/*"]}}}'}
    repo = bare(API | WEB | WORKER | aliases | {"web/b.ts": "import x from '@lib/x'"})
    repo.commit({"api/serving/__init__.py": "ONE = 1  # still\n"})
    assert gate(cli("regression"))["counts"]["passed"] == 2


@needs("node")
def test_one_projects_failed_set_up_does_not_hide_anothers_regression(cli, bare):
    repo = bare(API | WEB)
    configure(
        repo,
        suites=[
            {"folder": "web", "setup": "false", "test": "node --test"},
            {"folder": "api/", "test": PYTEST},
        ],
    )
    repo.commit({"api/serving/__init__.py": "ONE = 2\n", "web/m.js": "module.exports = 1;"})
    assert outcome(cli("regression")) == BREAKS_API


@needs("node")
@pytest.mark.parametrize(("changed", "status"), [("web/m.js", 3), ("api/serving/__init__.py", 0)])
def test_a_project_that_the_suites_omit_blocks_only_its_own_changes(cli, bare, changed, status):
    repo = bare(API | WEB)
    configure(repo, suites=[{"folder": "api", "test": PYTEST}])
    repo.commit({changed: repo.read(changed) + "\n"})
    run = cli("regression")
    assert (run.status, "web/test/a.test.js" in gate(run)["reason"]) == (status, bool(status))


def test_a_project_that_is_moved_keeps_its_tests(cli, bare, broken):
    repo = bare(API | WORKER)
    repo.git("mv", "api", "server")
    repo.commit({"server/serving/__init__.py": f"ONE = 1 + {broken:d}\n"})
    assert outcome(cli("regression"))[:2] == ((1, "UNSTABLE") if broken else (0, "STABLE"))


@pytest.mark.parametrize("in_settings", [False, True])
def test_a_project_may_be_deleted(cli, bare, in_settings):
    repo = bare(API | WORKER)
    if in_settings:
        configure(repo, suites=[{"folder": folder, "test": PYTEST} for folder in ("api", "jobs/worker")])
    repo.commit(dict.fromkeys(API))
    assert outcome(cli("regression")) == (0, "STABLE", {"removed": ["api/tests/test_one.py"]})


def test_a_project_may_be_added(cli, bare):
    bare(WORKER).commit(API)
    assert outcome(cli("regression")) == STABLE


def test_a_project_that_loses_its_manifest_is_still_compared(cli, bare):
    bare(API | WORKER).commit({"api/pytest.ini": None, "api/serving/__init__.py": "ONE = 2\n"})
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


@pytest.mark.parametrize(
    ("regression", "words"),
    [
        ({"test": "true", "suites": [{"test": "true"}]}, "not both"),
        ({"suites": [{"folder": "../other", "test": "true"}]}, "a folder in the repository"),
        ({"suites": [{"folder": "api"}]}, "test"),
        ({"suites": [{"foldr": "api", "test": "true"}]}, "`folder`"),
    ],
)
def test_mistaken_suites_are_refused(cli, bare, regression, words):
    repo = bare(API)
    configure(repo, **regression)
    run = cli("regression")
    assert (run.status, words in run.err) == (2, True), run.err


def test_tests_that_lack_the_workflows_database_are_not_old_failures(cli, bare):
    test = "import socket\n\nimport serving\n\n\ndef test_db():\n    with socket.socket() as own:\n"
    test += "        own.bind(('127.0.0.1', 0))\n        socket.create_connection(own.getsockname())\n"
    job = {"services": {"db": {"image": "postgres:17"}}, "steps": [{"run": "cd api && pytest"}]}
    workflow = {".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": {"test": job}})}
    bare(API | workflow | {"api/tests/test_db.py": test}).commit({"api/serving/__init__.py": "ONE = +1\n"})
    run = cli("regression")
    assert (run.status, "ci.yml starts postgres:17" in gate(run)["reason"]) == (3, True)


def test_a_makefile_that_only_starts_the_projects_leaves_their_tests_named(cli, bare, broken):
    makefile = {"Makefile": "test: api-test\n\tcd jobs/worker && pytest\napi-test:\n\t$(MAKE) -C api test\n"}
    bare(API | WORKER | makefile).commit({"api/serving/__init__.py": f"ONE = 1 + {broken:d}\n"})
    assert outcome(cli("regression")) == (BREAKS_API if broken else STABLE)


UNTESTED_CORE = python_project("core", "basics") | {
    "core/tests/test_one.py": "def test_nothing():\n    pass\n"
}
READS = "import glob\nexec(open(glob.glob({!r})[0]).read())\n"
ASKS_A_SCRIPT = "import subprocess\nexec(subprocess.check_output(['sh', '../tools/show']))\n"


@pytest.mark.parametrize(
    ("users", "command"),
    [
        (
            python_project("api", "serving", ASKS_A_SCRIPT) | {"tools/show": "cat ../core/*/__init__.py"},
            PYTEST,
        ),
        (
            python_project("api", "serving", "import os\nexec(open(os.environ['SOURCE']).read())\n"),
            f"SOURCE=../core/basics/__init__.py {PYTEST}",
        ),
        (
            python_project("api", "serving", "from builtins import ONE\n")
            | {"conftest.py": f"import builtins\n{BY_PATH.format('../core', 'basics')}builtins.ONE = ONE\n"},
            f"{PYTEST} --confcutdir=..",
        ),
        (
            {
                "api/pytest.ini": "[pytest]\n",
                "api/tests/test_one.py": READS.format("../c*/b*/*.py")
                + "def test_one():\n    assert ONE == 1\n",
            },
            PYTEST,
        ),
    ],
    ids=["by a shared script", "by its command", "by a conftest above it", "with nothing but tests"],
)
def test_a_project_that_reaches_the_changed_one_unnamed_is_run(cli, bare, users, command):
    repo = bare(UNTESTED_CORE | users)
    configure(repo, suites=[{"folder": "core", "test": PYTEST}, {"folder": "api", "test": command}])
    repo.commit({"core/basics/__init__.py": "ONE = 2\n"})
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


def test_a_project_inside_an_affected_one_is_run(cli, bare):
    outer = {"app/pytest.ini": "[pytest]\n", "app/g.py": BY_PATH.format("../../core", "basics")}
    repo = bare(UNTESTED_CORE | outer | python_project("app/inner", "serving", READS.format("../*.py")))
    configure(repo, suites=[{"folder": folder, "test": PYTEST} for folder in ("core", "app/inner")])
    repo.commit({"core/basics/__init__.py": "ONE = 2\n"})
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


def test_a_project_that_lists_the_folder_above_the_changed_one_is_run(cli, bare):
    plugin = {f"plugins/{path}": text for path, text in UNTESTED_CORE.items()}
    repo = bare(plugin | python_project("api", "serving", READS.format("../plugins/*/*/__init__.py")))
    repo.commit({"plugins/core/basics/__init__.py": "ONE = 2\n"})
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


@needs("node")
def test_a_package_is_known_by_a_name_that_comes_after_its_authors(cli, bare):
    manifest = {"contributors": [{"name": "Al"}, {"name": "Bo"}], "name": "@shop/money"}
    repo = bare(
        WEB | WORKER | {"cash/package.json": json.dumps(manifest), "web/b.js": "require('@shop/money')"}
    )
    repo.commit({"cash/index.js": "1", "jobs/worker/notes.txt": "a"})
    assert gate(cli("regression"))["counts"]["passed"] == 2


def test_a_suite_of_the_settings_outlives_the_files_that_are_named_as_tests(cli, bare):
    repo = bare(API | WORKER)
    check = "python -c 'import serving; assert serving.ONE == 1'"
    configure(repo, suites=[{"folder": "api", "test": check}, {"folder": "jobs/worker", "test": PYTEST}])
    repo.commit({"api/tests/test_one.py": None, "api/serving/__init__.py": "ONE = 2\n"})
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


def test_a_suite_of_the_settings_follows_its_folder(cli, bare, broken):
    repo = bare(API | WORKER)
    configure(repo, suites=[{"folder": folder, "test": PYTEST} for folder in ("api", "jobs/worker")])
    repo.git("mv", "api", "server")
    repo.commit({"server/serving/__init__.py": f"ONE = 1 + {broken:d}\n"})
    assert outcome(cli("regression"))[:2] == ((1, "UNSTABLE") if broken else (0, "STABLE"))


def test_a_project_may_be_added_with_its_suite(cli, bare):
    repo = bare(WORKER)
    suites = [{"folder": folder, "test": PYTEST} for folder in ("jobs/worker", "api")]
    configure(repo, suites=suites[:1])
    repo.commit(API | {".github/autoresearch.yml": json.dumps({"regression": {"suites": suites}})})
    assert outcome(cli("regression")) == STABLE


def test_the_members_of_a_workspace_share_one_set_up(cli, bare, tmp_path):
    repo, log = bare(API | WORKER), tmp_path / "log"
    ways_up = {"api": "..", "jobs/worker": "../.."}
    suites = [{"folder": f, "setup": f"cd {up}\necho >> {log}", "test": PYTEST} for f, up in ways_up.items()]
    configure(repo, suites=suites)
    repo.commit({"shared.env": "A=1"})
    assert (outcome(cli("regression")), log.read_text()) == (STABLE, "\n\n")


@pytest.mark.parametrize(
    ("changed", "status"),
    [("api/serving/more.py", 0), (".github/dependabot.yml", 0), ("README.md", 0), ("app/page.js", 3)],
)
def test_browser_tests_at_the_root_block_only_what_no_other_suite_sees(cli, bare, changed, status):
    browser = "import { test } from '@playwright/test';\ntest('opens', ({ page }) => page.goto('/'));\n"
    bare(API | {"package.json": "{}", "e2e/a.test.js": browser}).commit({changed: "\n"})
    assert cli("regression").status == status


def test_a_flag_replaces_the_suites_of_the_settings(cli, bare):
    repo = bare(API)
    configure(repo, suites=[{"folder": "api", "test": "false"}])
    repo.commit({"README.md": "Hello"})
    assert outcome(cli("regression", "--test", f"cd api && {PYTEST}")) == STABLE


def test_a_changed_example_is_run_beside_the_suites_of_the_settings(cli, bare, broken):
    repo = bare(API | python_project("examples/small", "tiny"))
    configure(repo, suites=[{"folder": "api", "test": PYTEST}])
    repo.commit({"examples/small/tiny/__init__.py": f"ONE = 1 + {broken:d}\n"})
    assert outcome(cli("regression")) == (BREAKS_API if broken else STABLE)
