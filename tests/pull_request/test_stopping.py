"""`on_incomplete: pass` excuses a failure, and not a review that someone has stopped."""

import threading

import pytest

from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.pulls import PullAddress
from autoresearch.pull_request import watch
from autoresearch.pull_request.comments.events import comment_from
from autoresearch.pull_request.comments.pending import acknowledge
from tests.fakes.github import events
from tests.fakes.model import HttpError
from tests.support.organisation import GATES, OWN
from tests.support.shop import AFTER, DIVISION


@pytest.fixture
def pull(org):
    org.repo.on_main({OWN: f"{GATES}on_incomplete: pass\nmay_override: admin"})
    org.repo.commit(AFTER)
    return org.workflow.push()


def cancel(org, pull):
    hub = org.hub
    if org.app:
        org.app.say("/autoresearch cancel", "contributor")
        return
    said = events.issue_comment(pull, pull.comment("/autoresearch cancel", "contributor"))
    api = Api(Endpoint(hub.token, hub.url, hub.graphql_url))
    acknowledge(api, PullAddress("octo/shop", pull.number), comment_from(said.name, said))


def test_a_cancelled_review_blocks_until_one_finishes(org, pull):
    cancel(org, pull)
    assert org.review() and "contributor cancelled" in org.said
    pull.comments[:] = [each for each in pull.comments if "autoresearch summary" in each.body]
    org.say("/autoresearch ship", "contributor")
    assert org.blocked and not org.model.requests
    org.say("/autoresearch review", "contributor")
    assert not org.blocked


def test_so_does_one_that_is_cancelled_as_it_runs(org, pull, monkeypatch):
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.05)
    over, first = threading.Event(), threading.Lock()

    def stall(persona, claim):
        if first.acquire(blocking=False):
            cancel(org, pull)
        over.wait(60)

    org.panel.claims, org.panel.raises = [DIVISION], stall
    blocked = org.review()
    over.set()
    assert blocked and "interrupted" in org.said


def test_a_draft_holds_no_pass_for_the_moment_when_it_is_marked_ready(org, pull):
    pull.draft = True
    assert org.review()
    pull.draft = False
    assert not org.review()


@pytest.mark.parametrize("org", ["app"], indirect=True)
def test_a_command_gets_no_pass_ahead_of_the_first_review(org, pull):
    org.say("/autoresearch ship", "contributor")
    assert org.blocked and not org.review()


def test_a_failure_of_the_model_still_passes_also_after_a_command(org, pull):
    org.model.script = lambda request: HttpError(401)
    assert not org.review() and "INCOMPLETE" in org.said
    org.say("/autoresearch ship", "contributor")
    assert not org.blocked and "INCOMPLETE" in org.said


def test_a_cancel_after_the_review_changes_nothing(org, pull):
    org.review()
    cancel(org, pull)
    assert not org.review()
