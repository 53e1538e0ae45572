"""The security gate as a whole: real scanners, the scripted model, and the life of what they find."""

import json
import zlib
from collections import Counter

import pytest

from autoresearch.commands.security.report import security_score
from autoresearch.domain.threats import Owasp, Stride
from autoresearch.github.markers import Marker, decode
from autoresearch.review.reviewers.red_team import attackers
from tests.fakes.model import Stop
from tests.support.panel import claim, task

INJECTED = """\
from flask import request


def find(db):
    return db.execute("SELECT * FROM orders WHERE name = '" + request.args["name"] + "'")
"""
SAFE = INJECTED.replace("""'" + request.args["name"] + "'")""", '?", [request.args["name"]])')
UNKNOWN = "import subprocess\n\n\ndef run(command):\n    subprocess.run(command, shell=True)\n"
TOKEN = "ghp_" + "q8Zk3Rv7Lm2Xw9Tb4Nc6Hd1Jf5Sg0Yp8Ue3A"
SQL = claim("app.py", "return db.execute(", "Anyone can read every order", category="security", cwe=89)
ACCESS = claim(
    "app.py",
    "def find(db):",
    "Orders need no sign-in",
    category="security",
    owasp="Broken Access Control",
    stride="Spoofing",
)


pytestmark = pytest.mark.usefixtures("model")


def security(run):
    return run.json["gates"]["security"]


