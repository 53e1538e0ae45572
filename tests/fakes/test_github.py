"""Each rule of the fake GitHub really rejects; a lenient fake would hide the product's faults."""

import base64
import subprocess
import time

import pytest
import requests
from github import Auth, Github

from tests.fakes.github import FakeGitHub, contracts, contracts_installed
from tests.fakes.github.queries import fake_schema
from tests.fakes.github.repository import GIT_ENVIRONMENT

needs_contracts = pytest.mark.skipif(
    not contracts_installed(), reason="run `npm ci --prefix tests/contracts`"
)

LINES = [f"line {number}\n" for number in range(1, 41)]
EDITED = [line.upper() if number in (10, 30) else line for number, line in enumerate(LINES, 1)]
ANNOTATION = {"path": "a.py", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m"}
OUTPUT = {"title": "t", "summary": "s"}
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
    environment = GIT_ENVIRONMENT | {"GIT_TERMINAL_PROMPT": "0"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture
def hub(tmp_path):
    with FakeGitHub(tmp_path / "hub") as hub:
        yield hub
    assert hub.violations == []


@pytest.fixture
def push(hub, tmp_path):
    work = tmp_path / "work"
    git(tmp_path, "init", work)

    def push(branch, files):
        for path, lines in files.items():
            if lines is None:
                (work / path).unlink()
            else:
                (work / path).write_text("".join(lines))
        git(work, "add", "-A")
        git(work, "commit", "-m", "Change")
        git(work, "push", hub.git_dir, f"HEAD:refs/heads/{branch}")
        return git(work, "rev-parse", "HEAD")

    push.work = work
    return push


@pytest.fixture
def pull(hub, push):
    """Changes lines 10 and 30 of a.py, so its hunks are 7-13 and 27-33."""
    push("main", {"a.py": LINES, "same.py": ["same\n"]})
    push("feature", {"a.py": EDITED})
    return hub.open_pull()


@pytest.fixture
def without_contracts(monkeypatch, tmp_path):
    """The fake's own rules must hold where the published schemas are not there to object first."""
    monkeypatch.setattr(contracts, "OPENAPI_FILE", tmp_path / "absent")


def send(hub, method, url, body=None, token=None):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(
            method, url, json=body, headers={"Authorization": f"token {token or hub.token}"}
        )


def rest(hub, method, path, body=None, token=None):
    return send(hub, method, f"{hub.url}/repos/octo/shop{path}", body, token)


def graphql(hub, query, token=None, **variables):
    return send(hub, "POST", hub.graphql_url, {"query": query, "variables": variables}, token).json()


def query_pull(hub, fields, token=None):
    query = '{ repository(owner: "octo", name: "shop") { pullRequest(number: 1) { FIELDS } } }'
    answer = graphql(hub, query.replace("FIELDS", fields), token)
    return answer["errors"][0]["type"] if "errors" in answer else answer["data"]["repository"]["pullRequest"]


def review(hub, *anchors, token=None, **fields):
    comments = [{"path": "a.py", "body": "b", **anchor} for anchor in anchors]
    body = {"event": "COMMENT", "body": "b", "comments": comments, **fields}
    return rest(hub, "POST", "/pulls/1/reviews", {k: v for k, v in body.items() if v is not None}, token)


def span(start, end):
    return {"start_line": start, "start_side": "RIGHT", "line": end, "side": "RIGHT"}


def check_run(pull, **fields):
    return {"name": "gate", "head_sha": pull.head_sha, **fields}


def with_header(token):
    credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    return "-c", f"http.extraHeader=Authorization: basic {credentials}"


def test_pygithub_can_follow_every_url(hub, pull):
    pauses = {"seconds_between_requests": 0, "seconds_between_writes": 0}
    with Github(base_url=hub.url, auth=Auth.Token(hub.token), retry=None, **pauses) as client:
        repository = client.get_repo("octo/shop")
        remote = repository.get_pull(pull.number)
        remote.create_review(body="b", event="COMMENT", comments=[{"path": "a.py", "line": 10, "body": "b"}])
        remote.get_review_comments()[0].edit("edited")
        remote.create_issue_comment("kept").edit("edited")
        remote.create_issue_comment("deleted").delete()
        repository.create_check_run("gate", remote.head.sha).edit(conclusion="success", output=OUTPUT)
        assert [item.user.login for item in remote.get_reviews()] == ["github-actions[bot]"]
    assert remote.raw_data == pull.event()["pull_request"]
    assert [comment.body for comment in (*pull.comments, pull.threads[0].comment)] == ["edited", "edited"]
    assert [(run.status, run.summary) for run in hub.check_runs] == [("completed", "s")]


@pytest.mark.parametrize("protocol", [0, 2])
def test_git_serves_shallow_fetches_of_pull_refs_and_shas(hub, pull, push, tmp_path, protocol):
    first, second = pull.head_sha, push("feature", {"b.py": ["b\n"]})
    git(tmp_path, "init")
    options = [*with_header(hub.token), "-c", f"protocol.version={protocol}"]
    for wanted, sha in [("refs/pull/1/head", second), (first, first)]:
        git(tmp_path, *options, "fetch", "--depth=1", hub.clone_url, wanted)
        assert git(tmp_path, "rev-list", "FETCH_HEAD") == sha
    assert hub.requests == []


def test_git_needs_exactly_one_known_token(hub, pull, tmp_path):
    for options, complaint in [
        ((), "could not read Username"),
        (with_header("unknown"), "could not read Username"),
        (with_header(hub.token) * 2, "400"),
    ]:
        with pytest.raises(subprocess.CalledProcessError) as failure:
            git(tmp_path, *options, "ls-remote", hub.clone_url)
        assert complaint in failure.value.stderr


def test_a_forks_branch_is_served_only_as_the_pull_ref(hub, pull, tmp_path):
    fork = hub.open_pull(fork=True)
    refs = git(tmp_path, *with_header(hub.token), "ls-remote", hub.clone_url)
    assert "refs/pull/2/head" in refs and "refs/heads/feature" not in refs
    assert fork.event()["pull_request"]["head"]["repo"]["full_name"] == "contributor/shop"


def test_anchors_inside_hunks_are_posted(hub, pull):
    assert (
        review(hub, {"line": 7}, {"line": 33}, {"line": 10, "side": "LEFT"}, span(7, 13)).status_code == 200
    )
    assert [(thread.start_line, thread.line, thread.side) for thread in pull.threads] == [
        (None, 7, "RIGHT"),
        (None, 33, "RIGHT"),
        (None, 10, "LEFT"),
        (7, 13, "RIGHT"),
    ]


def test_one_bad_comment_rejects_the_whole_review(hub, pull):
    for bad in [
        {"line": 6},
        {"line": 14},
        {"line": 9, "side": "LEFT"},
        {"line": 10, "side": "UP"},
        {"line": 1, "path": "same.py"},
        {"line": 10, "start_line": 9},
        {"line": 10, "body": "x" * 65_537},
        {"position": 1},
        span(10, 30),
        span(10, 10),
        span(11, 10),
    ]:
        response = review(hub, {"line": 10}, bad)
        assert response.status_code == 422, bad
        assert [type(error) for error in response.json()["errors"]] == [str]
    assert pull.reviews == pull.threads == []


def test_anchors_follow_the_merge_base_diff_at_the_commit_named(hub, pull, push):
    reviewed = pull.head_sha
    push("feature", {"a.py": None, "moved.py": ["top\n", *EDITED]})
    git(push.work, "checkout", pull.base_sha)
    push("main", {"same.py": ["changed on main\n"]})
    assert review(hub, {"line": 10}, commit_id=reviewed).status_code == 200
    assert review(hub, {"line": 10}).status_code == 422
    assert review(hub, {"path": "moved.py", "line": 11}).status_code == 200
    assert review(hub, {"path": "moved.py", "line": 20}).status_code == 422
    assert review(hub, {"path": "same.py", "line": 1}).status_code == 422
    assert review(hub, commit_id=pull.base_sha).status_code == 422


def test_review_events_and_bodies(hub, pull, without_contracts):
    for fields in [
        {"body": None},
        {"body": "x" * 65_537},
        {"event": "LGTM"},
        {"event": "APPROVE"},
        {"event": "REQUEST_CHANGES", "body": ""},
        {"event": "REQUEST_CHANGES", "token": hub.add_token(pull.author)},
    ]:
        assert review(hub, **fields).status_code == 422, fields
    assert review(hub, {"line": 10}, event=None).json()["state"] == "PENDING"
    assert pull.threads == rest(hub, "GET", "/pulls/1/reviews", token=hub.add_token("other")).json() == []
    assert review(hub).status_code == 422


@pytest.mark.parametrize(
    ("body", "status"), [("x" * 65_536, 201), ("x" * 65_537, 422), (" ", 422)], ids=range(3)
)
def test_comment_size(hub, pull, body, status):
    assert rest(hub, "POST", "/issues/1/comments", {"body": body}).status_code == status


def test_check_run_limits(hub, pull, without_contracts):
    def annotated(**changes):
        return {"output": OUTPUT | {"annotations": [ANNOTATION | changes]}}

    for fields in [
        {"head_sha": "0" * 40},
        {"status": "completed"},
        {"conclusion": "stale"},
        {"output": {"summary": "s"}},
        {"output": OUTPUT | {"summary": "é" * 32_768}},
        {"output": OUTPUT | {"text": "é" * 32_768}},
        {"output": OUTPUT | {"annotations": [ANNOTATION] * 51}},
        {"actions": [{"label": "x" * 21, "identifier": "i", "description": "d"}]},
        {"actions": [{"label": "l", "identifier": "i", "description": "d"}] * 4},
        annotated(annotation_level="error"),
        annotated(title="x" * 256),
        annotated(message="é" * 32_768),
        annotated(start_line=2),
        annotated(end_line=2, start_column=1),
    ]:
        assert rest(hub, "POST", "/check-runs", check_run(pull, **fields)).status_code == 422, fields
    assert hub.check_runs == []


def test_annotations_append_and_only_the_latest_run_is_listed(hub, pull):
    output = OUTPUT | {"annotations": [ANNOTATION] * 50}
    for name in ("gate", "other", "gate"):
        run = rest(hub, "POST", "/check-runs", check_run(pull, name=name, output=output)).json()
    rest(hub, "PATCH", f"/check-runs/{run['id']}", {"output": output})
    assert [len(run.annotations) for run in hub.check_runs] == [50, 50, 100]
    listing = f"/commits/{pull.head_sha}/check-runs?check_name=gate"
    assert [item["id"] for item in rest(hub, "GET", listing).json()["check_runs"]] == [run["id"]]
    assert rest(hub, "GET", f"{listing}&filter=all").json()["total_count"] == 2


def test_tokens(hub, pull):
    reader = hub.add_token(write=set())
    assert rest(hub, "GET", "/pulls/1", token="unknown").status_code == 401
    assert rest(hub, "GET", "/pulls/1", token=reader).status_code == 200
    for response in [
        review(hub, token=reader),
        rest(hub, "POST", "/issues/1/comments", {"body": "b"}, reader),
        rest(hub, "POST", "/check-runs", check_run(pull), reader),
    ]:
        assert response.status_code == 403
        assert response.json()["message"] == "Resource not accessible by integration"
    assert rest(hub, "POST", "/check-runs", check_run(pull), hub.add_token("person")).status_code == 403
    run = rest(hub, "POST", "/check-runs", check_run(pull)).json()
    assert send(hub, "PATCH", run["url"], {"name": "n"}, hub.add_token("other[bot]")).status_code == 403


def test_paging(hub, pull):
    for number in range(101):
        pull.comment(str(number))
    assert len(rest(hub, "GET", "/issues/1/comments").json()) == 30
    first = rest(hub, "GET", "/issues/1/comments?per_page=500")
    last = send(hub, "GET", first.links["next"]["url"])
    assert [item["body"] for item in last.json()] == ["100"] and "next" not in last.links

    assert query_pull(hub, "comments(first: 101) { totalCount }") == "EXCESSIVE_PAGINATION"
    assert query_pull(hub, "comments { nodes { id } }") == "MISSING_PAGINATION_BOUNDARIES"
    page = query_pull(hub, "comments(first: 100) { pageInfo { hasNextPage endCursor } }")["comments"][
        "pageInfo"
    ]
    following = (
        f'(first: 100, after: "{page["endCursor"]}") {{ nodes {{ body }} pageInfo {{ hasNextPage }} }}'
    )
    assert page["hasNextPage"]
    assert query_pull(hub, f"comments{following}") == {
        "comments": {"nodes": [{"body": "100"}], "pageInfo": {"hasNextPage": False}}
    }
    assert query_pull(hub, f"reviews{following}") == "INVALID_CURSOR_ARGUMENTS"


def test_graphql_tells_who_wrote_and_who_edited(hub, pull):
    review(hub)
    pull.reviews[0].edit("edited", by="someone")
    fields = "fullDatabaseId viewerDidAuthor author { login } editor { login }"
    assert query_pull(hub, f"reviews(first: 1) {{ nodes {{ {fields} }} }}")["reviews"]["nodes"] == [
        {
            "fullDatabaseId": str(pull.reviews[0].id),
            "viewerDidAuthor": True,
            "author": {"login": "github-actions"},
            "editor": {"login": "someone"},
        }
    ]
    assert graphql(hub, "{ viewer { login } }")["data"] == {"viewer": {"login": "github-actions[bot]"}}
    assert [request.path for request in hub.writes] == ["/repos/octo/shop/pulls/1/reviews"]


def test_threads_move_with_their_lines_or_become_outdated(hub, pull, push):
    review(hub, {"line": 10}, {"line": 30})
    push("feature", {"a.py": ["top\n", *EDITED[:29], "fixed\n", *EDITED[30:]]})
    threads = query_pull(hub, "reviewThreads(first: 2) { nodes { line isOutdated } }")["reviewThreads"]
    assert threads["nodes"] == [{"line": 11, "isOutdated": False}, {"line": None, "isOutdated": True}]


def test_resolving_needs_write_access_to_contents(hub, pull):
    def abilities(token):
        fields = "reviewThreads(first: 1) { nodes { viewerCanResolve viewerCanUnresolve } }"
        return list(query_pull(hub, fields, token)["reviewThreads"]["nodes"][0].values())

    review(hub, {"line": 10})
    thread, writer = pull.threads[0], hub.add_token()
    assert graphql(hub, RESOLVE, id=thread.id)["errors"][0]["type"] == "FORBIDDEN"
    assert graphql(hub, RESOLVE, writer, id=f"PRRC_{thread.comment.id}")["errors"][0]["type"] == "NOT_FOUND"
    assert (abilities(hub.token), abilities(writer)) == ([False, False], [True, False])
    graphql(hub, RESOLVE, writer, id=thread.id)
    assert (thread.resolved_by, abilities(writer)) == ("github-actions[bot]", [False, True])
    unresolve = RESOLVE.replace("resolveR", "unresolveR")
    assert graphql(hub, unresolve, id=thread.id)["errors"][0]["type"] == "FORBIDDEN"
    graphql(hub, unresolve, writer, id=thread.id)
    assert not thread.resolved and len(hub.writes) == 6


@pytest.mark.parametrize("after_write", [False, True])
def test_injected_failures(hub, pull, after_write):
    hub.fail("POST", "/reviews$", after_write=after_write, times=2)
    assert [review(hub).status_code for _ in range(3)] == [502, 502, 200]
    assert [request.status for request in hub.writes] == [502, 502, 200]
    assert len(pull.reviews) == (3 if after_write else 1)


@pytest.mark.parametrize(
    ("kind", "wait", "retry_after"),
    [("secondary", 60, "60"), ("secondary", None, None), ("primary", 60, None)],
)
def test_rate_limits_hold_until_the_wait_is_over(hub, kind, wait, retry_after):
    hub.rate_limit("GET", "/shop$", kind=kind, status=429, wait=wait)
    headers = rest(hub, "GET", "").headers
    assert headers.get("retry-after") == retry_after
    assert (headers["x-ratelimit-remaining"] == "0") == (kind == "primary")
    assert kind == "secondary" or int(headers["x-ratelimit-reset"]) > time.time()
    assert rest(hub, "GET", "").status_code == 429
    assert "retried before" in hub.violations.pop()
    hub.advance(60)
    assert rest(hub, "GET", "").status_code == 200


def test_a_callback_can_move_the_head_before_a_request(hub, pull, push):
    old = pull.head_sha
    hub.before("GET", "/pulls/1$", lambda: push("feature", {"b.py": ["b\n"]}))
    assert rest(hub, "GET", "/pulls/1").json()["head"]["sha"] == pull.head_sha != old


def test_what_the_fake_cannot_answer_is_a_violation(hub):
    hub.before("GET", "/shop$", lambda: 1 / 0)
    assert rest(hub, "GET", "").status_code == 500
    assert rest(hub, "GET", "/releases").status_code == 404
    assert graphql(hub, "{ viewer { bio } }")["status"] == "400"
    assert graphql(hub, RESOLVE)["status"] == "400"
    assert len(hub.violations) == 4
    hub.violations.clear()


@needs_contracts
def test_requests_are_checked_against_the_published_schemas(hub, pull):
    for attempt in [
        lambda: rest(hub, "GET", "/pulls/1/threads"),
        lambda: rest(hub, "GET", "/pulls/1/reviews?perpage=100"),
        lambda: review(hub, {"line": "10"}),
        lambda: review(hub, {"line": 10, "subject_type": "file"}),
        lambda: send(hub, "POST", hub.graphql_url, {"query": "{ viewer { handle } }"}),
    ]:
        assert 400 <= attempt().status_code < 500
        assert "GitHub's" in hub.violations.pop()


@needs_contracts
def test_the_fake_schema_agrees_with_the_published_one():
    published = contracts.published_graphql_schema().type_map
    for name, kind in fake_schema().type_map.items():
        for field_name, field in getattr(kind, "fields", {}).items():
            assert str(field.type).replace("WideInt", "Int") == str(published[name].fields[field_name].type)
