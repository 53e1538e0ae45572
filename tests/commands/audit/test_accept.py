"""Accepting a finding: by the command, in the file, and by a comment."""

import json

import pytest

from autoresearch.repo.symbols.index import SymbolIndex
from tests.support.audits import ACCEPTED, APP, CALL, DELETE, OPEN_DOOR, TOOL, counts, page
from tests.support.tokens import make_tokens

TOKEN = next(token.text for token in make_tokens(1) if token.rule == "github-token")

WORKFLOW = """\
on: issues
permissions: {}
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ github.event.issue.title }}"
"""


@pytest.fixture
def accept(cli):
    def accept(*arguments):
        run = cli("accept", *(arguments or ["--all"]), "--reason", "Only staff can reach it")
        assert run.status == 0, run.err
        return run

    return accept


def test_after_accepting_all_only_a_new_fault_fails_the_audit(keyless, accept, repo, forget):
    repo.commit({"config.py": f'TOKEN = "{TOKEN}"\n'})
    assert keyless().status == 1
    accept()
    assert TOKEN not in repo.read(ACCEPTED)
    # It counts before it is committed, too.
    run = keyless()
    assert (run.status, counts(run)) == (0, (0, 0, 2, 0, 0)) and "Only staff can reach it" in run.out
    assert "No findings but 2 accepted." in run.out
    repo.commit({"tool.py": f"{TOOL}\n\ndef other():\n    {CALL}\n"})
    for _ in range(2):
        run = keyless()
        assert (run.status, counts(run), run.json["findings"][0]["line"]) == (1, (1, 0, 2, 0, 0), 11)
        forget()


@pytest.mark.parametrize(
    ("edit", "still_accepted"),
    [
        ({"tool.py": f"import sys\n\n\n{TOOL}"}, 1),
        ({"tool.py": TOOL.replace(CALL, f"\n    {CALL}  # see the ticket")}, 1),
        ({"tool.py": f"{TOOL}\n\ndef other():\n    return 1\n"}, 1),
        ({"tool.py": TOOL.replace(CALL, f"become_root()\n    {CALL}")}, 0),
        ({"tool.py": TOOL.replace("listing():", "show():\n    become_root()")}, 0),
        ({"tool.py": TOOL.replace("\n", "\r\n")}, 1),
        ({"tool.py": TOOL.replace("listing", "show")}, 1),
        ({"tool.py": None, "lib/files.py": TOOL}, 1),
        ({"tool.py": "", "lib/files.py": TOOL}, 1),
        ({"tool.py": TOOL.replace('"ls "', '"sudo rm "')}, 0),
        ({"tool.py": TOOL.replace(CALL, f"{CALL}; launch()")}, 0),
    ],
)
def test_it_follows_moved_code_and_not_edited_code(keyless, accept, repo, forget, edit, still_accepted):
    keyless()
    accept()
    repo.commit(edit)
    for _ in range(2):
        run = keyless()
        assert (run.status, counts(run)[2]) == (1 - still_accepted, still_accepted)
        forget()


@pytest.mark.parametrize("edit", [{"tool.py": f"{TOOL}\n\ndef again():\n    {CALL}\n"}, {"copy.py": TOOL}])
def test_a_copy_of_accepted_code_is_new(keyless, accept, repo, edit):
    keyless()
    accept()
    repo.commit(edit)
    assert counts(keyless()) == (1, 0, 1, 0, 0)


def test_minified_code_stays_out_of_the_file_and_is_accepted_until_it_changes(keyless, accept, repo, forget):
    code = "function run(a){eval(a)};" + "".join(f"var v{n}={n};" for n in range(400))
    repo.commit({"tool.py": None, "lib.min.js": f"{code}\n"})
    keyless()
    accept()
    assert len(repo.read(ACCEPTED)) < 500
    repo.commit({"lib.min.js": f"// Widgets\n{code}\r\n"})
    forget()
    assert counts(keyless()) == (0, 0, 1, 0, 0)
    repo.commit({"lib.min.js": f"{code}run(location.hash);\n"})
    run = keyless()
    assert counts(run) == (0, 1, 0, 0, 0) and "the code has changed" in run.out


def test_a_file_under_the_other_ending_is_named(keyless, accept, repo):
    keyless()
    accept()
    repo.commit({ACCEPTED: None, ACCEPTED.replace(".yml", ".yaml"): repo.read(ACCEPTED)})
    run = keyless()
    assert run.status == 2 and f"Keep its entries in {ACCEPTED}" in run.err


