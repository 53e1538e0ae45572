"""Ways in which a finding could be lost between the model and the verdict, each beside its harmless twin."""

import re

import pytest

from autoresearch.domain.candidates import Fate
from autoresearch.review.tracking.account import Trace, account, unaccounted
from autoresearch.settings.severity import Severity
from tests.support.findings import finding
from tests.support.harness import first_screen
from tests.support.panel import analysed, answer, claim, persona, shown, task
from tests.support.shop import AFTER, DIVISION, INJECTION, PAGING

SQL = "from flask import request\n\n\ndef find(db):\n    db.execute('SELECT ' + request.args['n'])\n"
MD5 = "import hashlib\n\n\ndef store(password):\n    return hashlib.md5(password).hexdigest()\n"


@pytest.fixture(autouse=True)
def _change(repo, model):
    repo.commit(AFTER)


def blockers(run):
    return sorted(found["title"] for found in run.json["findings"] if found["blocking"])


def fates(run):
    return {candidate["title"]: candidate["fate"] for candidate in run.json["candidates"]}


def verified(model):
    return [re.search(r", [A-Z]+: (.+)", r.question)[1] for r in model.requests if task(r) == "verify"]


def test_every_candidate_has_one_fate_in_the_json_and_the_run_folder(cli, panel, repo):
    repo.commit({"app.py": SQL})
    reworded = DIVISION | {"title": "No items, and it raises"}
    minor = claim("shop/cart.py", "names.sort()", "Case decides the order", severity="LOW")
    invented = claim("shop/cart.py", "cache.flush(all)", "The cache is flushed", severity="LOW")
    panel.claims = [DIVISION, reworded, INJECTION, minor, invented]
    panel.same = lambda *titles: set(titles) == {DIVISION["title"], reworded["title"]}
    panel.ruling = lambda title: (
        {"outcome": "refuted", "explanation": "It is escaped."} if "SQL" in title else {}
    )
    run = cli("review")
    assert fates(run) == {
        "Request data reaches a SQL query": "posted",
        DIVISION["title"]: "posted",
        reworded["title"]: "duplicate",
        INJECTION["title"]: "refuted",
        minor["title"]: "folded",
        invented["title"]: "refuted",
    }
    assert all(candidate["reason"] for candidate in run.json["candidates"])
    rows = (run.folder / "candidates.tsv").read_text().splitlines()
    assert len(rows) == 7 and any(
        f"refuted\tCRITICAL\tshop/orders.py:2\t{INJECTION['title']}\tIt is escaped." in r for r in rows
    )


@pytest.mark.parametrize("trace", [{}, {"became": "lost"}, {"became": "lost", "fate": Fate.DUPLICATE}])
def test_a_possible_blocker_with_no_fate_is_named(trace):
    records = account(
        [Trace(finding(), **trace), Trace(finding(severity="LOW", title="Minor"))], [], Severity.HIGH
    )
    (problem,) = unaccounted("predict", records, [], Severity.HIGH)
    assert ("It breaks" in problem, "Minor" in problem) == (True, False)


def test_a_blocker_whose_verifier_failed_is_verified_later_though_nobody_mentions_it(workflow, panel, model):
    panel.claims = [DIVISION]
    model.script = lambda request: "prose" if task(request) == "verify" else panel(request)
    run = workflow.run()
    assert (run.status, fates(run), DIVISION["title"] in run.reason) == (
        3,
        {DIVISION["title"]: "unaccounted"},
        True,
    )
    panel.claims, model.script = [], panel
    assert (blockers(workflow.run()), workflow.places) == ([DIVISION["title"]], [("shop/cart.py", 6)])


@pytest.mark.parametrize(
    "slip",
    [
        *({"path": path} for path in ("b/shop/cart.py", "/work/shop/cart.py", "cart.py", "Shop\\Cart.py")),
        *({"path": path} for path in ("`shop/cart.py:6`", "shop/orders.py", "shop/basket.py")),
        *(
            {"quote": quote}
            for quote in ("average = ... / len(items)", "average = amount / …", "+    average = amount")
        ),
        {"quote": "```python\naverage = amount / len(items)\n```"},
        {"quote": "average = amount / len(item)"},
    ],
    ids=str,
)
def test_a_slip_in_a_path_or_a_quote_is_placed(cli, panel, slip):
    panel.claims = [DIVISION | slip | {"because_of": "shop/cart.py"}]
    panel.ruling = lambda _: {"outcome": "upheld"}
    (found,) = cli("review").json["findings"]
    assert (found["path"], found["line"], found["blocking"]) == ("shop/cart.py", 6, True)
    assert found["suggestion"] is None or "path" in slip


