"""Which untracked files may leave the work tree, and what becomes of the others."""

import json
import re

import pytest

from tests.fakes.model import ToolCall
from tests.support.editors import ScriptedEditors, needs_sandbox, revision
from tests.support.shop import AFTER, INJECTION
from tests.support.tokens import make_tokens
from tests.support.writers import ScriptedWriters

TOKEN = next(token.text for token in make_tokens(1) if token.rule == "github-token")
PASSWORD, CUSTOMER = "Xk29" + "fjq7Lw", "Ann Lee, 12 Mill Lane"
PRIVATE = {
    ".env": f"DB_PASSWORD={PASSWORD}\nGH={TOKEN}\nPIN=plainword\n",
    "customers.csv": f"name\n{CUSTOMER}\n",
}
NEEDS_BOTH = "grep -q plainword .env && grep -q Ann customers.csv"
MEND = revision("shop/tax.py", "// 5", "// 4")


def tap(*checks):
    """Settings with a test for each."""
    lines = (
        f"if {check}; then echo ok {n} t{n}; else echo not ok {n} t{n}; fi"
        for n, check in enumerate(checks, 1)
    )
    return json.dumps({"regression": {"test": "; ".join([f"echo 1..{len(checks)}", *lines]), "reruns": 2}})


def sent(model):
    return json.dumps([request.body for request in model.requests])


def branch_of(run):
    return re.search(r"on the branch (\S+)", run.err)[1]


def test_data_is_scanned_here_and_named_while_new_source_is_reviewed(cli, repo, model, panel):
    repo.write(PRIVATE | AFTER)
    panel.claims = [INJECTION]
    prying = [ToolCall("read_lines", {"path": path, "start": 1, "end": 9}) for path in PRIVATE]
    model.script = lambda request: (
        [*prying, ToolCall("search", {"text": "Mill"})] if request.turns == 1 else panel(request)
    )
    run = cli("review")
    assert not any(value in sent(model) for value in (PASSWORD, TOKEN, "plainword", CUSTOMER))
    assert run.files == dict.fromkeys(AFTER, "reviewed") | dict.fromkeys(PRIVATE, "skipped")
    assert "Skipped: .env, customers.csv (untracked" in run.out
    found = {finding["path"]: (finding["title"], finding["blocking"]) for finding in run.json["findings"]}
    assert found[".env"] == ("2 secrets in an untracked file that git does not ignore", False)
    assert (run.status, INJECTION["title"] in run.titles) == (1, True)


def test_they_neither_block_nor_leave_a_review_incomplete(cli, repo, model):
    repo.write(PRIVATE | {"export.json": "x" * 3_000_000, "shop/new.py": "x = 1\n"})
    repo.git("init", "nested")
    run = cli("review")
    assert (run.status, run.files["export.json"], run.files["nested/"]) == (0, "skipped", "skipped")


@pytest.mark.parametrize("add", [("add",), ("add", "--intent-to-add")])
def test_adding_one_makes_it_part_of_the_change(cli, repo, add):
    repo.write(PRIVATE)
    assert cli("security", "--no-model").status == 0
    repo.git(*add, ".env")
    run = cli("security", "--no-model")
    assert (run.status, run.titles[0]) == (1, "GitHub token in uncommitted work")
    repo.git("commit", "-am", "Add it")
    assert cli("security", "--no-model").titles[0] == "GitHub token committed"