def test_it_comes_back_when_it_expires_and_can_be_accepted_again(keyless, accept, repo):
    name = keyless().json["findings"][0]["fingerprint"]
    accept(f"`{name[:7].upper()}`,", "--until", "2999-01-01")
    assert keyless().json["accepted"][0]["until"] == "2999-01-01"
    repo.commit({ACCEPTED: repo.read(ACCEPTED).replace("'2999-01-01'", "2020-01-01") + "# Ask Sam.\n"})
    run = keyless()
    assert run.status == 1 and f"the acceptance ended on 2020-01-01: {name}" in run.out
    accept(name)
    assert keyless().status == 0
    assert repo.read(ACCEPTED).count("- id:") == 1 and "# Ask Sam." in repo.read(ACCEPTED)


def test_it_comes_back_when_it_grows_worse(keyless, accept, repo):
    keyless()
    accept()
    repo.edit(ACCEPTED, "CRITICAL", "MEDIUM")
    run = keyless()
    assert run.status == 1 and "the severity has grown from medium to critical" in run.out


GUARD = "require_staff(request)"


@pytest.mark.parametrize(
    ("path", "before", "old", "new", "status"),
    [
        ("tool.py", TOOL.replace(CALL, f"{GUARD}\n    {CALL}"), GUARD, "log(request)", 1),
        ("tool.py", f"import os\nfrom flask import request\n{GUARD}\n{CALL}\n", GUARD, "log(request)", 1),
        ("tool.py", f"import os\nfrom flask import request\n{CALL}\n", "import os", "import os, sys", 0),
        (".github/workflows/a.yml", WORKFLOW, "ubuntu-latest", "ubuntu-24.04", 0),
    ],
)
def test_a_hit_comes_back_when_what_guards_it_is_edited(
    keyless, accept, repo, path, before, old, new, status
):
    repo.commit({path: before})
    keyless()
    accept()
    repo.edit(path, old, new)
    run = keyless()
    assert (run.status, "the function around it" in run.out) == (status, bool(status))


@pytest.mark.parametrize(("outcome", "status"), [("upheld", 1), ("refuted", 0)])
@pytest.mark.parametrize("fresh", [False, True])
def test_a_models_finding_is_rechecked_when_its_function_is_edited(
    audit, accept, repo, panel, forget, fresh, outcome, status
):
    audit()
    accept()
    repo.edit("app.py", "store.audit(request)", GUARD)
    if fresh:
        forget()
    panel.attacks, panel.recheck = [], lambda _: {"outcome": outcome}
    assert audit().status == status


@pytest.mark.parametrize(("guard", "status"), [(GUARD, 0), ("log(request)", 1)])
def test_a_pull_request_cannot_bring_an_accepted_hit_without_its_guard(
    keyless, accept, workflow, repo, guard, status
):
    repo.commit({"tool.py": TOOL.replace(CALL, f"{GUARD}\n    {CALL}")})
    keyless()
    accept()
    text = repo.read(ACCEPTED)
    repo.commit({"tool.py": TOOL.replace(CALL, f"{guard}\n    {CALL}")})
    repo.on_main({ACCEPTED: text}, then="merge")
    assert workflow.run().status == status


def test_an_accepted_finding_takes_no_thread_from_another(keyless, accept, workflow, repo, panel):
    keyless()
    accept()
    text = repo.read(ACCEPTED)
    repo.commit({"app.py": APP})
    repo.on_main({ACCEPTED: text, ".github/autoresearch.yml": "max_comments: 1"}, then="merge")
    panel.attacks = [OPEN_DOOR]
    workflow.run()
    assert [thread.path for thread in workflow.pull.threads] == ["app.py"]


@pytest.mark.parametrize(
    ("again", "is_same", "expected"),
    [
        (None, False, (0, 0)),
        ({"title": "No role check"}, False, (0, 0)),
        ({"title": "No role check", "quote": f"store.audit(request)\n    {DELETE}"}, False, (0, 0)),
        ({"title": "No role check", "quote": "def remove_user(", "cwe": 285}, True, (0, 0)),
        ({"title": "The ID is not validated", "cwe": 20}, False, (1, 1)),
        ({"title": "Logs passwords", "quote": "store.audit(request)"}, False, (1, 1)),
        ({"title": "No role check", "severity": "CRITICAL"}, True, (1, 1)),
    ],
)
def test_on_a_fresh_machine_another_wording_is_accepted_and_another_fault_is_not(
    audit, accept, repo, panel, forget, again, is_same, expected
):
    audit()
    accept()
    repo.commit({"app.py": f"import os\n\n\n{APP}"})
    forget()
    panel.attacks, panel.same = [OPEN_DOOR | again] if again else [], lambda *_: is_same
    run = audit()
    assert (run.status, len(run.titles)) == expected
    assert counts(run)[2] >= ("severity" not in (again or {}))


