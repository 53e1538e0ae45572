"""Every call that is made for a pull request is recorded there, and counts against its cap."""

import pytest

from tests.support.panel import task
from tests.support.reasoners import ScriptedReasoners
from tests.support.shop import AFTER, DIVISION

COMMANDS = {"reason Round up or down?": ScriptedReasoners, "predict --scope shop/ --depth deep": None}


@pytest.fixture(autouse=True)
def _change(repo, model):
    # One call costs more than the next review needs, so only what was recorded can refuse that.
    model.output_tokens = 15_000
    repo.commit(AFTER)


def is_refused(workflow, repo, model, cap):
    """Whether a push gets no review under this cap."""
    repo.configure(f"max_cost_per_pull_request: {cap}")
    repo.commit({"late.py": f"x = {len(model.requests)}\n"})
    model.requests.clear()
    run = workflow.run()
    return (run.status, model.requests) == (3, []) and "max_cost_per_pull_request" in run.reason


def billed(model):
    prices = {
        "input_tokens": 2,
        "cache_creation_input_tokens": 2.5,
        "cache_read_input_tokens": 0.2,
        "output_tokens": 10,
    }
    return (
        sum(request.usage[kind] * price for request in model.requests for kind, price in prices.items()) / 1e6
    )


def push_during(kind, workflow, repo, panel, model):
    def script(request):
        if task(request) == kind and not (repo.folder / "moved.py").exists():
            repo.commit({"moved.py": "x = 1\n"})
            workflow.push()
        return panel(request)

    model.script = script
    assert "moved on" in workflow.run().job_summary


def test_a_review_that_the_head_outran_still_counts(workflow, repo, panel, model):
    push_during("lead", workflow, repo, panel, model)
    assert is_refused(workflow, repo, model, billed(model) + 0.001)


def test_and_its_blockers_are_not_forgotten(workflow, repo, panel, model):
    panel.claims = [DIVISION]
    push_during("verify", workflow, repo, panel, model)
    assert (workflow.pull.threads, workflow.pull.reviews) == ([], [])
    panel.claims = []
    assert (workflow.run().status, workflow.places) == (1, [("shop/cart.py", 6)])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_held_to_the_cap(workflow, repo, model, command):
    workflow.run()
    repo.configure(f"max_cost_per_pull_request: {billed(model) + 0.001}")
    model.requests.clear()
    reply = workflow.say(f"/autoresearch {command}").reply
    assert (model.requests, "max_cost_per_pull_request" in reply) == ([], True)


@pytest.mark.parametrize(("command", "script"), COMMANDS.items())
def test_what_a_command_spends_counts_until_a_review_is_asked_for(
    workflow, repo, panel, model, command, script
):
    panel.claims = [DIVISION]
    model.script = script() if script else panel
    workflow.say(f"/autoresearch {command}")
    model.script = panel
    assert is_refused(workflow, repo, model, billed(model) + 0.001)
    workflow.say("/autoresearch review")
    assert model.requests
