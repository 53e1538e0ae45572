"""The fake's rules for Apps, webhooks, issues and workflow runs really reject."""

import hmac
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs

import jwt
import pytest
import requests

from tests.fakes.github import events
from tests.fakes.github.app import key_pair
from tests.fakes.github.receiver import Receiver
from tests.fakes.test_github import git, graphql, rest, send, with_header

DISCUSSION = """query($number: Int!) { repository(owner: "octo", name: "shop") { issueOrPullRequest(number: $number) {
  ... on Issue { title comments(first: 9) { nodes { body } } } ... on PullRequest { headRefOid } } } }"""


@pytest.fixture
def pull(hub):
    hub.repository.push("main", {"a.py": "a\n"})
    hub.repository.push("feature", {"a.py": "é\n"})
    return hub.open_pull()


@pytest.fixture
def app(hub):
    return hub.create_app()


def signed(app, key=None, **claims):
    now = int(time.time())
    return jwt.encode(
        {"iss": str(app.id), "iat": now, "exp": now + 60} | claims, key or app.private_key, "RS256"
    )


def mint(hub, bearer, **narrowing):
    return send(
        hub, "POST", f"{hub.url}/app/installations/{hub.app.installation.id}/access_tokens", narrowing, bearer
    )


def test_only_the_apps_own_fresh_jwt_gets_a_token(hub, app):
    for bearer in (hub.token, signed(app, key_pair("another")[0]), signed(app, iss="1"), signed(app, exp=1)):
        assert mint(hub, bearer).status_code == 401
    assert mint(hub, signed(app, exp=int(time.time()) + 700)).status_code == 401
    assert "too far" in hub.violations.pop()
    bearer = signed(app)
    assert rest(hub, "GET", "", token=bearer).status_code == 401
    assert mint(hub, bearer, permissions={"contents": "write"}).status_code == 422
    assert mint(hub, bearer, repository_ids=[hub.add_repository("octo/site").id]).status_code == 422


def test_a_token_is_narrow_and_expires_for_git_too(hub, app, pull, tmp_path):
    def fetches(token, url=hub.clone_url):
        try:
            return pull.head_sha in git(tmp_path, *with_header(token), "ls-remote", url)
        except subprocess.CalledProcessError:
            return None

    other, bearer = hub.add_repository("octo/site"), signed(app)
    app.installation.repositories.append(other)
    token = mint(hub, bearer, repositories=["shop"], permissions={"contents": "read"}).json()["token"]
    no_code = mint(hub, bearer, permissions={"issues": "read"}).json()["token"]
    assert (fetches(token), fetches(token, other.clone_url), fetches(no_code)) == (True, None, None)
    assert rest(hub, "GET", "/actions/runs", token=token).status_code == 403
    assert graphql(hub, DISCUSSION, token, number=1)["errors"][0]["type"] == "FORBIDDEN"
    hub.tokens[token].expires_at = time.time()
    assert (fetches(token), rest(hub, "GET", "", token=token).status_code) == (None, 401)


def test_issues_share_numbers_with_pull_requests_but_not_permissions(hub, pull):
    issue, pulls_only = hub.open_issue("Why?"), hub.add_token(write={"pull_requests"})
    statuses = [
        rest(hub, "POST", f"/issues/{n}/comments", {"body": "b"}, pulls_only).status_code for n in (1, 2, 3)
    ]
    assert (statuses, rest(hub, "GET", "/pulls/2").status_code) == ([201, 403, 404], 404)
    comment = issue.comment("Because")
    assert [
        graphql(hub, DISCUSSION, number=n)["data"]["repository"]["issueOrPullRequest"] for n in (1, 2)
    ] == [
        {"headRefOid": pull.head_sha},
        {"title": "Why?", "comments": {"nodes": [{"body": "Because"}]}},
    ]
    reacting = f"/issues/comments/{comment.id}/reactions"
    assert [rest(hub, "POST", reacting, {"content": "eyes"}).status_code for _ in range(2)] == [201, 200]
    assert comment.reactions == [("github-actions[bot]", "eyes")]


def test_a_reply_goes_to_the_first_comment_of_its_thread(hub, pull):
    thread = pull.start_thread("a.py", 1, "Why?")
    reply = rest(hub, "POST", f"/pulls/1/comments/{thread.comment.id}/replies", {"body": "b"}).json()
    assert rest(hub, "POST", f"/pulls/1/comments/{reply['id']}/replies", {"body": "b"}).status_code == 422
    assert [item.get("in_reply_to_id") for item in rest(hub, "GET", "/pulls/1/comments").json()] == [
        None,
        thread.comment.id,
    ]
    for kind, status in (("issues", 404), ("pulls", 201)):
        assert (
            rest(hub, "POST", f"/{kind}/comments/{reply['id']}/reactions", {"content": "+1"}).status_code
            == status
        )


