import time

import pytest
import responses
from requests import ConnectionError

from autoresearch.errors import UsageError
from autoresearch.github.api import Api, ForbiddenError, GitHubError
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.pulls import PullAddress

URL = "http://127.0.0.1:9/thing"


@pytest.fixture
def waits():
    return []


@pytest.fixture
def api(waits):
    return Api(
        Endpoint.from_environment({"GITHUB_API_URL": "http://127.0.0.1:9", "GITHUB_TOKEN": "t"}), waits.append
    )


@responses.activate
@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(
    ("headers", "wait"), [({"Retry-After": "7"}, 7), ({"X-RateLimit-Remaining": "0"}, 31), ({}, 60)]
)
def test_a_rate_limit_is_waited_out(api, waits, status, headers, wait):
    reset = {"X-RateLimit-Reset": str(round(time.time()) + 30)}
    responses.post(
        URL,
        status=status,
        headers=headers | reset,
        json={"message": "You have exceeded a secondary rate limit"},
    )
    responses.post(URL, json={})
    api.write("POST", "/thing", {}, landed=lambda: pytest.fail("a refused write needs no reading back"))
    assert (waits, len(responses.calls)) == ([pytest.approx(wait, abs=5)], 2)


@responses.activate
def test_a_long_wait_is_reported_and_not_sat_through(api, waits):
    responses.get(URL, status=403, headers={"Retry-After": "1800"}, json={})
    with pytest.raises(GitHubError, match="in 30 minutes") as raised:
        api.get("/thing")
    assert (waits, isinstance(raised.value, ForbiddenError)) == ([], False)


@responses.activate
def test_a_graphql_rate_limit_comes_with_status_200(api, waits):
    responses.post("http://127.0.0.1:9/graphql", json={"errors": [{"type": "RATE_LIMITED", "message": "x"}]})
    responses.post("http://127.0.0.1:9/graphql", json={"data": 1})
    assert (api.query("{}"), waits) == (1, [60])


@responses.activate
@pytest.mark.parametrize(("landed", "sent"), [(True, 1), (False, 2)])
def test_a_write_that_lost_its_answer_is_read_back(api, landed, sent):
    responses.post(URL, body=ConnectionError())
    responses.post(URL, json={})
    api.write("POST", "/thing", {}, landed=lambda: landed)
    assert len(responses.calls) == sent


@responses.activate
def test_an_outage_ends_after_four_attempts(api):
    responses.get(URL, status=503, body="<html>down</html>")
    with pytest.raises(GitHubError, match="503"):
        api.get("/thing")
    assert len(responses.calls) == 4


def test_enterprise_addresses():
    assert (
        Endpoint.from_environment({"GITHUB_API_URL": "https://git.test/api/v3/"}).graphql_url
        == "https://git.test/api/graphql"
    )
    with pytest.raises(UsageError, match="GITHUB_API_URL"):
        PullAddress.from_url("https://git.test/a/b/pull/1", Endpoint.from_environment({}))
