"""The tests run on what will be merged, with all that the project's own CI would have."""

import shutil
from dataclasses import replace

import pytest

from tests.fakes.github import events
from tests.support.calculator import (
    CALCULATOR,
    SETTINGS,
    SOURCE,
    STABLE,
    TESTS,
    gate,
    outcome,
    shifts,
)
from tests.support.repository import Repository
from tests.support.runners import needs

BROKE_ADD = (1, "UNSTABLE", {"regression": ["test_add"]})


def job(workflow, **more):
    return workflow.run("regression", ANTHROPIC_API_KEY="", **more)


def test_the_base_gains_a_caller_of_what_the_change_renames(workflow, project, broken):
    project.configure(SETTINGS.replace("reruns: 1", "reruns: 2"))
    project.commit({"a.txt": "a"})
    renamed = project.commit({path: text.replace("half", "halve") for path, text in CALCULATOR.items()})
    project.commit({"b.txt": "b"})
    called = "half" if broken else "add"
    project.on_main(
        {"tests/test_more.py": f"import calc\ndef test_more():\n    assert calc.{called}\n"}, then=None
    )
    run = job(workflow)
    assert (run.status, gate(run)["regressions"]) == (broken, ["tests/test_more.py::test_more"] * broken)
    assert (f"First bad commit: {renamed[:7]}" in run.out) == broken
    assert f"Compared `main` at {project.tip('main')[:7]} with the result of merging." in run.out


def test_what_the_base_has_since_broken_is_not_the_changes_fault(workflow, project):
    project.commit({"a.txt": "a"})
    project.on_main({SOURCE: CALCULATOR[SOURCE].replace("a + b", "a - b")}, then=None)
    assert outcome(job(workflow)) == (0, "STABLE", {"pre-existing": ["test_add"]})


def test_a_conflict_is_named(workflow, project):
    project.edit(SOURCE, "a + b", "b + a")
    project.on_main({SOURCE: CALCULATOR[SOURCE].replace("a + b", "sum([a, b])")}, then=None)
    run = job(workflow)
    assert (
        run.status,
        f"conflicts with `main` in {SOURCE}. Merge `main` into it" in gate(run)["reason"],
    ) == (3, True)


@needs("bwrap")
def test_the_app_tests_again_when_the_base_moves(app, repo, workflow):
    app.host = replace(app.host, executors=replace(app.host.executors, no_code=None))
    repo.configure("gates: regression\nregression: {test: test ! -e a -o ! -e b, reruns: 1}")
    repo.commit({"a": "a"})
    app.do()
    assert app.check()[0] == "success"
    repo.on_main({"b": "b"}, then=None)
    app.do()
    assert app.check()[0] == "failure"


def test_a_merge_group_is_compared_with_the_target_branch(workflow, project, hub, broken):
    project.commit({".github/autoresearch.yml": SETTINGS + "max_comments: 3\n"})
    workflow.push()
    hub.repository.git("branch", "earlier", "main")
    hub.repository.push(
        "earlier", {SOURCE: CALCULATOR[SOURCE].replace("a + b", "a - b" if broken else "b + a")}
    )
    group = workflow.pull.enqueue(behind=hub.open_pull("earlier").enqueue())
    assert outcome(job(workflow, event=events.merge_group(group))) == (BROKE_ADD if broken else STABLE)


def test_a_project_that_describes_itself_gets_its_tags(workflow, project, hub, broken):
    describe = "import subprocess\nVERSION = subprocess.check_output(['git', 'describe', '--tags'])\n"
    project.git("tag", "v1", "main")
    project.git("checkout", "main")
    for _ in range(55):
        project.git("commit", "--allow-empty", "-m", "More")
    project.git("checkout", "feature")
    project.on_main({SOURCE: describe + CALCULATOR[SOURCE]})
    project.git("push", hub.git_dir, "v1")
    project.edit(SOURCE, "a + b", "a - b") if broken else project.commit({"README.md": "Hello"})
    assert outcome(job(workflow)) == (BROKE_ADD if broken else STABLE)


@pytest.fixture
def library(project, tmp_path):
    """The calculator, as a submodule."""
    library = Repository(tmp_path / "library")
    library.commit({"__init__.py": CALCULATOR[SOURCE]})
    project.git("checkout", "main")
    project.git("rm", "-r", "src")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.folder, "src/calc")
    project.commit({"src/other.py": ""})
    project.git("checkout", "-B", "feature")
    return library


