"""Checkouts, and git's settings, as people really have them."""

import os
import shutil
import subprocess

import pytest

from autoresearch.repo import merging, worktree
from autoresearch.repo.tree import Tree
from autoresearch.repo.user_repository import UserRepository
from autoresearch.sandbox import executors
from autoresearch.sandbox.bubblewrap import SandboxUnavailableError
from tests.repo.test_user_repository import contents
from tests.support.repository import Repository
from tests.support.shop import AFTER, BEFORE, DIVISION

SETTINGS = "regression:\n  test: git log -1 && git status --short && sh check.sh\n  reruns: 1\n"
CHECK = {"check.sh": "grep -q '// 5' shop/tax.py\n"}
BROKEN = {"shop/tax.py": "def tax_on(amount):\n    return amount // 4\n"}
MANY = {f"lib/part{number}.py": f"x = {number}\n" for number in range(30)}


@pytest.fixture
def clone(repo, tmp_path, monkeypatch):
    """The branch `feature` breaks the test, and `main` has moved on."""
    repo.on_main({".github/autoresearch.yml": SETTINGS, **CHECK, **MANY})
    repo.commit(AFTER)
    repo.commit(BROKEN)
    repo.on_main({"other.py": "x = 1\n"}, then=None)
    repo.git("config", "uploadpack.allowFilter", "true")

    def make(*options, url=f"file://{repo.folder}"):
        repo.git("clone", *options, url, tmp_path / "checkout")
        monkeypatch.chdir(tmp_path / "checkout")
        return Repository(tmp_path / "checkout", create=False)

    return make


def outcome(run):
    return run.json["gates"]["regression"]["verdict"], set(run.files)


REVIEWED = ("UNSTABLE", {*AFTER, *BROKEN})
REVIEW = ("review", "--no-model", "--base", "origin/main")


@pytest.mark.parametrize(
    "options",
    [
        "--filter=blob:none",
        "--filter=tree:0",
        "--filter=blob:none --sparse",
        "--filter=tree:0 --sparse --depth=1 --no-single-branch",
    ],
)
def test_a_partial_clone_is_filled_in_batches_and_is_not_written_to(
    cli, clone, monkeypatch, tmp_path, options
):
    checkout = clone(*options.split())
    before = contents(checkout.folder / ".git")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert outcome(cli(*REVIEW)) == REVIEWED
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") <= 3
    assert contents(checkout.folder / ".git") == before


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=1"])
@pytest.mark.parametrize(
    ("remote", "cause"), [("private", "needs credentials"), ("down", "could not be reached")]
)
def test_what_cannot_be_fetched_is_named_with_its_cause(cli, clone, hub, option, remote, cause):
    clone(option, "--no-single-branch").git("remote", "set-url", "origin", hub.clone_url)
    hub.outage = remote == "down"
    run = cli(*REVIEW)
    kind = "shallow" if "depth" in option else "partial"
    assert (run.status, f"This is a {kind} clone" in run.err, cause in run.err) == (3, True, True), run.err


def test_a_partial_clone_that_lacks_nothing_of_use_is_reviewed_offline(cli, repo, clone):
    checkout = clone("--filter=blob:none")
    checkout.git("log", "-p", "HEAD")
    shutil.rmtree(repo.folder)
    assert outcome(cli(*REVIEW)) == REVIEWED


def test_a_pack_that_other_runs_may_be_reading_is_not_written_again(cli, clone, tmp_path):
    checkout = clone("--filter=blob:none")
    with UserRepository.containing(checkout.folder) as slower:
        slower.prefetch("origin/main")
        with UserRepository.containing(checkout.folder) as quicker:
            quicker.prefetch("origin/main")
        (pack,) = tmp_path.glob("cache/fetched/*/pack/*.pack")
        os.utime(pack, (1, 1))
    assert pack.stat().st_mtime == 1


def test_damage_to_what_a_partial_clone_fetched_earlier_is_healed(cli, clone, tmp_path):
    clone("--filter=blob:none", "--sparse")
    cli(*REVIEW)
    packs = list(tmp_path.glob("cache/fetched/*/pack/*.pack"))
    for pack in packs:
        pack.write_bytes(pack.read_bytes()[:40])
    assert packs and outcome(cli(*REVIEW, "--full")) == REVIEWED