SHARED = {
    **dict.fromkeys(
        ["a.kt", "web/App.vue", "tools/run.sh", "alembic/env.py", "naïve name.py", "docs/a.md", "LICENSE"],
        "x\n",
    ),
    **dict.fromkeys(["Dockerfile", "web/package.json", ".github/workflows/ci.yml"], "{}\n"),
    "requirements-dev.txt": "-r base.txt\r\n\n# Tools\npytest[all] >= 8 ; os_name == 'nt'\nruff\n./local\nx @ git+https://a.example/x\n",
    "bin/tool": "#!/bin/sh\n",
    "report.sql": "SELECT 1;\nINSERT INTO log (a) VALUES (:a);\n",
    "migrations/2.sql": "INSERT INTO plans VALUES (1, 'free');\n",
}
KEPT = {
    **dict.fromkeys(
        [".env.local", ".env.sh", ".envrc", "id_rsa", "passwords.txt", "service-account.json"], "x\n"
    ),
    **dict.fromkeys(
        ["config/database.yml", "prod.tfvars", "a.ipynb", "app.log", ".npmrc", "a.py.bak"], "x\n"
    ),
    "backup.sql": "INSERT INTO users VALUES (1, 'ann');\n",
    "rows.sql": "  INSERT [dbo].[Users] (id, name)\n  VALUES (NULL, N'ann');\n",
    "migration/prod.sql": "COPY users (name) FROM stdin;\nann\n",
    "prod.env.sh": "export A=1\n",
    "requirements/customers.txt": "Ann Lee, 12 Mill Lane\n",
    "dump.sql": "--\n-- PostgreSQL database dump\n",
}


def test_the_kinds(cli, repo):
    repo.write(SHARED | KEPT)
    files = cli("security", "--no-model").files
    assert files == dict.fromkeys(SHARED, "reviewed") | dict.fromkeys(KEPT, "skipped")


def test_a_scope_of_only_such_files_says_why_nothing_matches(cli, repo):
    repo.write(PRIVATE)
    run = cli("predict", "--scope", "*.csv")
    assert (run.status, "untracked files that stay on this machine: customers.csv" in run.err) == (2, True)


def test_the_tests_still_get_them_and_what_they_print_is_masked(cli, repo):
    repo.configure(
        "regression:\n  test: test ! -e .env || { cut -d= -f2 .env | head -1; exit 1; }\n  reruns: 1\n"
    )
    repo.commit({"shop/new.py": "x = 1\n"})
    assert cli("regression").status == 0
    repo.write(PRIVATE)
    run = cli("regression")
    assert (run.status, PASSWORD in run.out, "[REDACTED_SECRET]" in run.out) == (1, False, True)


def test_no_commit_is_blamed_for_what_one_of_them_breaks(cli, repo):
    repo.configure(tap("true", "test ! -e settings.json"))
    repo.commit({"shop/new.py": "x = 1\n"})
    repo.write({"settings.json": "{}"})
    assert "It broke in uncommitted work." in cli("regression").out


@needs_sandbox
def test_fix_runs_with_them_and_commits_without_them(cli, repo, model):
    repo.configure(tap(NEEDS_BOTH, "grep -q '// 4' shop/tax.py"))
    repo.write(PRIVATE | {"shop/new.py": "x = 1\n"})
    model.script = ScriptedEditors(revision("customers.csv", "", "name\n"), MEND)
    run = cli("fix", "--chain", "regression")
    assert run.status == 0, run.out
    assert "it is an untracked file" in model.requests[1].question
    assert repo.git("diff", "--name-only", "HEAD", branch_of(run)).split() == ["shop/new.py", "shop/tax.py"]
    assert "Left out: .env, customers.csv" in run.err and "uncommitted work. It holds shop/new.py." in run.err
    assert CUSTOMER not in sent(model)


def test_learn_commits_without_them(cli, repo, model):
    repo.write(PRIVATE)
    model.script = ScriptedWriters(sources=["shop/cart.py", *PRIVATE])
    run = cli("learn")
    assert repo.git("log", "--format=%s", "--name-only", f"HEAD..{branch_of(run)}").split("\n\n")[1:] == [
        "docs/cart.md"
    ]
    assert "Left out: .env, customers.csv" in run.err and CUSTOMER not in sent(model)