def test_roles_are_reported_as_permissions(hub):
    hub.collaborators.update(Ann="maintain", bob="triage", ghost=None)
    answers = [
        rest(hub, "GET", f"/collaborators/{name}/permission").json() for name in ("ann", "bob", "cy", "ghost")
    ]
    assert [answer.get("permission") or answer["status"] for answer in answers] == [
        "write",
        "read",
        "none",
        "404",
    ]


def test_a_push_moves_only_its_own_repositorys_time(hub, pull):
    def times():
        payload = rest(hub, "GET", "/pulls/2").json()
        return payload["base"]["repo"]["pushed_at"], payload["head"]["repo"]["pushed_at"]

    hub.repository.push("theirs", {"b.py": ""})
    hub.open_pull("theirs", fork=True)
    hub.repository.backdate(60)
    base, fork = times()
    hub.repository.push("theirs", {"b.py": "b"})
    assert times()[0] == base and times()[1] > fork


def test_a_running_workflow_cannot_be_rerun_and_storage_takes_no_token(hub, pull):
    run, token = hub.add_run(pull, {"a": "success", "b": "in_progress"}), hub.add_token(write={"actions"})
    assert rest(hub, "POST", f"/actions/jobs/{run.jobs['a'].id}/rerun", token=token).status_code == 403
    # Within one host, requests keeps the header when it follows a redirect.
    assert rest(hub, "GET", f"/actions/artifacts/{run.upload('x', b'zip').id}/zip").status_code == 400
    assert "token was sent" in hub.violations.pop()


@pytest.mark.parametrize("form", [False, True])
def test_every_event_is_delivered_signed_and_names_its_installation(hub, app, pull, form):
    fork, thread = hub.open_pull(fork=True), pull.start_thread("a.py", 1, "é & b")
    pull.state = "closed"
    rest(hub, "POST", "/check-runs", {"name": "gate", "head_sha": pull.head_sha})
    sent = [
        fork.event(),
        events.issue_comment(pull, pull.comment("b")),
        events.pull_request_review_comment(pull, thread.reply("b")),
        events.pull_request_review_thread(pull, thread),
        events.check_run(hub.repository, hub.check_runs[0]),
        events.check_suite(hub.repository, fork.head_sha),
        events.merge_group(fork.enqueue()),
        events.workflow_run(hub.add_run(fork, {"a": "success"})),
        events.installation(app.installation),
        events.installation_repositories(app.installation, removed=[hub.repository]),
    ]
    with Receiver() as hook:
        assert all(app.send(event, form, url=hook.url).ok for event in sent)
    for event, received in zip(sent, hook.received, strict=True):
        digest = hmac.new(app.webhook_secret.encode(), received.content, "sha256").hexdigest()
        payload = json.loads(parse_qs(received.content.decode())["payload"][0] if form else received.content)
        assert (received.headers["X-GitHub-Event"], received.headers["X-Hub-Signature-256"]) == (
            event.name,
            f"sha256={digest}",
        )
        assert (payload["installation"]["id"], payload | event) == (app.installation.id, payload)
    assert sent[5]["check_suite"]["pull_requests"] == sent[7]["workflow_run"]["pull_requests"] == []
    assert app.send(sent[0], url=hook.url).listed()["status"] == "failed to connect to host"


def test_a_manifest_cannot_ask_for_events_beyond_its_permissions(hub):
    manifest = {
        "url": "u",
        "hook_attributes": {"url": "u"},
        "default_permissions": {},
        "default_events": ["merge_group"],
    }
    assert (
        requests.post(f"{hub.url}/settings/apps/new", {"manifest": json.dumps(manifest)}).status_code == 422
    )
    assert "merge_group" in hub.violations.pop()


def test_requests_may_come_while_a_test_opens_more(hub, pull):
    def use(number):
        issue = hub.open_issue()
        rest(hub, "POST", f"/issues/{issue.number}/comments", {"body": str(number)})
        return issue.number, [comment.body for comment in issue.comments] == [str(number)]

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(use, range(40))) == [(number, True) for number in range(2, 42)]
