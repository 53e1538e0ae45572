"""Every shell command in the manual is run, or is listed here with the reason why not."""

import io
import json
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.docs.manual import BLOCKS, COMMANDS, ROOT, SPANS, Command, unseen
from tests.support import calculator, shop
from tests.support.debuggers import BREAK_HALF, ScriptedDebuggers, experiment, idea
from tests.support.editors import ScriptedEditors, needs_sandbox, revision, setup
from tests.support.explorers import ScriptedExplorers
from tests.support.junit import junit
from tests.support.panel import claim
from tests.support.reasoners import ScriptedReasoners
from tests.support.writers import CART, ScriptedWriters

NO_PYTHON = {"shop/cart.py": None, "shop/tax.py": None}
APP = "src/app.txt"
RESULTS = """\
iteration\tmetric\tstatus\tdescription\tdirection
0\t1412.5\tbaseline\tAs it stood\tlower
1\t980.25\tkeep\tCache the tax rates\tlower
2\t1001\tdiscard\tSort first\tlower
3\t\tcrash\tUse threads\tlower
4\t940.5\tkeep\tRound once\tlower
5\t950\tdiscard\tInline the sum\tlower
6\t960\tdiscard\tDrop a copy\tlower
"""
# A proof takes many runs, and pytest is slow to start.
RUNNER = """\
import os
print("<testsuite>")
for file in os.listdir("tests"):
    exec(compile(open(f"tests/{file}").read(), f"tests/{file}", "exec"), found := {})
    for name in (name for name in found if name.startswith("test_")):
        print(f'<testcase name="{name}" file="tests/{file}">')
        try:
            found[name]()
        except BaseException as error:
            print(f"<failure>{error!r}</failure>")
        print("</testcase>")
print("</testsuite>")
"""
# The reader's own tools, which would take seconds or need the network.
STAND_INS = {
    "mypy": f"! grep -Hn wrong {APP}",
    "npm": f"case $1 in test) grep -q right {APP};; run) mkdir -p dist; seq $(wc -c < {APP})00 > dist/app.js; esac",
    "make": '[ "$1" = dist ]',
}