@pytest.mark.parametrize(
    ("ruling", "status", "places"),
    [
        ({"outcome": "upheld"}, 1, []),
        ({"outcome": "upheld", "quote": DIVISION["quote"]}, 1, [("shop/cart.py", 6)]),
        ({"outcome": "refuted"}, 0, []),
    ],
)
def test_a_blocker_that_cannot_be_placed_is_verified_all_the_same(
    workflow, panel, model, ruling, status, places
):
    panel.claims = [
        DIVISION | {"path": "nowhere.py", "quote": "the mean of the prices", "because_of": "shop/cart.py"}
    ]
    panel.ruling = lambda _: ruling
    for _ in range(2):
        assert (workflow.run().status, workflow.places) == (status, places)
        assert DIVISION["title"] in first_screen(workflow.summary)
    assert verified(model) == [DIVISION["title"]]


@pytest.mark.parametrize("how", ["resolved", "dismissed"])
def test_a_closed_thread_does_not_shield_its_line(workflow, repo, panel, how):
    panel.claims = [PAGING]
    name = workflow.run().json["findings"][0]["fingerprint"]
    if how == "resolved":
        workflow.pull.threads[0].resolve(by="contributor")
    else:
        workflow.say(f"/autoresearch dismiss {name} pages count from zero")
    repo.edit("shop/orders.py", "def find(db, name)", "def find(db, name='')")
    panel.claims = [PAGING | {"title": "A negative page shows hidden rows", "severity": "CRITICAL"}]
    assert (blockers(workflow.run()), len(workflow.pull.threads)) == ([panel.claims[0]["title"]], 2)


def test_a_dismissed_blocker_stays_dismissed_in_new_words(workflow, repo, panel, model):
    panel.claims, panel.same = [DIVISION], lambda one, other: True
    workflow.say(
        f"/autoresearch dismiss {workflow.run().json['findings'][0]['fingerprint']} carts are never empty"
    )
    repo.edit("shop/cart.py", "def total(items):\n", "def total(items):\n    # In cents.\n")
    panel.claims = [DIVISION | {"title": "No items, and it raises", "severity": "CRITICAL"}]
    run = workflow.run()
    assert (run.status, list(fates(run).values()), len(workflow.pull.threads)) == (0, ["duplicate"], 1)
    assert verified(model)[-1] == "No items, and it raises"


def test_a_second_bug_that_overlaps_a_blocker_is_a_finding_of_its_own(workflow, repo, panel):
    panel.claims = [DIVISION]
    first = workflow.run().json["findings"][0]["fingerprint"]
    repo.edit("shop/cart.py", "amount + tax_on(amount), average", "amount - tax_on(amount), average")
    panel.claims = [claim("shop/cart.py", f"{DIVISION['quote']}\n    return amount -", "Tax is subtracted")]
    assert len(blockers(workflow.run())) == 2
    workflow.say(f"/autoresearch dismiss {first} carts are never empty")
    assert blockers(workflow.run()) == ["Tax is subtracted"]


@pytest.mark.parametrize("severity", ["HIGH", "MEDIUM", "LOW"])
@pytest.mark.parametrize("one_edit", [False, True])
def test_two_reports_on_a_line_are_one_only_if_a_verifier_says_so(cli, panel, model, severity, one_edit):
    titles = ("`number` is not checked for being negative", "`number` is not checked for being a string")
    panel.claims = [PAGING | {"title": title, "severity": severity} for title in titles]
    panel.ballot = lambda *_: {"same_as": "F1"}
    panel.same = lambda one, other: one_edit
    run = cli("review")
    assert len({found["fingerprint"] for found in run.json["findings"]}) == (1 if one_edit else 2)
    assert len(verified(model)) == (1 if one_edit or severity == "LOW" else 2)


def test_two_batches_that_report_one_problem_make_one_thread(workflow, repo, panel):
    filler = "".join(f"value_{n} = compute({n}, 'some words to fill a line')\n" for n in range(1500))
    repo.commit({"auth/a.py": filler, "util/b.py": filler})
    panel.same = lambda one, other: True
    panel.claims = [
        DIVISION | {"title": f"It breaks {path}", "because_of": path} for path in ("auth/a.py", "util/b.py")
    ]
    run = workflow.run()
    assert (sorted(fates(run).values()), workflow.places) == (["duplicate", "posted"], [("shop/cart.py", 6)])


