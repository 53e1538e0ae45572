import os
import shutil

import pytest

from autoresearch.commands.review.local import work_tree_target
from autoresearch.domain.proofs import Edit
from autoresearch.errors import UnavailableError
from autoresearch.regression.gate import compare_trees
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.executors import Executors
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.scripts import run_script
from autoresearch.workspace.workspace import Workspace


@pytest.fixture
def tree(repo):
    repo.write({"dos.txt": b"a\r\nb\xe9\r\nc\r\n", "run.sh": "echo 1\n", "data.bin": b"\0" * 50})
    (repo.folder / "run.sh").chmod(0o755)
    (repo.folder / "link").symlink_to("shop")
    with Git(repo.folder) as git:
        yield Tree(git, repo.commit())


def test_an_edit_keeps_line_endings_odd_bytes_and_the_mode(tree, repo):
    edits = [Edit(path="dos.txt", old="a\nb", new="x\ny\nb"), Edit(path="./run.sh", old="1", new="2")]
    after = apply_edits(tree, [*edits, Edit(path="new/a.py", old="", new="x = 1\n")])
    assert after.git.blob(after.blobs["dos.txt"]).data == b"x\r\ny\r\nb\xe9\r\nc\r\n"
    assert repo.git("ls-tree", after.oid, "run.sh").startswith("100755")
    assert ("new/a.py" in after.blobs, repo.git("status", "--porcelain")) == (True, "")


@pytest.mark.parametrize(
    ("path", "old", "said"),
    [
        *((path, "", "not a path") for path in ("../a", "/etc/a", ".git/config", "a/.GIT/b", "a//b", "a\nb")),
        *((path, "", "may not") for path in (".github/autoresearch.yml", ".github/workflows/a.yml")),
        *((path, "", "not a text file") for path in ("link", "link/a.py", "shop", "run.sh/a", "data.bin")),
        ("run.sh", "", "the file exists"),
        ("shop/cart.py", "items", "must occur exactly once"),
        ("missing.py", "x", "no file"),
        ("run.sh", "[REDACTED_SECRET]", "masked"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(tree, path, old, said):
    with pytest.raises(EditError, match=said):
        apply_edits(tree, [Edit(path=path, old=old, new="x")])


def open_workspace(git, tmp_path, **options):
    return Workspace(work_tree_target(git, None), Executors(os.environ, **options))


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
def test_each_run_starts_from_its_tree_and_keeps_what_setup_made(repo, tmp_path):
    repo.configure("regression:\n setup: echo made > 'by[1]setup'\n test: grep -q 5 shop/tax.py\n reruns: 1")
    with Git(repo.folder) as git, open_workspace(git, tmp_path) as workspace:
        before = workspace.target.head
        after = apply_edits(before, [Edit(path="shop/tax.py", old="5", new="4")])
        script = (
            "python -c 'from shop.tax import *; print(tax_on(20))'; cat by?1?setup; ls litter; touch litter"
        )
        outputs = [
            run_script(workspace.checkout, tree, f"{script}; echo oops >> shop/tax.py").stdout
            for tree in (before, after)
        ]
        assert outputs == ["4\nmade\n", "5\nmade\n"]
        assert compare_trees(workspace, before, after).verdict == "UNSTABLE"


def test_where_code_may_not_run_none_does(repo, tmp_path):
    with (
        Git(repo.folder) as git,
        open_workspace(git, tmp_path, no_code=("Not here.", "Ask.")) as workspace,
        pytest.raises(UnavailableError, match="Not here"),
    ):
        run_script(workspace.checkout, workspace.target.head, "true")