def test_an_expired_finding_comes_back_even_if_the_model_misses_it(audit, accept, repo, panel, forget):
    audit()
    accept("--all", "--until", "2999-01-01")
    repo.commit({ACCEPTED: repo.read(ACCEPTED).replace("2999", "2020")})
    forget()
    panel.attacks = []
    assert audit().titles == [OPEN_DOOR["title"]]


def test_accepting_costs_no_call(audit, accept, repo, model):
    audit()
    accept()
    repo.commit()
    model.requests.clear()
    assert (audit().status, model.requests) == (0, [])


def test_findings_can_come_from_an_audit_that_ran_elsewhere(cli, audit, accept, repo, forget):
    repo.commit({"tool.py": TOOL, "config.py": f'TOKEN = "{TOKEN}"\n'})
    report = audit().folder / "review.json"
    accept()
    expected = repo.read(ACCEPTED)
    repo.write({ACCEPTED: None})
    forget()
    assert "has not been audited" in cli("accept", "--all", "--reason", "Known").err
    accept("--all", "--from", report)
    assert repo.read(ACCEPTED) == expected and expected.count("- id:") == 3


@pytest.mark.parametrize(
    "files",
    [
        {"tool.py": TOOL.replace(CALL, f"{CALL}  # nosec")},
        {"tool.py": TOOL.replace(CALL, f"{CALL}  # autoresearch: ignore")},
        {"tool.py": TOOL.replace(CALL, f"# autoresearch: ignore\n    {CALL}")},
        {"tool.py": f'TOKEN = "{TOKEN}"  # pragma: allowlist secret\n'},
        {
            "tool.py": None,
            ".github/workflows/a.yml": WORKFLOW.replace('}}"', '}}" # zizmor: ignore[template-injection]'),
        },
    ],
)
def test_a_committed_comment_accepts_a_hit(keyless, repo, files):
    repo.commit(files)
    run = keyless()
    assert (run.status, counts(run)) == (0, (0, 0, 1, 0, 0))
    assert "This change adds" not in page(run, "review.json")
    (result,) = json.loads(page(run, "review.sarif"))["runs"][0]["results"]
    assert result["suppressions"][0]["kind"] == "inSource"


def test_a_comment_accepts_only_what_it_names_and_only_while_it_is_there(keyless, repo):
    keyless()
    repo.commit({"tool.py": TOOL.replace(CALL, f"{CALL}  # nosec")})
    assert counts(keyless()) == (0, 0, 1, 0, 0)
    repo.edit("tool.py", "nosec", "noqa: E501")
    assert counts(keyless()) == (0, 1, 0, 0, 0)


@pytest.mark.parametrize(
    ("comment", "status"),
    [
        ("autoresearch: ignore", 0),
        ("autoresearch: ignore[cwe-862]", 0),
        ("autoresearch: ignore[CWE-89]", 1),
        ("nosec", 1),
    ],
)
def test_only_our_own_comment_accepts_a_models_finding(audit, repo, comment, status):
    repo.edit("app.py", DELETE, f"{DELETE}  # {comment}")
    assert audit().status == status


def test_sarif_marks_what_the_file_accepts(keyless, accept, repo):
    keyless()
    accept()
    repo.commit({"copy.py": TOOL})
    results = json.loads(keyless("--format", "sarif").out)["runs"][0]["results"]
    mark = {"kind": "external", "status": "accepted", "justification": "Only staff can reach it"}
    assert [result["suppressions"] for result in results] == [[], [mark]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--all"], "needs a reason"),
        (["--all", "--reason", " "], "needs a reason"),
        (["--reason", "x"], "either the IDs"),
        (["0123456789ab", "--reason", "x"], "No open finding has the ID"),
        (["a", "--reason", "x"], "too short"),
        (["--all", "--reason", "x", "--until", "03/04/2999"], "YYYY-MM-DD"),
        (["--all", "--reason", "x", "--until", "2020-01-01"], "has passed"),
        (["--all", "--reason", "x", "--from", "tool.py"], "is not an Autoresearch report"),
        (["--all", "--reason", "x", "--from", "missing.json"], "cannot be read"),
    ],
)
def test_a_bad_request_writes_nothing(cli, keyless, repo, arguments, message):
    keyless()
    run = cli("accept", *arguments)
    assert run.status == 2 and message in run.err and not (repo.folder / ACCEPTED).exists()