@pytest.mark.parametrize("patterns", ["--cone lib", "--cone --sparse-index lib", "--no-cone /lib/"])
def test_in_a_sparse_checkout_absent_files_are_no_deletions_and_edits_count(cli, clone, patterns):
    checkout = clone()
    checkout.git("sparse-checkout", "set", *patterns.split())
    checkout.write({"lib/part1.py": None, "shop/new.py": "y = 2\n", "shop/tax.py": BEFORE["shop/tax.py"]})
    before = contents(checkout.folder / ".git")
    assert outcome(cli(*REVIEW)) == ("STABLE", {*AFTER, "lib/part1.py", "shop/new.py"})
    assert contents(checkout.folder / ".git") == before


def test_an_edit_outside_the_sparse_patterns_counts_with_an_older_git_too(cli, clone, monkeypatch):
    checkout = clone()
    checkout.git("sparse-checkout", "set", "--cone", "lib")
    # With this, a newer git passes over such files as one before 2.36 does.
    checkout.git("config", "sparse.expectFilesOutsideOfPatterns", "true")
    monkeypatch.setattr(worktree, "_UNSKIPS_SINCE", (99,))
    checkout.write({"shop/tax.py": BEFORE["shop/tax.py"]})
    before = contents(checkout.folder / ".git")
    assert outcome(cli(*REVIEW)) == ("STABLE", set(AFTER))
    assert contents(checkout.folder / ".git") == before


@pytest.mark.parametrize(
    ("key", "value", "confined"),
    [
        ("merge", "refs/pull/7/head", True),
        ("remote", "git@github.example:stranger/shop.git", True),
        ("remote", "origin", False),
    ],
)
def test_the_tests_of_a_pull_request_that_is_checked_out_run_only_in_the_sandbox(
    cli, clone, monkeypatch, key, value, confined
):
    def unavailable(*_):
        raise SandboxUnavailableError("There is none.", "Install it.")

    monkeypatch.setattr(executors, "Sandbox", unavailable)
    clone().git("config", f"branch.feature.{key}", value)
    assert ("only in the sandbox" in cli(*REVIEW).json["gates"]["regression"]["reason"]) == confined
    assert outcome(cli(*REVIEW, "--no-sandbox")) == REVIEWED


@pytest.mark.parametrize(("branch", "flags"), [("v1", ()), ("master", ("--head", "HEAD"))])
def test_no_name_takes_a_forks_branch_out_of_the_sandbox(cli, clone, monkeypatch, branch, flags):
    def unavailable(*_):
        raise SandboxUnavailableError("There is none.", "Install it.")

    monkeypatch.setattr(executors, "Sandbox", unavailable)
    checkout = clone()
    checkout.commit({"NOTES.md": "From the fork.\n"})
    checkout.git("tag", "v1", "HEAD~")
    checkout.git("branch", "--move", branch)
    checkout.git("config", f"branch.{branch}.merge", "refs/pull/7/head")
    assert "only in the sandbox" in cli(*REVIEW, *flags).json["gates"]["regression"]["reason"]


def test_a_nested_repository_with_no_commit_is_named_and_left_out(cli, clone):
    Repository(clone().folder / "nested").write({"a.py": "x = 1\n"})
    assert outcome(cli(*REVIEW)) == ("UNSTABLE", {*REVIEWED[1], "nested/"})


@pytest.mark.parametrize(
    ("twin", "name"), [("tag main", "main"), ("tag main", "main~0"), ("branch origin/main", "origin/main")]
)
def test_an_ambiguous_base_is_refused_and_is_never_the_default(cli, clone, twin, name):
    checkout = clone()
    checkout.git("remote", "set-head", "origin", "--delete")
    checkout.git("branch", "main", "origin/main")
    checkout.git(*twin.split())
    run = cli("review", "--no-model", "--base", name)
    assert (run.status, "is ambiguous: refs/" in run.err) == (2, True)
    assert set(cli("security", "--no-model").files) == REVIEWED[1]