@pytest.mark.parametrize("to", ["vendor/orders.py", "shop/orders.min.js", "ignored/orders.py", "orders.lock"])
@pytest.mark.parametrize("reworded", [False, True])
def test_moving_a_blocker_where_nobody_looks_does_not_clear_it(workflow, repo, panel, to, reworded):
    repo.configure("paths: {ignore: ignored/}")
    panel.claims = [INJECTION]
    workflow.run()
    text = AFTER["shop/orders.py"]
    repo.commit({"shop/orders.py": None, to: text.replace("query", "q") if reworded else text})
    assert [workflow.run().status, workflow.run().status] == [1, 1]
    repo.commit({to: None})
    panel.recheck = lambda _: {"outcome": "refuted"}
    assert workflow.run().status == 0


def test_nor_does_it_clear_a_scanners_hit(cli, repo):
    repo.commit({"app.py": SQL})
    assert cli("review", "--no-model").status == 1
    repo.commit({"app.py": None, "vendor/app.py": SQL})
    assert [cli("review", "--no-model").status for _ in range(2)] == [1, 1]
    repo.commit({"vendor/app.py": None})
    assert cli("review", "--no-model").status == 0


def test_but_the_base_branch_may_ignore_its_file(workflow, repo, panel):
    panel.claims = [INJECTION]
    workflow.run()
    repo.configure("paths: {ignore: orders.py}")
    assert workflow.run().status == 0


@pytest.mark.parametrize(("mode", "kind"), [("120000", "symbolic link"), ("160000", "submodule")])
def test_a_file_that_gives_way_to_a_link_is_reviewed_as_removed(cli, repo, panel, model, mode, kind):
    target = repo.git("rev-parse", "HEAD:README.md" if mode == "120000" else "HEAD")
    for path in ("shop/tax.py", "shop/new"):
        repo.git("update-index", "--add", "--cacheinfo", f"{mode},{target},{path}")
    repo.git("commit", "-m", "Link")
    panel.claims = [claim("shop/tax.py", "return amount // 5", "The tax is gone")]
    run = cli("review", "--head", "HEAD")
    assert (run.status, run.files["shop/tax.py"], run.files["shop/new"]) == (1, "reviewed", "skipped")
    assert f"A {kind} now has this path.\n1-|def tax_on" in model.requests[0].context


def test_blockers_come_first_then_severity_then_evidence(cli, panel):
    doubted = claim("shop/cart.py", "names.sort()", "The order is lost", severity="CRITICAL")
    panel.claims = [PAGING, doubted, DIVISION, INJECTION]
    panel.ballot = lambda name, title, _: (
        {"vote": "abstain"} if "SQL" in title and "Security" not in name else {}
    )
    panel.ruling = lambda title: {"outcome": "uncertain"} if "order" in title else {}
    assert cli("review").titles == [each["title"] for each in (INJECTION, DIVISION, doubted, PAGING)]


def test_addresses_are_readable_except_in_predicts_report_files(workflow, repo, panel):
    repo.commit({"net.cs": '[assembly: AssemblyVersion("1.2.0.0")]\n'})
    panel.claims = [claim("net.cs", "AssemblyVersion(", "Bind to 10.0.0.5, not 10.0.0.50")]
    run = workflow.run()
    assert "10.0.0.5, not 10.0.0.50" in workflow.pull.threads[0].comment.body
    assert "1.2.0.0" in run.json["findings"][0]["code"]
    report = (run.folder / "findings.md").read_text()
    assert ("10.0.0.5" in report, "1.2.0.0" in report) == (False, True)


@pytest.mark.parametrize("misses_goal", [True, False])
def test_a_change_that_misses_its_own_goal_is_told_so_and_not_blocked(workflow, panel, misses_goal):
    panel.claims = [INJECTION]
    panel.ruling = lambda _: {"caused_by_change": False, "misses_goal": misses_goal}
    assert (workflow.run().status, len(workflow.pull.threads)) == (0, misses_goal)


def nine_bugs(repo):
    repo.commit({f"part{n}.py": f"def f():\n    return broken_{n}()\n" for n in range(9)})
    return [claim(f"part{n}.py", f"broken_{n}()", f"Part {n} crashes") for n in range(9)]


@pytest.mark.parametrize("obeys_the_limit", [False, True])
@pytest.mark.parametrize("gate", ["lead", "analyse", "probe"])
def test_no_cap_drops_a_possible_blocker(cli, repo, panel, model, obeys_the_limit, gate):
    repo.configure(f"predict: {{budget: 5}}\ndepth: {'auto' if gate == 'lead' else 'standard'}")
    claims = nine_bugs(repo)

    def script(request):
        if task(request) != gate:
            return panel(request)
        limit = int(re.findall(r"(?:`findings` with at most|limit is now) (\d+)", request.question)[-1])
        left = [each for each in claims if each["title"] not in request.question]
        return panel(request) | {"findings": left[:limit] if obeys_the_limit else claims}

    model.script = script
    run = cli("review")
    assert (len(blockers(run)), set(run.files.values())) == (9, {"reviewed"})