class Scenes:
    """Each method prepares the repository and the model for some examples."""

    def __init__(self, cli, repo, model, panel, monkeypatch, request):
        self.request = request
        self.cli, self.repo, self.model, self.panel, self.monkeypatch = cli, repo, model, panel, monkeypatch

    def _base(self, files):
        self.repo.git("branch", "--force", "main", self.repo.commit(files))

    def change(self):
        query = "def find(db, name):\n    db.execute('SELECT * FROM orders WHERE name = ' + name)\n"
        self.repo.commit(shop.AFTER | {f"src/{part}/orders.py": query for part in ("api", "queue", "auth")})
        found = [
            shop.INJECTION | {"path": f"src/{part}/orders.py", "quote": "db.execute("}
            for part in ("api", "queue", "auth")
        ]
        self.panel.claims, self.panel.attacks = [shop.DIVISION, *found], found

    def audited(self):
        self.change()
        assert self.cli("security", "--scope", ".").status == 1

    def pull_request(self):
        self.change()
        self.request.getfixturevalue("workflow").run_all()

    def pull_request_of_origin(self):
        self.pull_request()
        self.repo.git("remote", "add", "origin", self.request.getfixturevalue("hub").clone_url)

    def sarif(self):
        place = {"artifactLocation": {"uri": "notes.md"}, "region": {"startLine": 1}}
        result = {"ruleId": "x", "level": "error", "message": {"text": "Semgrep objects"}}
        run = {
            "tool": {"driver": {"name": "semgrep"}},
            "results": [result | {"locations": [{"physicalLocation": place}]}],
        }
        self.repo.write({"notes.md": "x\n", "semgrep.sarif": json.dumps({"version": "2.1.0", "runs": [run]})})

    def green(self):
        settings = f"regression: {{test: grep -q right {APP}, reruns: 1, bisect: false}}"
        self._base(NO_PYTHON | {APP: "right, and slow\n", ".github/autoresearch.yml": settings})
        shorter = revision(APP, ", and slow", "")
        self.model.script = ScriptedEditors(shorter, setups=[setup(f"wc -c < {APP}", scope=[APP])])

    def red(self):
        self.green()
        self.repo.commit({APP: "wrong\n"})
        self.model.script = ScriptedEditors(revision(APP, "wrong", "right"))

    def stuck(self):
        """For a long run that other tests take to its end: the model has no edit to offer."""
        self.red()
        self.model.script.revisions.clear()

    def suspect(self):
        self.green()
        self.repo.commit({APP: "right, or wrong\n"})
        self.panel.claims = [claim(APP, "or wrong", "The answer may be wrong")]
        others = ScriptedDebuggers(otherwise=self.panel)
        self.model.script = ScriptedEditors(revision(APP, ", or wrong", ""), otherwise=others)

    def calculator(self):
        settings = "regression: {test: 'python -S run.py > {report}', reruns: 1}"
        self._base(calculator.CALCULATOR | {"run.py": RUNNER, ".github/autoresearch.yml": settings})
        self.repo.edit(*BREAK_HALF)
        self.model.script = ScriptedDebuggers({"Half": [experiment()]}, [idea("Half rounds down")])

    def reports(self):
        self.repo.write({"../reports/base/a.xml": junit("a1 a2"), "../reports/head/a.xml": junit("a1! a2")})

    def reasoners(self):
        self.model.script = ScriptedReasoners("Use a queue.")

    def explorers(self):
        self.model.script = ScriptedExplorers()

    def explorers_and_tests(self):
        self._base({".github/autoresearch.yml": "regression: {test: 'true'}"})
        self.model.script = ScriptedExplorers(ScriptedDebuggers())

    def writers(self):
        self.model.script = ScriptedWriters(
            {"cart": CART, "tax": ["# Tax\n\n`a/b.py`, `gone()`\n", "# Tax\n\n`tax_on()`\n"]}
        )

    def results(self):
        self.repo.write({"loop-results.tsv": RESULTS})

    def healthy(self):
        self.model.script = lambda _: {"findings": [], "ballots": [], "outside_cause": "", "ruling": None}

    def release(self):
        (settings,) = [
            text for page, language, text in BLOCKS if (page, language) == ("docs/commands/deploy.md", "yaml")
        ]
        self.repo.write(dict.fromkeys(("deploy.sh", "smoke-test.sh"), "#!/bin/sh\n"))
        for script in self.repo.folder.glob("*.sh"):
            script.chmod(0o755)
        self.repo.commit({".github/autoresearch.yml": f"gates: []\n{settings}"})
        self.repo.git("tag", "v1.4.0")
        head = self.repo.commit({"notes.md": "Notes\n"})

        class Keyboard(io.StringIO):
            def readline(self, *_):
                print(f"ship {head[:7]}", file=sys.stderr)  # as a terminal echoes it
                return f"ship {head[:7]}\n"

        self.monkeypatch.setenv("TERM", "dumb")
        self.monkeypatch.setattr(sys, "stdin", Keyboard())
        for stream in (sys.stdin, sys.stderr):
            self.monkeypatch.setattr(stream, "isatty", lambda: True)