def test_a_tag_and_a_branch_of_one_commit_are_no_ambiguity(cli, repo):
    repo.commit(AFTER)
    repo.git("tag", "-a", "-m", "Release", "main", "main")
    assert set(cli("security", "--no-model", "--base", "main").files) == set(AFTER)


def test_a_base_that_the_clone_lacks_comes_with_the_command_that_fetches_it(cli, clone):
    checkout = clone("--depth=1")
    checkout.git(*cli("review", "--no-model", "--base", "main").err.split("`git ")[1].split("`")[0].split())
    assert "give `origin/main`" in cli("review", "--no-model", "--base", "main").err
    assert outcome(cli(*REVIEW)) == REVIEWED


@pytest.fixture
def give_away(monkeypatch):
    def give(folder):
        if os.getuid() == 0:
            subprocess.run(["chown", "-R", "1001:1001", folder], check=True)
        else:
            monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")

    return give


@pytest.mark.parametrize("options", ["", "--depth=1", "--filter=blob:none --sparse", "--filter=tree:0"])
def test_the_actions_work_in_any_checkout_whoever_owns_it(workflow, panel, clone, repo, options):
    checkout = clone(*options.split())
    checkout.git("remote", "set-url", "origin", "/nowhere")
    if os.getuid() == 0:
        subprocess.run(["chown", "-R", "1001:1001", checkout.folder], check=True)
    before, panel.claims = contents(checkout.folder), [DIVISION]
    ship = workflow.run_all(GITHUB_WORKSPACE=checkout.folder)
    assert (ship.regression.outputs["verdict"], ship.review.titles) == ("UNSTABLE", [DIVISION["title"]])
    assert contents(checkout.folder) == before


def test_a_private_submodule_comes_from_another_users_checkout(workflow, repo, clone, tmp_path):
    (library := Repository(tmp_path / "library")).commit({"rate": "5"})
    local = ("-c", "protocol.file.allow=always", "submodule")
    repo.git("checkout", "main")
    repo.git(*local, "add", library.folder, "library")
    repo.commit({"check.sh": f"{CHECK['check.sh'].strip()} && test -f library/rate"})
    repo.git("checkout", "feature")
    repo.git("merge", "main")
    (checkout := clone()).git(*local, "update", "--init")
    shutil.rmtree(library.folder)
    if os.getuid() == 0:
        subprocess.run(["chown", "-R", "1001:1001", checkout.folder], check=True)
    run = workflow.run("regression", GITHUB_WORKSPACE=checkout.folder, ANTHROPIC_API_KEY="")
    assert run.outputs["verdict"] == "UNSTABLE"


@pytest.mark.parametrize("conflict", [False, True])
def test_an_older_git_merges_to_the_same_result(repo, monkeypatch, conflict):
    repo.commit(AFTER)
    cart = BEFORE["shop/cart.py"].replace(*(("tax_on(amount)\n", "1\n") if conflict else ("[0]", "[1]")))
    repo.on_main({"shop/cart.py": None, "shop/basket.py": cart, "README.md": None}, then=None)

    def merged():
        with UserRepository.containing(repo.folder) as git:
            try:
                return Tree(git, merging.merge(git, repo.tip("main"), repo.head, "main")).blobs
            except merging.ConflictError as error:
                return error.problem

    expected = merged()
    monkeypatch.setattr(merging, "_MERGE_TREE_SINCE", (99, 0))
    assert (merged(), "shop/basket.py" in expected, isinstance(expected, str)) == (expected, True, conflict)


def test_the_actions_get_past_a_damaged_checkout(workflow, clone):
    checkout = clone()
    (pack,) = checkout.folder.glob(".git/objects/pack/*.pack")
    pack.chmod(0o644)
    pack.write_bytes(pack.read_bytes()[:-400] + bytes(380) + pack.read_bytes()[-20:])
    run = workflow.run("regression", GITHUB_WORKSPACE=checkout.folder, ANTHROPIC_API_KEY="")
    assert (run.outputs["verdict"], "fetched afresh" in run.out) == ("UNSTABLE", True)


