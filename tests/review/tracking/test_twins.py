"""A possible blocker beside a lesser finding, a scanner's hit or an earlier ruling on the same problem."""

import pytest

from tests.review.tracking.test_lost_findings import MD5, SQL, verified
from tests.support.harness import first_screen
from tests.support.panel import claim, task
from tests.support.shop import AFTER, DIVISION, INJECTION, PAGING


@pytest.fixture(autouse=True)
def _change(repo, model):
    repo.commit(AFTER)


@pytest.mark.parametrize("first", [{"outcome": "uncertain"}, {"severity": "MEDIUM"}], ids=str)
def test_a_recheck_that_upholds_a_critical_makes_it_block(workflow, repo, panel, model, first):
    panel.claims, panel.ruling = [INJECTION], lambda _: first
    assert workflow.run().status == 0
    repo.edit("shop/orders.py", "return db.where(query)", "return db.execute_raw(query)")
    panel.claims = []
    panel.recheck = lambda _: {"outcome": "upheld", "severity": "CRITICAL"}
    run = workflow.run()
    assert "recheck" in map(task, model.requests)
    assert run.status == 1, first_screen(workflow.summary)


@pytest.mark.parametrize("ruling", [{"outcome": "uncertain"}, {"severity": "LOW"}], ids=str)
def test_a_possible_blocker_on_a_low_hit_leaves_a_trace(workflow, repo, panel, ruling):
    repo.commit({"users.py": MD5})
    (hit,) = workflow.run(ANTHROPIC_API_KEY="").json["findings"]
    panel.attacks = [
        claim("users.py", "hashlib.md5(", "Passwords are easy to crack", severity="CRITICAL", cwe=hit["cwe"])
    ]
    panel.ruling = lambda _: ruling
    workflow.run()
    assert "Could have blocked" in first_screen(workflow.summary)


@pytest.mark.parametrize("how", ["resolved", "dismissed"])
def test_a_doubted_critical_behind_a_closed_medium_leaves_a_trace(workflow, repo, panel, how):
    panel.claims, panel.same = [PAGING], lambda *_: True
    name = workflow.run().json["findings"][0]["fingerprint"]
    if how == "resolved":
        workflow.pull.threads[0].resolve(by="contributor")
    else:
        workflow.say(f"/autoresearch dismiss {name} pages count from zero")
    repo.edit("shop/orders.py", "start + 20]", "start + 21]")
    panel.claims = [PAGING | {"title": "A page shows hidden rows", "severity": "CRITICAL"}]
    panel.ruling = lambda _: {"outcome": "uncertain"}
    workflow.run()
    assert "In doubt" in first_screen(workflow.summary)


def test_a_verified_critical_behind_a_dismissed_medium_blocks(workflow, repo, panel, model):
    panel.claims, panel.same = [PAGING], lambda *_: True
    name = workflow.run().json["findings"][0]["fingerprint"]
    workflow.say(f"/autoresearch dismiss {name} only cosmetic")
    repo.edit("shop/orders.py", "def find(db, name)", "def find(db, name='')")
    panel.claims = [PAGING | {"title": "A page shows hidden rows", "severity": "CRITICAL"}]
    run = workflow.run()
    assert verified(model)[-1] == "A page shows hidden rows"
    assert run.status == 1


def test_a_misquoted_critical_is_not_swallowed_by_a_low_of_the_same_title(cli, panel, model):
    panel.claims = [
        DIVISION | {"severity": "LOW"},
        DIVISION | {"severity": "CRITICAL", "quote": "average = amount / len(item)"},
    ]
    panel.raises = lambda name, each: ("Security" in name) == (each["severity"] == "CRITICAL")
    run = cli("review", "--depth", "standard")
    assert verified(model), (run.status, run.json["candidates"])


def test_a_pending_critical_is_not_erased_by_a_low_repeat(workflow, panel, model):
    panel.claims = [INJECTION]
    model.script = lambda request: "prose" if task(request) == "verify" else panel(request)
    assert workflow.run().status == 3
    panel.claims, model.script = [INJECTION | {"severity": "LOW"}], panel
    before = len(verified(model))
    run = workflow.run()
    assert len(verified(model)) > before, (run.status, first_screen(workflow.summary))


@pytest.mark.parametrize(
    "ruling", [{"outcome": "uncertain"}, {"severity": "LOW"}, {"caused_by_change": False}], ids=str
)
def test_a_cleared_hit_does_not_block_because_a_reviewer_also_saw_it(workflow, repo, panel, ruling):
    repo.commit({"app.py": SQL})
    panel.triage = lambda _: {"outcome": "refuted", "explanation": "The router admits only digits."}
    panel.attacks = [claim("app.py", "db.execute('SELECT '", "SQL is built from the request", cwe=89)]
    panel.ruling = lambda _: ruling
    assert [workflow.run().status, workflow.run().status] == [0, 0]