def test_a_reviewer_whose_list_never_ends_leaves_the_gate_unfinished(cli, panel, model):
    def endless(request):
        if task(request) != "analyse" or "Devil" not in persona(request):
            return panel(request)
        limit = int(re.findall(r"(?:`findings` with at most|limit is now) (\d+)", request.question)[-1])
        return answer(findings=[PAGING] * limit)

    model.script = endless
    run = cli("review", "--depth", "deep")
    assert (run.status, "reached its limit on findings" in run.reason) == (3, True)


@pytest.mark.parametrize(
    ("ruling", "said"),
    [
        ({"outcome": "refuted"}, "Refuted"),
        ({"outcome": "uncertain"}, "In doubt"),
        ({"severity": "LOW"}, "Lowered to low"),
        ({"caused_by_change": False}, "Older than this change"),
    ],
)
def test_what_could_have_blocked_is_on_the_first_screen_with_its_reason(workflow, cli, panel, ruling, said):
    panel.claims = [INJECTION, PAGING]
    panel.ruling = lambda _: ruling | {"explanation": "Only staff can call it."}
    for _ in range(2):
        assert workflow.run().status == 0
        (line,) = [line for line in first_screen(workflow.summary).split("\n") if line.startswith("- **")]
        assert line.startswith(f"- **{said}:** {INJECTION['title']} (critical)") and "Only staff" in line
    assert f"{said}: {INJECTION['title']}" in cli("review").out


def test_so_is_a_scanners_hit_that_the_model_cleared(workflow, repo, panel):
    repo.commit({"app.py": SQL})
    panel.triage = lambda _: {"outcome": "refuted", "explanation": "The router admits only digits."}
    for _ in range(2):
        assert workflow.run().status == 0
        screen = first_screen(workflow.summary)
        assert "**Refuted:** Request data reaches a SQL query (high)" in screen and "only digits" in screen
        assert "1 possible blocker cleared." in screen


@pytest.mark.parametrize("severity", ["HIGH", "MEDIUM"])
def test_a_reviewer_can_raise_a_known_finding(workflow, repo, panel, model, severity):
    repo.commit({"users.py": MD5})
    (hit,) = workflow.run(ANTHROPIC_API_KEY="").json["findings"]
    panel.attacks = [
        claim("users.py", "hashlib.md5(", "Passwords are easy to crack", severity=severity, cwe=hit["cwe"])
    ]
    for _ in range(2):
        (found,) = workflow.run().json["findings"]
        assert (hit["severity"], found["severity"], found["fingerprint"]) == (
            "LOW",
            severity,
            hit["fingerprint"],
        )
    asked = next(request.question for request in model.requests if task(request) == "lead")
    assert "only if it is worse" in asked and "users.py:5 (low)" in asked
    assert workflow.places == [("users.py", 5)]


@pytest.mark.parametrize(("length", "whole"), [(14_000, True), (59_000, True), (70_000, False)])
def test_guidelines_are_sent_whole_or_the_cut_is_reported(cli, repo, model, length, whole):
    repo.on_main(
        {"AGENTS.md": "A rule.\n" * (length // 8) + "The last rule.\n", "CLAUDE.md": "See AGENTS.md.\n"}
    )
    notes = " ".join(cli("review", "--depth", "shallow").json["notes"])
    context = model.requests[0].context
    assert ("The last rule." in context, "See AGENTS.md." in context, "`AGENTS.md`" in notes) == (
        whole,
        True,
        not whole,
    )


@pytest.mark.parametrize(
    "declared", ["dependencies=[Depends(require_admin)]", "dependencies=[Depends(staff)]", ""]
)
def test_the_index_never_says_that_a_route_is_open(cli, repo, model, declared):
    repo.commit({"api.py": f'@router.get("/users", {declared})\ndef users():\n    return []\n'})
    cli("review", "--depth", "shallow")
    assert "api.py" in analysed(model.requests) and "api.py" in shown(model.requests[0])
    (fact,) = re.findall(r"Route at api.py:1: GET /users(.*)", model.requests[0].context)
    assert fact in ("", " (its declaration names require_admin)" if "admin" in declared else "")
