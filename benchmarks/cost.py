"""What predict's panel bills and how long it takes, on a change of 20 files and 20,000 tokens."""

from contextlib import contextmanager

from benchmarks.measure import Row, run_action
from benchmarks.samples import function, module
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.panel import ScriptedPanel, claim
from tests.support.repository import Repository

CALL_SECONDS = 3
SETTINGS = {".github/autoresearch.yml": "depth: standard\n"}
PATHS = [f"app/part{n // 5}/m{n}.py" for n in range(20)]
EXPLANATION = (
    "When the account has a line whose price is missing, the product raises `TypeError` after earlier lines "
    "were saved, so the record is left half updated and the caller sees a server error on every retry."
)
REASON = "The comprehension filters on quantity only, and nothing on the way from the loader sets a price."


def billed(model):
    weights = {"input_tokens": 1, "cache_creation_input_tokens": 1.25, "cache_read_input_tokens": 0.1}
    return sum(request.usage[name] * weight for request in model.requests for name, weight in weights.items())


def scripted(findings):
    panel = ScriptedPanel(
        claim(PATHS[n], f"owed_new{n}_0 = sum(", f"A missing price crashes new{n}_0", description=EXPLANATION)
        for n in range(findings)
    )
    split = findings > 1
    panel.ballot = lambda name, *_: {
        "reason": REASON,
        "vote": "dispute" if split and "Devil" in name else "confirm",
    }
    return panel


@contextmanager
def pull_request(folder, findings):
    repo = Repository(folder / "repo")
    repo.commit({path: module(f"old{n}", 1) for n, path in enumerate(PATHS)} | SETTINGS)
    repo.git("checkout", "-b", "feature")
    repo.commit(
        {
            path: repo.read(path) + "".join(function(f"new{n}_{k}") for k in range(8))
            for n, path in enumerate(PATHS)
        }
    )
    with FakeGitHub(folder / "hub") as hub, FakeModel(scripted(findings), delay=CALL_SECONDS) as model:
        repo.git("push", hub.git_dir, "main", "feature")
        pull = hub.open_pull(title="Keep what accounts owe up to date")
        yield repo, hub, model, lambda: run_action(repo, hub, pull, model)


def later_pushes(repo, model, review):
    first = billed(model)
    for what, then in (("A re-run", None), ("A rebase", "rebase"), ("A merge from the base", "merge")):
        if then:
            repo.on_main({f"{then}.py": module(then, 5)}, then=then)
        imported = review().sdk_seconds > 0
        measured = f"{len(model.requests)} calls, SDK {'' if imported else 'not '}imported"
        yield Row(what, measured, "0 calls, SDK not imported", not model.requests and not imported)
    repo.edit(PATHS[0], "line.quantity > 0", "line.quantity >= 1")
    review()
    share = billed(model) / first
    yield Row(
        "Billed input of a one-file push, against the first review", f"{share:.1%}", "25%", share <= 0.25
    )


def rows(folder):
    for findings, what, target in (
        (0, "no findings", 2.2),
        (1, "one finding", 4),
        (10, "ten findings, two rounds", 5.5),
    ):
        with pull_request(folder / str(findings), findings) as (repo, hub, model, review):
            diff = len(repo.git("diff", "main...feature")) / 4
            plain = diff + sum(len(repo.read(path)) for path in PATHS) / 4
            measured = review()
            ratio = billed(model) / plain
            alone = f"{billed(model) / diff:.2f}x the {diff:,.0f}-token diff alone"
            figures = f"{ratio:.2f}x ({alone}; {len(model.requests)} calls)"
            yield Row(f"Billed input against one plain call, {what}", figures, f"{target}x", ratio <= target)
            if findings == 10:
                seconds, limit = measured.seconds - measured.sdk_seconds, 5 * CALL_SECONDS + 2
                yield Row(
                    f"Wall time less the SDK's import, {CALL_SECONDS} s a call",
                    f"{seconds:.1f} s",
                    f"{limit} s",
                    seconds <= limit,
                )
                yield Row(
                    "GitHub requests for a first review",
                    str(len(hub.requests)),
                    "15",
                    len(hub.requests) <= 15,
                )
            if findings == 0:
                yield from later_pushes(repo, model, review)