# By the longest start that fits an example: its scene, its exit status, and words that show its work.
RUN = {
    "review": (Scenes.change, 1, "An empty cart divides by zero"),
    "review --estimate": (Scenes.change, 0, "Planned: "),
    "review --staged --no-model": (Scenes.change, 0, "PASS"),
    "review --no-model": (Scenes.red, 1, "UNSTABLE"),
    "init": (Scenes.healthy, 0, "Wrote .github/workflows/autoresearch.yml"),
    "init --audit": (Scenes.healthy, 0, "Wrote .github/workflows/autoresearch-audit.yml"),
    "doctor": (Scenes.healthy, 0, "answered, for $"),
    "predict": (Scenes.change, 1, "The name is pasted into SQL"),
    "predict --chain": (Scenes.suspect, 1, "The commits are on the branch"),
    "security": (Scenes.change, 1, "The name is pasted into SQL"),
    "security --no-model": (Scenes.change, 0, "SQL query built from a variable"),
    "security --sarif": (Scenes.sarif, 0, "Semgrep objects"),
    "backtest": (Scenes.change, 0, "The name is pasted into SQL"),
    "backtest --last 50 --no-model": (Scenes.red, 0, "UNSTABLE"),
    "backtest --last 20 --no-model": (Scenes.change, 0, "PASS Change things (3 comments"),
    "report --since": (Scenes.pull_request_of_origin, 0, "The name is pasted into SQL"),
    "report": (Scenes.pull_request, 0, "The name is pasted into SQL"),
    "accept": (Scenes.audited, 0, "Commit .github/autoresearch-accepted.yml"),
    "regression": (Scenes.red, 1, "UNSTABLE"),
    "regression --base-reports": (Scenes.reports, 1, "UNSTABLE"),
    "regression --fix": (Scenes.stuck, 1, "1 before, 1 after"),
    "ship --deploy": (Scenes.release, 0, "Shipped and verified"),
    "debug": (Scenes.calculator, 1, "assert half(5) == 2.5"),
    "fix": (Scenes.red, 0, "1 before, 0 after"),
    "fix An empty cart": (Scenes.green, 0, "Untested"),
    "fix the failing tests": (Scenes.green, 0, "CONVERGED"),
    "fix the failing tests --dry-run": (Scenes.red, 0, "Units left: 1"),
    "loop": (Scenes.green, 0, "Kept 1 of"),
    "plan": (Scenes.green, 0, "autoresearch loop"),
    "plan Make the tokenizer faster --chain": (Scenes.green, 0, "Kept 1 of"),
    "reason": (Scenes.reasoners, 0, "Use a queue."),
    "scenario": (Scenes.explorers, 0, "The cart is empty"),
    "scenario A customer checks out --chain": (Scenes.explorers_and_tests, 3, "Testing S1"),
    "probe": (Scenes.explorers, 0, "Is tax refunded too?"),
    "improve": (Scenes.explorers, 0, "Tax by country"),
    "learn": (Scenes.writers, 0, "The commits are on the branch"),
    "evals": (Scenes.results, 0, "Slowing"),
}
SANDBOXED = (
    Scenes.stuck,
    Scenes.green,
    Scenes.suspect,
    Scenes.red,
    Scenes.calculator,
    Scenes.explorers_and_tests,
)

# The files, locks, extras, profiles and arguments that these name are checked below.
NOT_RUN = {
    r"python3 bootstrap\.py |pip install |npm ci ": "It installs from the network.",
    r"\.ci/run": "It runs these tests.",
    r"\.venv/bin/python docs/generate\.py": "It would rewrite the reference. test_pages.py compares its output.",
    r"docker |cat > config/\.env": "It needs Docker.",
    r"gh (secret set ANTHROPIC_API_KEY|pr checkout)$": "It needs GitHub.",
    r"(\S+/)?autoresearch serve": "It takes a fixed port, and does not end. tests/server runs it.",
    r"(\S+/)?python -m benchmarks": "It takes minutes, and some need a key or clones.",
    r"\.venv/bin/python docs/picture\.py": "It would rewrite the picture.",
    r"alias \w+=|cd your/repository|export ANTHROPIC_API_KEY=|git (switch|commit) ": "It only prepares the reader's shell.",
    r"rehearse ": "test_rehearsal.py runs it.",
}
INLINE = [
    Command(page, span) for page, span in SPANS if re.match(r"(\S*python3?|pip|npm|docker|gh) \S", span)
]
OURS = [c for c in COMMANDS if c.words[0] == "autoresearch" and c.words[1] != "serve"]
OTHERS = [command for command in (*COMMANDS, *INLINE) if command not in OURS]
# test_recipes.py runs these on the changed code.
OURS = [command for command in OURS if command.page != "CONTRIBUTING.md"]