def bump(project, library, new):
    library.edit("__init__.py", "a + b", new)
    project.git("-C", "src/calc", "pull", "origin", "main")
    project.commit()


@pytest.mark.parametrize("where", ["locally", "in a job"])
def test_a_submodule_that_is_bumped(cli, workflow, project, library, broken, where):
    bump(project, library, "a - b" if broken else "b + a")
    if where == "locally":
        shutil.rmtree(library.folder)
    run = cli("regression") if where == "locally" else job(workflow)
    assert outcome(run) == (BROKE_ADD if broken else STABLE)


def test_a_submodule_that_cannot_be_fetched_is_named(workflow, project, library):
    project.on_main(
        {
            "tests/test_other.py": "def test_other():\n    pass\n",
            ".github/autoresearch.yml": SETTINGS.replace("pytest ", "pytest tests/test_other.py "),
        }
    )
    project.commit({"README.md": "Hello"})
    library.folder.rename(away := library.folder.with_name("away"))
    run = job(workflow)
    assert (run.status, "The submodule `src/calc` could not be fetched." in run.out) == (0, True)
    away.rename(library.folder)
    bump(project, library, "a - b")
    shutil.rmtree(library.folder)
    run = job(workflow)
    assert (run.status, "The submodule `src/calc` could not be fetched." in gate(run)["reason"]) == (3, True)


@needs("bwrap")
def test_in_the_sandbox_a_change_cannot_name_a_repository_on_this_machine(workflow, project, tmp_path):
    private = Repository(tmp_path / "private")
    private.commit({"secret": "x"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", private.folder, "taken")
    project.commit(
        {"tests/test_peek.py": "import os\ndef test_peek():\n    assert not os.path.exists('taken/secret')\n"}
    )
    run = workflow.run("regression", ANTHROPIC_API_KEY="a key")
    assert (shifts(run), run.status, "Only the change names its address" in gate(run)["reason"]) == (
        {},
        3,
        True,
    )


@pytest.fixture
def large(project, tmp_path, monkeypatch):
    """The test's fixture is in Git LFS, on a server that is a folder."""
    project.git("init", "--bare", server := tmp_path / "server.git")
    project.git("lfs", "install", "--local", "--skip-repo")
    test = "from calc import add\ndef test_add():\n    assert add(2, 3) == int(open('sum.bin').read())\ndef test_other():\n    pass\n"
    files = {
        ".gitattributes": "*.bin filter=lfs -text\n",
        ".lfsconfig": f"[lfs]\nurl = {server.as_uri()}\n",
        TESTS: test,
    }
    project.on_main(files | {"sum.bin": "5"})
    project.git("lfs", "push", "--all", server.as_uri(), "main")
    monkeypatch.setenv("GIT_LFS_SKIP_PUSH", "1")
    return server


@needs("git-lfs")
@pytest.mark.parametrize("where", ["locally", "in a job"])
def test_a_fixture_in_lfs(cli, workflow, project, large, broken, where):
    project.edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    if where == "locally":
        shutil.rmtree(large)
    run = cli("regression") if where == "locally" else job(workflow)
    assert outcome(run) == (BROKE_ADD if broken else STABLE)


@needs("git-lfs")
def test_an_lfs_file_that_cannot_be_had_is_named(workflow, project, large):
    project.edit(SOURCE, "a + b", "a - b")
    shutil.rmtree(large)
    run = job(workflow)
    assert (run.status, "The Git LFS file `sum.bin` was not downloaded." in gate(run)["reason"]) == (3, True)


def test_a_repository_that_uses_sha_256(cli, tmp_path, monkeypatch, broken):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    repo = Repository(tmp_path / "wide")
    monkeypatch.delenv("GIT_DEFAULT_HASH")
    test = CALCULATOR[TESTS].replace(
        "def test_add():", "def test_add():\n    __import__('subprocess').check_call(['git', 'log', '-1'])"
    )
    repo.commit(CALCULATOR | {TESTS: test, ".github/autoresearch.yml": SETTINGS})
    repo.git("checkout", "-b", "feature")
    repo.edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    monkeypatch.chdir(repo.folder)
    assert outcome(cli("regression")) == (BROKE_ADD if broken else STABLE)
