"""The calls, money and time that the default depth spends, with both model gates on."""

import json
import sys

from benchmarks.measure import Row, run
from benchmarks.samples import module
from tests.fakes.model import FakeModel
from tests.support.panel import ScriptedPanel, claim
from tests.support.repository import Repository
from tests.support.shop import AFTER, BEFORE, DIVISION

CALL_SECONDS, OUTPUT_TOKENS = 3, 6_000
GUARD = {"shop/auth.py": "def may_order(user):\n    return user.is_active\n"}


def review(folder, change, panel, delay=0):
    repo = Repository(folder)
    repo.commit(BEFORE)
    repo.git("checkout", "-b", "feature")
    repo.commit(change)
    with FakeModel(panel, delay, OUTPUT_TOKENS) as model:
        words = ("review", "--gates", "predict,security", "--output-dir", "out")
        measured = run(folder, *words, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key)
    if model.violations or measured.status == 2:
        sys.exit(f"The review did not run:\n{measured.output[-3000:]}\n{model.violations}")
    return model.requests, json.loads(next(folder.glob("out/*/review.json")).read_text())


def blocker(contested=False):
    panel = ScriptedPanel([DIVISION])
    panel.raises = lambda name, _: "Lead" in name
    if contested:
        panel.ruling = lambda _: {"outcome": "uncertain"}
        panel.settle = lambda _: {"quote": DIVISION["quote"]}
    return panel


def rows(folder):
    cases = (
        ("a pure rename", {"shop/tax.py": None, "shop/taxes.py": BEFORE["shop/tax.py"]}, ScriptedPanel(), 0),
        ("docs only", {"README.md": "# The shop\n"}, ScriptedPanel(), 1),
        ("a small clean change", AFTER, ScriptedPanel(), 2),
        ("the same in a sensitive file", AFTER | GUARD, ScriptedPanel(), 2),
        ("one blocker", AFTER, blocker(), 4),
        ("one blocker, with a specialist and a debate", AFTER | GUARD, blocker(contested=True), 4),
    )
    for number, (what, change, panel, most) in enumerate(cases):
        requests, report = review(folder / str(number), change, panel)
        right = report["verdict"] == ("FAIL" if panel.claims else "PASS")
        yield Row(f"Calls for {what}", str(len(requests)), str(most), right and len(requests) <= most)
    cases = (
        ("one blocker", AFTER, False),
        ("with a specialist", AFTER | GUARD, False),
        ("with a debate", AFTER, True),
    )
    for what, change, contested in cases:
        requests, _ = review(folder / what, change, blocker(contested), CALL_SECONDS)
        times = (max(r.ended for r in requests) - requests[0].started) / CALL_SECONDS
        yield Row(f"Wall time in call times, {what}", f"{times:.1f}", "3", round(times) <= 3)
    files = {f"app/part{n // 6}/m{n}.py": module(f"m{n}", 20) for n in range(60)}
    claims = [claim(path, f"owed_m{n}_3 = sum(", f"Fault {n}") for n, path in enumerate(files) if n % 5 == 0]
    requests, report = review(folder / "large", files, ScriptedPanel(claims))
    lines = sum(text.count("\n") for text in files.values())
    blockers = sum(finding["blocking"] for finding in report["findings"])
    yield Row(
        f"60 files, {lines:,} lines, 12 findings",
        f"{len(requests)} calls, ${report['usage']['cost_usd']:.2f}, {blockers} verified",
        "finishes in one run",
        blockers == 12 and {file["status"] for file in report["files"]} == {"reviewed"},
    )