def test_an_uncommitted_token_reaches_the_tests_and_not_the_branch(cli, repo, model):
    tax = f'KEY = "{TOKEN}"\n{repo.read("shop/tax.py")}'
    repo.configure(f"regression:\n  test: grep -q {TOKEN[:8]} shop/tax.py && grep -q '// 4' shop/tax.py\n")
    repo.write({"shop/tax.py": tax})
    model.script = ScriptedEditors(MEND)
    run = cli("fix", "--no-sandbox")
    assert (run.status, "Credentials are masked in shop/tax.py." in run.err) == (0, True)
    assert TOKEN not in repo.git("log", "--patch", branch_of(run))
    assert "`git apply --unidiff-zero`" in run.err
    repo.git("apply", "--unidiff-zero", run.folder / "changes.patch")
    assert repo.read("shop/tax.py") == tax.replace("// 5", "// 4")


def test_a_committed_token_and_an_example_are_left_as_they_are(cli, repo, model):
    example = "AK" + "IAIOSFODNN7EXAMPLE"
    repo.commit({"shop/keys.py": f'KEYS = "a\\n{TOKEN}"\n'})
    repo.write({"shop/keys.py": None, "shop/moved.py": f'KEYS = "a\\n{TOKEN}", "{example}"\n'})
    model.script = ScriptedWriters()
    assert repo.git("show", f"{branch_of(cli('learn'))}:shop/moved.py") == repo.read("shop/moved.py").strip()


def test_a_token_in_a_utf_16_script_is_masked_in_the_commit(cli, repo, model):
    repo.write({"deploy.ps1": f'$key = "{TOKEN}"\r\n'.encode("utf-16")})
    model.script = ScriptedWriters()
    repo.git("checkout", "--force", branch_of(cli("learn")))
    assert (repo.folder / "deploy.ps1").read_bytes() == '$key = "[REDACTED_SECRET]"\r\n'.encode("utf-16")


def test_an_edit_that_would_be_masked_is_refused(cli, repo, model):
    repo.configure(tap("grep -q '// 4' shop/tax.py"))
    model.script = ScriptedEditors(revision("shop/tax.py", "// 5", f"// 4  # {TOKEN}"), MEND)
    assert cli("fix", "--no-sandbox").status == 0
    assert "may not add what looks like a credential" in model.requests[1].question


def test_a_resumed_goal_runs_with_the_same_files(cli, repo, model):
    repo.configure(tap(NEEDS_BOTH, f"grep -q {TOKEN[:8]} keys.py", "grep -q '// 4' shop/tax.py"))
    repo.write(PRIVATE | {"keys.py": f'KEY = "{TOKEN}"\n'})
    model.script = ScriptedEditors(MEND)
    folder = cli("run", "fix the failing tests", "--dry-run", "--no-sandbox").folder
    run = cli("run", "--resume", folder, "--no-sandbox")
    assert (run.status, "CONVERGED" in run.out) == (0, True)


def test_a_tracked_file_that_was_moved_is_still_shared(cli, repo):
    repo.on_main({"conf.json": '{"a": 1}'})
    repo.write({"conf.json": None, "moved.json": '{"a": 1}', "other.json": '{"a": 2}'})
    assert cli("security", "--no-model").files == {"moved.json": "reviewed", "other.json": "skipped"}


def test_values_of_no_known_form_are_masked_and_the_codes_own_words_are_not(cli, repo, model):
    values = ["correcthorsebattery", "Zq8$vv(2kLp", "/k9Xw2mQ7rT", "0f" * 16]
    names = ["DB_PASSWORD", "SMTP_PASS", "SESSION_SECRET", "SIGNING_KEY"]
    harmless = "TOKEN_ENCODING=base64\nSORT_KEY=describe\n"
    repo.configure("regression:\n  test: test ! -e .env || { cut -d= -f2 .env; exit 1; }\n  reruns: 1\n")
    repo.write(
        {".env": "".join(map("{}={}\n".format, names, values)) + harmless, "a.py": "describe(base64)\n"}
    )
    run = cli("review", "--gates", "predict,regression")
    assert (run.status, [value for value in values if value in run.out]) == (1, [])
    assert "describe(base64)" in model.requests[0].context
