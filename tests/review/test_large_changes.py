import pytest

from autoresearch.review.scope.schedule import next_wave
from tests.support.panel import analysed, shown, task


def module(name, lines):
    return "".join(
        f"{name}_{number} = compute({number}, 'some words to fill a line')\n" for number in range(lines)
    )


@pytest.mark.parametrize(
    ("remaining", "levels"),
    [(9, [0, 0, 0]), (7, [0, 0, 1]), (5, [0, 1, 1]), (4.9, [1, 1, 1]), (2, [1, 1]), (0.9, [])],
)
def test_the_riskiest_keep_their_depth_while_the_rest_can_still_be_afforded(remaining, levels):
    assert next_wave([[3, 1]] * 3, remaining, size=4) == levels


def test_301_files_are_reviewed_and_remembered(workflow, repo, model):
    repo.commit({f"pkg{n % 7}/m{n}.py": module(f"m{n}", 2) for n in range(301)})
    assert (workflow.run().status, len(analysed(model.requests))) == (0, 301)
    model.requests.clear()
    assert (workflow.run().status, model.requests) == (0, [])


def test_20_001_lines_in_one_file_are_all_shown(cli, repo, model):
    repo.configure("depth: shallow")
    repo.commit({"data.txt": "".join(f"row {n} of a long table\n" for n in range(1, 20_002))})
    assert cli("review").status == 0
    contexts = {request.context for request in model.requests if task(request) == "analyse"}
    numbers = [
        int(line.partition("+|")[0]) for text in contexts for line in text.split("\n") if "+|row" in line
    ]
    assert (len(contexts) > 1, sorted(numbers)) == (True, list(range(1, 20_002)))


def test_batches_keep_components_together_within_the_concurrency_limit(cli, repo, model):
    repo.configure("depth: standard\nmodel: {concurrency: 4}")
    repo.commit(
        {
            f"{folder}/{name}.py": module(folder + name, 700)
            for folder in ("docs", "auth", "util")
            for name in "ab"
        }
    )
    model.delay = 0.05
    assert cli("review").status == 0
    assert {tuple(shown(request)) for request in model.requests if task(request) == "analyse"} == {
        (f"{folder}/a.py", f"{folder}/b.py") for folder in ("docs", "auth", "util")
    }
    assert 1 < model.peak_concurrency <= 4


def test_at_the_budget_it_steps_down_then_names_the_rest_and_a_rerun_continues(workflow, repo, model):
    repo.configure("depth: standard\nmax_cost: 0.4\ngates: [predict]")
    folders = ("auth", "docs", "lib", "pkg", "util")
    repo.commit({f"{folder}/m.py": module(folder, 1500) for folder in folders})

    run = workflow.run()

    done = analysed(model.requests)
    assert run.status == 3 and run.json["usage"]["cost_usd"] <= 0.4
    assert "auth/m.py" in done and "docs/m.py" not in done
    assert sum(task(request) == "analyse" for request in model.requests) == 3 * len(done)
    assert "a smaller panel" in workflow.summary and "`docs/m.py`" in workflow.summary
    for _ in folders:
        model.requests.clear()
        status = workflow.run().status
        assert analysed(model.requests).isdisjoint(done)
        done |= analysed(model.requests)
        if status == 0:
            break
    assert (status, len(done)) == (0, 5)


@pytest.mark.parametrize(("depth", "reader", "cap"), [("auto", "Lead", 0.25), ("standard", "Devil", 0.4)])
def test_one_file_that_costs_more_than_a_run_is_continued(workflow, repo, model, depth, reader, cap):
    repo.configure(f"depth: {depth}\nmax_cost: {cap}")
    repo.commit({"big.txt": module("row", 8000)})
    statuses = [workflow.run().status]
    while statuses[-1] and len(statuses) < 6:
        statuses.append(workflow.run().status)
    contexts = [request.context for request in model.requests if reader in request.question]
    numbers = [
        int(line.partition("+|")[0]) for text in contexts for line in text.split("\n") if "+|row" in line
    ]
    assert (statuses[0], statuses[-1], sorted(numbers)) == (3, 0, list(range(1, 8001)))