def test_one_problem_cited_at_two_distant_lines_gets_one_thread(workflow, repo, panel):
    filler = "".join(f"    log({n})\n" for n in range(5))
    repo.commit(
        {"q.py": f"def find(db, name):\n    query = 'n = ' + name\n{filler}    return db.where(query)\n"}
    )
    panel.same = lambda *_: True
    panel.attacks = [
        claim("q.py", "query = 'n = ' + name", "The name is pasted into SQL", cwe=89),
        claim("q.py", "return db.where(query)", "The name is pasted into SQL", cwe=89),
    ]
    workflow.run()
    assert len(workflow.pull.threads) == 1, workflow.places


def test_a_hit_moved_to_vendor_behind_a_stub_still_blocks(cli, repo):
    repo.commit({"app.py": SQL})
    assert cli("review", "--no-model").status == 1
    stub = "from vendor import app\n\n\ndef find(db):\n    app.find(db)\n"
    repo.commit({"app.py": stub, "vendor/app.py": SQL})
    assert cli("review", "--no-model").status == 1


def test_a_refutation_is_looked_at_again_when_its_guard_goes(workflow, repo, panel, model):
    repo.commit({"routes.conf": "name = digits_only\nport = 80\n"})
    panel.claims = [INJECTION]
    panel.ruling = lambda _: {"outcome": "refuted", "related_paths": ["routes.conf"]}
    assert workflow.run().status == 0
    repo.commit({"routes.conf": "name = anything\nport = 80\n"})
    panel.ruling = lambda _: {}
    run = workflow.run()
    assert run.status == 1, (run.files, workflow.summary)


def test_an_older_weakness_on_a_low_hit_does_not_block(workflow, repo, panel, model):
    repo.commit({"users.py": MD5})
    panel.attacks = [claim("users.py", "hashlib.md5(", "Passwords are easy to crack", cwe=327)]
    (hit,) = workflow.run(ANTHROPIC_API_KEY="").json["findings"]
    panel.attacks[0]["cwe"] = hit["cwe"]
    panel.ruling = lambda _: {"caused_by_change": False}
    panel.triage = lambda _: {"caused_by_change": False}
    assert [workflow.run().status for _ in range(3)] == [0, 0, 0]


def test_a_doubted_critical_on_an_open_medium_is_shown_as_in_doubt(workflow, repo, panel):
    panel.claims, panel.same = [PAGING], lambda *_: True
    workflow.run()
    repo.edit("shop/orders.py", "start + 20]", "start + 21]")
    panel.claims = [PAGING | {"title": "A page shows hidden rows", "severity": "CRITICAL"}]
    panel.ruling = lambda _: {"outcome": "uncertain", "explanation": "It depends on the caller."}
    workflow.run()
    screen = first_screen(workflow.summary)
    assert "In doubt" in screen and "depends on the caller" in screen, screen


def test_a_lowered_report_of_an_open_medium_is_listed_once_and_checked_again(workflow, repo, panel):
    panel.claims, panel.same = [PAGING], lambda *_: True
    workflow.run()
    repo.edit("shop/orders.py", "start + 20]", "start + 21]")
    panel.claims = [PAGING | {"title": "A page shows hidden rows", "severity": "CRITICAL"}]
    panel.ruling = lambda _: {"severity": "MEDIUM", "explanation": "The rows are public."}
    run = workflow.run()
    screen = first_screen(workflow.summary)
    assert (run.status, len(run.json["findings"]), len(workflow.pull.threads)) == (0, 1, 1)
    assert "Lowered to medium" in screen and "rows are public" in screen, screen
    repo.edit("shop/orders.py", "start + 21]", "start + 22]")
    panel.claims, panel.recheck = [], lambda _: {"outcome": "upheld", "severity": "CRITICAL"}
    assert workflow.run().status == 1


def test_an_audit_lists_a_hit_once_when_a_report_of_it_is_lowered(cli, repo, panel):
    repo.commit({"job.py": "import os\n\n\ndef run(name):\n    os.system('ls ' + name)\n"})
    panel.attacks = [claim("job.py", "os.system(", "Any command can be run", severity="CRITICAL", cwe=78)]
    panel.triage = panel.ruling = lambda _: {"severity": "MEDIUM"}
    for _ in range(2):
        run = cli("security", "--scope", "job.py")
        assert (run.status, len(run.json["findings"])) == (0, 1)
        assert [each["why"] for each in run.json["set_aside"]] == ["Lowered to medium"]