@pytest.mark.parametrize("command", [("review", "--no-model"), ("reason", "Why?"), ("doctor",)])
def test_another_users_repository_is_refused_with_the_remedy(cli, repo, give_away, command):
    give_away(repo.folder)
    run = cli(*command)
    assert run.status in (2, 3) and "belongs to another user" in run.out + run.err
    assert f"--add safe.directory {repo.folder}" in run.out + run.err


CONFIGURED = """\
[safe]
bareRepository = explicit
[init]
defaultBranch = dev
defaultObjectFormat = {names}
defaultRefFormat = reftable
templateDir = {home}
[core]
hooksPath = {home}/hooks
fsmonitor = {home}/hooks/post-index-change
autocrlf = true
logAllRefUpdates = always
[commit]
gpgSign = true
[gpg]
program = false
[user]
useConfigOnly = true
[color]
ui = always
[submodule]
recurse = true
[fetch]
prune = true
pruneTags = true
writeCommitGraph = true
[merge]
conflictStyle = diff3
"""


@pytest.fixture
def configure(monkeypatch, tmp_path):
    def set_up(names):
        home = tmp_path / "home"
        (home / "hooks").mkdir(parents=True)
        for hook in ("post-index-change", "reference-transaction"):
            (home / "hooks" / hook).write_text("#!/bin/sh\nexit 1\n")
            (home / "hooks" / hook).chmod(0o755)
        (home / "config").write_text(CONFIGURED.format(home=home, names=names))
        variables = {"GIT_CONFIG_GLOBAL": str(home / "config"), "GIT_DEFAULT_HASH": names}
        for name, value in (variables | {"LANGUAGE": "de", "LC_ALL": "de_DE.UTF-8"}).items():
            monkeypatch.setenv(name, value)

    return set_up


@pytest.mark.parametrize(("ours", "default"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_no_setting_of_gits_changes_a_review(cli, workflow, app, hub, repo, configure, ours, default):
    shutil.rmtree(repo.folder / ".git")
    repo.git("init", "--template=", "-b", "main", f"--object-format={ours}")
    config = (hub.git_dir / "config").read_text().partition("[receive]")
    shutil.rmtree(hub.git_dir)
    repo.git("init", "--template=", "--bare", "-b", "main", f"--object-format={ours}", hub.git_dir)
    with (hub.git_dir / "config").open("a") as file:
        file.write("".join(config[1:]))
    repo.commit({".github/autoresearch.yml": SETTINGS, **CHECK})
    repo.git("checkout", "-b", "feature")
    repo.commit(AFTER | BROKEN)
    repo.on_main({"other.py": "x = 1\n"}, then=None)
    workflow.push()
    configure(default)
    assert outcome(cli("review", "--no-model")) == REVIEWED
    assert workflow.run("regression", ANTHROPIC_API_KEY="").outputs["verdict"] == "UNSTABLE"
    app.do()
    assert app.check("predict")[0] == "success"
    assert cli("demo").status == 0


def test_the_users_rewriting_of_addresses_is_kept(cli, workflow, hub, repo, monkeypatch):
    repo.commit(AFTER)
    address = f"{hub.repository.html_url}/pull/{workflow.push().number}"
    monkeypatch.setattr(
        "tests.fakes.github.hub.serve_git", lambda *_: pytest.fail("The mirror was passed over.")
    )
    for name, value in {
        "COUNT": "1",
        "KEY_0": f"url.{hub.git_dir}.insteadOf",
        "VALUE_0": hub.clone_url,
    }.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert set(cli("review", "--pr", address, "--no-model", "--gates", "security").files) == set(AFTER)


@pytest.mark.parametrize("command", ["review", "reason Why?", "init", "demo", "doctor", "action"])
def test_a_git_that_is_too_old_is_named(cli, workflow, monkeypatch, tmp_path, command):
    workflow.push()
    (tmp_path / "old").mkdir()
    (tmp_path / "old/git").write_text("#!/bin/sh\necho git version 2.28.0\n")
    (tmp_path / "old/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'old'}:{os.environ['PATH']}")
    run = workflow.run() if command == "action" else cli(*command.split())
    assert run.status in (2, 3)
    assert "This is git 2.28, and Autoresearch needs 2.31 or newer." in run.out + run.err