def test_the_scanners_need_no_key_but_the_gate_says_what_is_missing(cli, repo, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    repo.commit({"app.py": SAFE})
    assert cli("security").status == 3
    assert security(cli("security", "--no-model"))["reason"] == "No findings. Only the scanners looked."
    repo.commit({"app.py": INJECTED})
    (finding,) = cli("security", "--no-model").json["findings"]
    assert (finding["blocking"], finding["evidence_level"], finding["cwe"], finding["owasp"]) == (
        True,
        "verified",
        89,
        "Injection",
    )


def test_a_change_gets_a_threat_model_and_one_probe_from_each_persona(cli, repo, panel, model):
    repo.commit({"app.py": SAFE})
    panel.attacks = [ACCESS, claim("app.py", "not in the file", "Invented")]
    run = cli("security")
    assert Counter(map(task, model.requests)) == {"map": 1, "probe": 4, "verify": 2}
    assert all(
        "> HTTP to SQL" in r.question and ACCESS["title"] not in r.question
        for r in model.requests
        if task(r) == "probe"
    )
    assert (run.status, run.titles) == (1, [ACCESS["title"]])
    assert json.loads((run.folder / "handoff.json").read_text())["summary"]["security_score"] == 81
    assert "| Broken Access Control | yes | 1 |" in (run.folder / "coverage.md").read_text()
    assert "open to all" in (run.folder / "attack-surface.md").read_text()
    assert "- Orders" in (run.folder / "threat-model.md").read_text()
    model.requests.clear()
    assert (cli("security").status, model.requests) == (1, [])


@pytest.mark.parametrize(("limit", "probes"), [("15", 15), ("6", 6), ("unlimited", 16)])
def test_a_scope_is_probed_for_what_is_still_uncovered(cli, panel, model, limit, probes):
    def one_category_at_a_time(request):
        reply = panel(request)
        return reply | {"examined": reply.get("examined", [])[:1]}

    model.script = one_category_at_a_time
    cli("security", "--scope", "shop/", "--iterations", limit)
    assert Counter(map(task, model.requests))["probe"] == probes


def test_the_personas_own_every_category_and_the_score_follows_its_formula():
    assert {category for seat in attackers() for category in seat.categories} == {*Owasp, *Stride}
    assert security_score({*list(Owasp)[:7], *list(Stride)[:3]}, 4) == 35 + 15 + 4
    assert security_score(set(), 25) == 20


def test_one_problem_found_three_times_is_one_comment(workflow, repo, panel):
    repo.commit({"app.py": INJECTED})
    panel.attacks, panel.claims = (
        [SQL],
        [SQL | {"title": "Quotes break the query", "category": "correctness"}],
    )
    run = workflow.run()
    assert (run.outputs["findings"], workflow.places) == ("1", [("app.py", 5)])


@pytest.mark.parametrize(
    ("depth", "who"), [("auto", "Lead"), ("auto", "Security Analyst"), ("standard", "Insider")]
)
def test_a_refusal_is_incomplete_and_keeps_the_scanners_findings(workflow, repo, panel, model, depth, who):
    repo.configure(f"depth: {depth}")
    repo.commit({"run.py": UNKNOWN})
    model.script = lambda r: (
        Stop("refusal", category="cyber") if f"You are the {who}" in r.question else panel(r)
    )
    run = workflow.run()
    assert (security(run)["result"], "cyber" in security(run)["reason"], len(run.titles)) == (
        "INCOMPLETE",
        True,
        1,
    )


@pytest.mark.parametrize(
    ("ruling", "severities"),
    [({"severity": "HIGH"}, ["HIGH"]), ({"outcome": "uncertain"}, ["MEDIUM"]), ({"outcome": "refuted"}, [])],
)
def test_the_model_raises_or_clears_a_hit_once(workflow, repo, panel, model, ruling, severities):
    repo.commit({"run.py": UNKNOWN})
    panel.triage = lambda _: ruling
    for calls in (1, 0):
        model.requests.clear()
        assert [finding["severity"] for finding in workflow.run().json["findings"]] == severities
        assert Counter(map(task, model.requests))["triage"] == calls
    repo.commit({"run.py": UNKNOWN + "\n\nrun(input())\n"})
    panel.triage = lambda _: {"severity": "HIGH"}
    assert workflow.run().status == 1


def test_a_hit_keeps_its_thread_through_a_rename_and_an_edit_until_it_is_fixed(workflow, repo, panel):
    repo.commit({"app.py": INJECTED})
    workflow.run()
    repo.commit({"app.py": None, "views.py": "# Views.\n" + INJECTED})
    workflow.run()
    repo.edit("views.py", "SELECT *", "SELECT id")
    workflow.run()
    repo.edit("views.py", "# Views.", "# The\n# views.")
    assert (workflow.run().status, len(workflow.pull.threads)) == (1, 1)
    repo.commit({"views.py": SAFE})
    panel.recheck = lambda _: {"outcome": "refuted"}
    assert (workflow.run().status, "**Fixed in" in workflow.pull.threads[0].comment.body) == (0, True)


def test_slipping_past_the_rule_does_not_fix_what_the_model_confirmed(workflow, repo, panel):
    repo.commit({"run.py": UNKNOWN})
    panel.triage = lambda _: {"severity": "HIGH"}
    workflow.run()
    repo.edit("run.py", "subprocess.run(command, shell=True)", "getattr(subprocess, 'getoutput')(command)")
    assert workflow.run().status == 1


def test_a_resolved_hit_stays_dismissed(workflow, repo):
    repo.commit({"run.py": UNKNOWN})
    workflow.run()
    workflow.pull.threads[0].resolve()
    workflow.run()
    repo.commit({"run.py": "# Runs things.\n" + UNKNOWN})
    assert (workflow.run().titles, len(workflow.pull.threads)) == ([], 1)


def test_a_suppression_that_the_change_adds_is_shown(workflow, repo):
    repo.commit({"app.py": INJECTED.rstrip() + "  # noqa: S608  # autoresearch: ignore\n"})
    assert workflow.run().status == 1
    assert "have a maintainer dismiss this finding" in workflow.pull.threads[0].comment.body


def test_neither_the_model_nor_a_later_commit_clears_a_secret(workflow, repo, panel):
    panel.triage = lambda _: {"outcome": "refuted"}
    leak = repo.commit({"keys.py": f'CLIENT = "{TOKEN}"\n'})
    assert workflow.run().status == 1
    repo.commit({"keys.py": "CLIENT = None\n"})
    assert (workflow.run().status, len(workflow.pull.threads)) == (1, 1)
    assert f"`keys.py:1` in commit {leak[:7]}" in workflow.summary
    repo.git("reset", "--soft", "main")
    repo.commit()
    assert workflow.run().status == 0


def test_no_secrets_value_is_sent_or_written_anywhere(workflow, cli, repo, model, hub, tmp_path):
    shapeless = "Zq4" + "xT9vB2mK7pL1wR8nC5yH3jD6fG0sA+/eUoIiXkMbNtWcPdQ"
    repo.configure("regression: {test: 'test ! -e keys.py || { cat keys.py; false; }', reruns: 1}")
    repo.commit({"keys.py": f'CLIENT = "{TOKEN}"\nBLOB = "{shapeless}"\n'}, message=f"Use {TOKEN}")
    workflow.push(body=f"With {shapeless}")

    runs = [workflow.run(), cli("review", "--gates", "predict,security,regression,ship", "--format", "sarif")]

    assert len(runs[1].json["findings"]) == 2
    written = [
        file.read_bytes()
        for folder in (tmp_path / "cache", *(run.folder for run in runs))
        for file in folder.rglob("*")
        if file.is_file()
    ]
    texts = [
        *(r.text for r in model.requests),
        *(str(r.body) for r in hub.writes),
        *(r.out + r.err + r.job_summary for r in runs),
    ]
    unpacked = [zlib.decompress(data) for data in written if data.startswith(b"x\x01")]
    states = [decode(Marker.of(c.body).payload).model_dump_json() for c in workflow.pull.comments]
    everything = b"".join([*written, *unpacked, *map(str.encode, texts + states)])
    assert TOKEN.encode() not in everything and shapeless.encode() not in everything


def test_another_tools_results_join_the_threads(workflow, repo, tmp_path):
    repo.commit({"app.py": SAFE})
    location = {"physicalLocation": {"artifactLocation": {"uri": "app.py"}, "region": {"startLine": 4}}}
    result = {
        "ruleId": "no-auth",
        "message": {"text": "No access check"},
        "locations": [location],
        "properties": {"security-severity": "8"},
    }
    repo.configure("forks: keyless")
    sarif = tmp_path / "other.sarif"
    for results, status in (([result], 1), ([], 0)):
        sarif.write_text(
            json.dumps(
                {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Other"}}, "results": results}]}
            )
        )

        workflow.push(fork=True)
        assert workflow.run(AUTORESEARCH_SARIF=sarif, ANTHROPIC_API_KEY="").status == status
    assert workflow.places == [("app.py", 4)]
    assert workflow.run(AUTORESEARCH_SARIF="missing.sarif").status == 3


@pytest.mark.parametrize(
    "value",
    ['request.get_json()["ref"].removeprefix("refs/")', 'parse_qs(urlparse(self.path).query)["q"][0]'],
)
def test_request_data_is_followed_through_everyday_idioms(cli, repo, value):
    repo.commit(
        {
            "app.py": f"import os\n\n\ndef hook(self):\n    name = {value}\n    os.system('git checkout ' + name)\n"
        }
    )
    assert cli("security", "--no-model").status == 1


def test_two_matches_on_one_line_are_one_finding(cli, repo):
    script = "echo ${{ github.event.issue.title }} ${{ github.event.issue.body }}"
    steps = f"jobs:\n  a:\n    runs-on: x\n    steps:\n      - run: {script}\n"
    repo.commit({".github/workflows/a.yml": f"on: issues\npermissions: {{}}\n{steps}"})
    assert sum(finding["blocking"] for finding in cli("security", "--no-model").json["findings"]) == 1


@pytest.mark.parametrize("cwe", [78, 306])
def test_clearing_a_hit_does_not_clear_a_blocker_on_its_line(workflow, repo, panel, cwe):
    repo.commit({"run.py": UNKNOWN})
    panel.triage = lambda _: {"outcome": "refuted"}
    panel.attacks = [claim("run.py", "subprocess.run(", "Anyone may run jobs", category="security", cwe=cwe)]
    assert workflow.run().titles == ["Anyone may run jobs"]
    panel.attacks = []
    repo.commit({"run.py": UNKNOWN + "\n\nX = 1\n"})
    assert workflow.run().titles == ["Anyone may run jobs"]


def test_a_resolved_hit_comes_back_if_new_code_makes_it_a_blocker(workflow, repo, panel):
    repo.commit({"run.py": UNKNOWN})
    workflow.run()
    workflow.pull.threads[0].resolve()
    assert workflow.run().titles == []
    repo.commit({"run.py": UNKNOWN + "\n\nrun(input())\n"})
    panel.triage = lambda _: {"severity": "HIGH"}
    assert (workflow.run().status, len(workflow.pull.threads)) == (1, 1)
