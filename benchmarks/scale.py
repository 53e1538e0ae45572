"""Our own time and memory on very large changes, with a model that answers at once."""

from benchmarks.measure import Row, run_action
from benchmarks.samples import function, module
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.panel import ScriptedPanel, analysed
from tests.support.repository import Repository

REPOSITORY_FILES = 20_000


def path(number):
    return f"src/area{number % 200}/m{number}.py"


def rows(folder):
    repo = Repository(folder / "repo")
    # Each file calls into another of its folder, so there are callers to find.
    files = {
        path(n): module(f"m{n}", 4, f"m{(n + 3_000) % REPOSITORY_FILES}_0") for n in range(REPOSITORY_FILES)
    }
    repo.commit(files | {".github/autoresearch.yml": "max_cost: 1000\nmax_cost_per_pull_request: 1000\n"})
    seconds = {}
    with FakeGitHub(folder / "hub") as hub, FakeModel(ScriptedPanel()) as model:
        for changed in (300, 3_000):
            repo.git("checkout", "-B", "feature", "main")
            repo.commit(
                {
                    path(n): files[path(n)].replace("> 0", ">= 1", 1) + function(f"extra{n}")
                    for n in range(changed)
                }
            )
            repo.git("push", "--force", hub.git_dir, "main", "feature")
            measured = run_action(repo, hub, hub.open_pull(title="A sweep"), model)
            seconds[changed], reviewed = measured.seconds, len(analysed(model.requests))
            figures = f"{measured.seconds:.1f} s, {measured.megabytes:.0f} MB, {len(model.requests)} calls"
            within = measured.seconds < 45 and measured.megabytes < 500 and reviewed == changed
            yield Row(f"{changed:,} changed files of {REPOSITORY_FILES:,}", figures, "45 s, 500 MB", within)
    growth = seconds[3_000] / seconds[300]
    yield Row("Time for ten times the files", f"{growth:.1f}x", "10x", growth <= 10)
