"""One run of each command that writes a run folder. The samples in runs/ are what the release made of them."""

import re

from tests.release import project
from tests.release.project import INVOICE, MEND_ROUNDING, ROUNDING
from tests.support import explorers
from tests.support.editors import ScriptedEditors, revision, setup
from tests.support.reasoners import ScriptedReasoners
from tests.support.writers import ScriptedWriters

# A folder for one of the orchestrator's commands has the time in its name, and is left out.
_TIMED = re.compile(r"\w+-\d{6}-\d{4}")
_SIZE = "wc -c < README.md"
_CITED = {"path": INVOICE, "line": 20, "quote": "return lines[0]"}
_RESULTS = (
    "iteration\tmetric\tstatus\tdescription\n0\t9\tbaseline\tStart\n1\t7\tkeep\tTrim\n2\t8\tdiscard\tSort\n"
)
MEND_TOTAL = revision(INVOICE, "price + count", "price * count", "Multiply by the count")
MEND_SHARE = revision(*MEND_ROUNDING.values(), "Keep the cents")


def _explorers():
    return explorers.ScriptedExplorers(
        scenario=[{"cases": [explorers.case("No lines", citation=_CITED, handling="mishandled")]}],
        probe=[explorers.findings(questions=[explorers.question("Who gets the odd cent?")])],
        improve=[[explorers.read(_CITED), explorers.research(explorers.improvement("Tax", code=[_CITED]))]],
    )


def _editors():
    shorter = revision("README.md", ", and it splits them", "")
    return ScriptedEditors(shorter, setups=[setup(_SIZE, guard="true", scope=["README.md"])])


# For each: the branch, the model's script if it is not the panel, and the words typed.
RUNS = {
    "review": ("second-push", None, ["review", "--base", "main", "--depth", "shallow"]),
    "predict": ("rounding", None, ["predict", "--base", "main", "--depth", "shallow"]),
    "security": ("first-push", None, ["security", "--base", "main"]),
    "regression": ("broken", None, ["regression", "--base", "main"]),
    "ship": ("clean", None, ["ship", "--base", "main"]),
    "reason": ("start", ScriptedReasoners, ["reason", "Round up or down?", "--convergence", "2"]),
    "debug": ("rounding", project.proving_rounding, ["debug", "Cents are lost", "--iterations", "1"]),
    "fix": ("broken", lambda: ScriptedEditors(MEND_TOTAL), ["fix"]),
    "loop": (
        "start",
        _editors,
        [
            *("loop", "Shorten it", "--scope", "README.md", "--verify", _SIZE),
            *("--direction", "lower", "--guard", "true", "--iterations", "1"),
        ],
    ),
    "plan": ("start", _editors, ["plan", "Shorten the README"]),
    "scenario": ("start", _explorers, ["scenario", "Splitting an invoice", "--iterations", "1"]),
    "probe": ("start", _explorers, ["probe", "Invoices can be split", "--iterations", "1"]),
    "improve": ("start", _explorers, ["improve", "Small shops", "--iterations", "1"]),
    "learn": (
        "start",
        lambda: ScriptedWriters({"invoice": f"# Invoices\n\n`{INVOICE}` adds them up.\n"}, [INVOICE]),
        ["learn"],
    ),
    "evals": ("start", None, ["evals", "../results.tsv", "--direction", "lower"]),
    "run": ("broken", lambda: ScriptedEditors(MEND_TOTAL), ["run", "fix the failing tests"]),
}


def run(name, cli, repo, model, panel):
    branch, script, words = RUNS[name]
    (repo.folder.parent / "results.tsv").write_text(_RESULTS)
    panel.claims = [ROUNDING, project.PAGING]
    model.script = script() if script else project.proving_rounding(panel)
    if name == "review":
        # So that the second has a finding to close.
        project.switch(repo, "first-push")
        cli.as_typed(*words, "--no-sandbox", "--gates", "predict")
        panel.claims, panel.recheck = [], fixed_paging
    project.switch(repo, branch)
    return cli.as_typed(*words, "--no-sandbox", "--format", "json")


def fixed_paging(title):
    return {"outcome": "refuted"} if title == project.PAGING["title"] else {}


def documents(run):
    """Each JSON document of the run that users' scripts read, by name."""
    files = [*run.folder.glob("review.json"), run.folder / "handoff.json"]
    files += [file for file in run.folder.glob("*/handoff.json") if not _TIMED.match(file.parent.name)]
    texts = {file.relative_to(run.folder).as_posix(): file.read_text(encoding="utf-8") for file in files}
    return texts | {"stdout.json": run.out}


def file_names(folder):
    names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return sorted(name for name in names if not _TIMED.match(name))
