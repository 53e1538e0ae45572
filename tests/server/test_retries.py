"""An attempt that will be repeated posts no partial result."""

from dataclasses import replace

import pytest

from autoresearch.errors import UnavailableError
from autoresearch.github.conversation import read_conversation
from autoresearch.github.pulls import PullAddress
from autoresearch.github.stored_state import read_review_state
from autoresearch.model.access import Access
from autoresearch.model.prices import Pricing
from autoresearch.settings.model import ModelSettings
from tests.fakes.model import HttpError
from tests.support.hosted import Hosted
from tests.support.panel import task
from tests.support.shop import AFTER, DIVISION

OVERLOADED = HttpError(529, "overloaded_error", "Overloaded", retry_after=7200)


@pytest.fixture
def app(hub, workflow, tmp_path, repo, panel):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    app = Hosted(hub, workflow, tmp_path)
    app.host = replace(app.host, will_retry=True)
    return app


@pytest.fixture
def overloaded_verifier(model, panel):
    model.script = lambda request: OVERLOADED if task(request) == "verify" else panel(request)


def spent(app):
    return read_review_state(read_conversation(app.host.api, PullAddress("octo/shop", 1))).spent_usd


@pytest.mark.usefixtures("overloaded_verifier")
def test_a_model_outage_posts_nothing_and_what_it_spent_still_counts(app, hub, model, panel, workflow):
    with pytest.raises(UnavailableError) as raised:
        app.do()
    assert (raised.value.retry_after, workflow.pull.comments, hub.check_runs) == (7200, [], [])

    model.script = panel
    app.do()
    assert (workflow.places, app.check()[0]) == ([("shop/cart.py", 6)], "failure")
    assert [task(request) for request in model.requests].count("lead") == 1
    pricing, paid = (
        Pricing.of(ModelSettings(), Access()),
        [request.usage for request in model.requests if request.usage],
    )
    total = sum(
        pricing.quote(
            written=usage["cache_creation_input_tokens"],
            read=usage["cache_read_input_tokens"],
            uncached=usage["input_tokens"],
            output=usage["output_tokens"],
        )
        for usage in paid
    )
    assert spent(app) == pytest.approx(total)


@pytest.mark.usefixtures("overloaded_verifier")
@pytest.mark.parametrize(("command", "counts"), [("override It is urgent.", True), ("review", False)])
def test_only_a_review_command_forgets_what_was_spent_and_not_posted(app, model, command, counts):
    with pytest.raises(UnavailableError):
        app.do()

    model.script = lambda request: HttpError(401, "authentication_error", "Invalid API key")
    app.say(f"/autoresearch {command}")
    assert (spent(app) > 0) is counts


@pytest.mark.usefixtures("overloaded_verifier")
def test_the_last_attempt_says_what_it_could_not_do(app):
    app.host = replace(app.host, will_retry=False)
    app.do()
    assert app.check("predict")[0] == "action_required"


@pytest.mark.parametrize(
    ("method", "route"), [("GET", "dependency-graph"), ("POST", "/reviews$"), ("POST", "/issues/1/comments$")]
)
def test_a_github_outage_leaves_no_verdict_behind(app, hub, repo, workflow, method, route):
    repo.commit({"requirements.txt": "flask==3.0.0\n"})
    hub.fail(method, route, times=99)
    with pytest.raises(UnavailableError):
        app.do()
    assert (workflow.pull.comments, hub.check_runs) == ([], [])

    hub.recover()
    app.do()
    assert (workflow.places, len(workflow.pull.reviews), app.check()[0]) == (
        [("shop/cart.py", 6)],
        1,
        "failure",
    )


def test_a_gateway_that_is_down_posts_nothing(app, hub, workflow):
    down = replace(app.host.models.access, base_url="http://127.0.0.1:9")
    app.host = replace(app.host, models=replace(app.host.models, access=down))
    with pytest.raises(UnavailableError, match="never answered"):
        app.do()
    assert (workflow.pull.comments, hub.check_runs) == ([], [])


def test_a_pass_against_another_base_does_not_stand_while_the_job_is_retried(
    app, hub, repo, model, panel, workflow
):
    repo.git("push", hub.git_dir, "HEAD:refs/heads/stacked")
    repo.commit({"late.py": "x = 1\n"})
    pull, panel.claims = workflow.push(base="stacked"), []
    app.do()
    assert app.check()[0] == "success"

    pull.base, model.script = "main", lambda request: OVERLOADED
    with pytest.raises(UnavailableError):
        app.do()
    assert app.check()[0] == "action_required"

    model.script = panel
    app.do()
    assert app.check()[0] == "success"


def test_a_wait_of_days_is_posted_at_once(app, model):
    model.script = lambda request: HttpError(429, retry_after=3 * 86_400)
    app.do()
    assert app.check("predict")[0] == "action_required"


def test_trouble_that_will_not_pass_is_posted_at_once(app, model):
    model.script = lambda request: HttpError(401, "authentication_error", "Invalid API key")
    app.do()
    assert app.check("predict")[0] == "action_required"


def test_a_command_that_meets_an_outage_is_not_answered_by_half(app, model, workflow):
    model.script = lambda request: OVERLOADED
    with pytest.raises(UnavailableError):
        app.say("/autoresearch reason Should orders be paged?")
    assert "INCOMPLETE" not in workflow.pull.comments[-1].body