@pytest.mark.parametrize(
    ("text", "status"), [("version: 2\naccepted: {}\n", 3), ("version: 1\naccepted: [x\n", 2)]
)
def test_a_file_that_cannot_be_read_stops_the_audit_and_is_never_overwritten(
    cli, keyless, repo, text, status
):
    keyless()
    repo.commit({ACCEPTED: text})
    for run in (keyless(), cli("accept", "--all", "--reason", "Known")):
        assert run.status == status and ACCEPTED in run.err
    assert repo.read(ACCEPTED) == text


def test_a_pull_request_takes_the_file_from_its_base(keyless, accept, workflow, repo):
    keyless()
    accept()
    text = repo.read(ACCEPTED)
    repo.commit()
    run = workflow.run()
    notes = " ".join(run.json["notes"])
    assert run.status == 1 and f"This change edits `{ACCEPTED}`" in notes and "it accepts 1 finding" in notes
    repo.on_main({ACCEPTED: text}, then="merge")
    run = workflow.run()
    assert (run.status, len(run.json["accepted"]), run.json["notes"]) == (0, 1, [])


def test_debug_on_a_pull_request_takes_up_no_accepted_finding(keyless, accept, workflow, repo, panel, model):
    keyless()
    accept()
    text = repo.read(ACCEPTED)
    repo.commit()
    repo.on_main({ACCEPTED: text}, then="merge")
    assert len(workflow.run().json["accepted"]) == 1
    model.requests.clear()
    reply = workflow.say("/autoresearch debug").reply
    assert (model.requests, "tool.py" in reply) == ([], False)


def test_the_ship_job_lists_what_is_accepted_without_parsing_code(
    keyless, accept, workflow, repo, monkeypatch
):
    """Its environment has no grammars."""
    keyless()
    accept()
    text = repo.read(ACCEPTED)
    repo.commit()
    repo.on_main({ACCEPTED: text, ".github/autoresearch.yml": "gates: [predict, security]"}, then="merge")
    run = workflow.run

    def without_grammars(*job, **more):
        if job == ("ship",):
            monkeypatch.delattr(SymbolIndex, "outline")
        return run(*job, **more)

    workflow.run = without_grammars
    ship = workflow.run_all()
    assert (ship.outputs["verdict"], "Only staff can reach it" in ship.job_summary) == ("PASS", True), (
        ship.err
    )


@pytest.mark.parametrize(
    "files",
    [
        {"tool.py": f"{TOOL}    {CALL}\n"},
        {"tool.py": TOOL.replace(CALL, f"{CALL}\n    {CALL}  # nosec")},
        {"copy.py": TOOL},
    ],
)
def test_a_change_cannot_pass_off_a_copy_as_the_accepted_code(cli, keyless, accept, repo, files):
    keyless()
    accept()
    base = repo.commit()
    repo.commit(files)
    assert cli("security", "--base", base, "--no-model").status == 1


@pytest.mark.parametrize(
    ("text", "status"), [(f"import os\n\n\n{APP}", 0), (APP.replace("store.audit", "str"), 1)]
)
def test_a_change_may_move_accepted_code_and_not_alter_what_guards_it(
    cli, audit, accept, repo, panel, text, status
):
    audit()
    accept()
    base = repo.commit()
    repo.commit({"app.py": text})
    panel.attacks = [OPEN_DOOR | {"title": "No role check"}]
    assert cli("security", "--base", base).status == status


def test_a_broken_file_on_the_base_accepts_nothing_and_stops_no_change(cli, repo):
    repo.on_main({ACCEPTED: "accepted: [x\n"})
    repo.commit({"tool.py": TOOL})
    run = cli("security", "--no-model")
    assert run.status == 1 and "No finding counts as accepted" in run.out
    repo.commit({"tool.py": "print(1)\n"})
    assert cli("security", "--no-model").status == 0