def start_of(command):
    return max((start for start in RUN if " ".join(command.words[1:]).startswith(start)), key=len)


def test_nothing_is_listed_here_that_the_manual_has_dropped():
    assert set(map(start_of, OURS)) == RUN.keys()
    assert all(any(re.match(pattern, command.line) for command in OTHERS) for pattern in NOT_RUN)


@pytest.mark.parametrize(
    "command",
    [pytest.param(c, marks=[needs_sandbox] * (RUN[start_of(c)][0] in SANDBOXED)) for c in OURS],
    ids=str,
)
def test_an_example_does_its_work(command, cli, repo, model, panel, monkeypatch, tmp_path, request):
    scene, status, words = RUN[start_of(command)]
    (tmp_path / "tools/bin").mkdir(parents=True)
    for name, script in STAND_INS.items():
        (tmp_path / "tools/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "tools/bin" / name).chmod(0o755)
    # The sandbox searches every folder on the PATH, each time that it starts.
    found = (
        Path(shutil.which(name) or sys.executable).parent for name in ("python", "git", "bwrap", "grep", "sh")
    )
    monkeypatch.setenv("PATH", ":".join(map(str, dict.fromkeys([tmp_path / "tools/bin", *found]))))
    scene(Scenes(cli, repo, model, panel, monkeypatch, request))

    run = cli(*(word.replace("OWNER/REPO@COMMIT", "octo/gate@v1") for word in command.words[1:]))

    output = run.err + run.out
    assert (run.status, words in " ".join(output.split())) == (status, True), output
    assert unseen(command, output) == [], output


def _bootstrap(words, monkeypatch):
    main, locks, called = runpy.run_path(ROOT / "bootstrap.py")["main"], [], []
    monkeypatch.setitem(main.__globals__, "install", lambda folder, lock: locks.append(lock) or folder)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: called.append(command) or 0)
    assert main(words) == 0
    assert (ROOT / "requirements" / f"{locks[0]}.txt").exists()


@pytest.mark.parametrize("command", OTHERS, ids=str)
def test_an_example_that_cannot_run_here_names_what_exists(command, cli, monkeypatch):
    assert any(re.match(pattern, command.line) for pattern in NOT_RUN), "Run it, or say in NOT_RUN why not."
    assert subprocess.run(["sh", "-n", "-c", command.line]).returncode == 0
    words, compose = command.words, (ROOT / "config/compose.yml").read_text()
    files = [w for w in words if re.fullmatch(r"(\.ci|tests|docs|config)/[\w/-]+(\.\w+)?", w)]
    assert [name for name in files if not (ROOT / name).exists()] == []
    if words[1:2] == ["bootstrap.py"]:
        _bootstrap(words[2:], monkeypatch)
    elif words[0] == "pip":
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert set(re.findall(r"(?<=[\[,])\w+", command.line)) <= extras.keys()
    elif words[1:2] == ["-m"]:
        module = ROOT / words[2].replace(".", "/")
        assert module.with_suffix(".py").exists() or (module / "__main__.py").exists()
    elif "--profile" in words:
        profiles = [
            name for s in yaml.safe_load(compose)["services"].values() for name in s.get("profiles", ())
        ]
        assert words[words.index("--profile") + 1] in profiles
    elif words[0] == "cat":
        assert all(name in compose for name in re.findall(r"AUTORESEARCH_\w+", command.line))
    elif words[1:2] in (["serve"], ["run"]):
        served = []
        monkeypatch.setattr("autoresearch.server.main.serve", lambda *given: served.append(given))
        flags = words[2:] if words[1] == "serve" else words[words.index("--setup") :]
        assert (cli("serve", *flags).status, len(served)) == (0, 1)
