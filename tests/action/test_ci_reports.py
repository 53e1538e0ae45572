"""The regression job on the reports of a repository's own workflow."""

import io
import re
import time
import zipfile

import pytest

from tests.fakes.github import events
from tests.fakes.github.values import timestamp
from tests.fakes.github.workflow_runs import Artifact
from tests.support.junit import ALL, TESTS, junit, upload

BROKEN = ALL.replace("a1", "a1!")
PASSED, FAILED = {"test": "success"}, {"test": "failure"}
INPUTS = {
    "AUTORESEARCH_REPORTS": "junit-*",
    "AUTORESEARCH_WORKFLOW": "ci.yml",
    "AUTORESEARCH_WAIT_MINUTES": "1",
}


@pytest.fixture
def pull(workflow, repo):
    repo.on_main(TESTS)
    repo.commit({"harmless": ""})
    return workflow.push()


@pytest.fixture
def base(hub, pull):
    return upload(hub.add_push_run(PASSED, "ci"), x=ALL)


@pytest.fixture
def head(hub, pull):
    return upload(hub.add_run(pull, PASSED, "ci"), x=ALL)


@pytest.fixture
def compare(workflow):
    """Gives the exit status and the reason."""

    def run(event=None, **inputs):
        done = workflow.run("regression", event=event, ANTHROPIC_API_KEY="", **INPUTS | inputs)
        return f"{done.status} {done.json['gates']['regression']['reason']}"

    return run


def test_ship_is_never_green_without_the_reports(workflow, repo, hub, pull):
    repo.configure(
        "regression: {reports: {workflow: ci.yml, artifacts: junit-*}}\nship: {commands: test ! -e untidy}"
    )
    assert workflow.run_all().status == 3
    upload(hub.add_push_run(PASSED, "ci"), x=ALL)
    upload(hub.add_run(pull, FAILED, "ci"), x=BROKEN)
    assert workflow.run_all().status == 1
    assert "test_a1" in workflow.summary
    upload(hub.add_run(pull, PASSED, "ci"), x=ALL)
    assert workflow.run_all().status == 0
    repo.commit({"untidy": ""})
    upload(hub.add_run(workflow.push(), PASSED, "ci"), x=ALL)
    assert "Blocked by `test ! -e untidy`" in workflow.run_all().job_summary


def test_only_a_push_to_the_base_branch_gives_a_baseline(compare, hub, pull, head):
    upload(head, x=BROKEN)
    fork, request = hub.add_push_run(FAILED, "ci"), hub.add_push_run(FAILED, "ci")
    fork.pull, fork.from_fork, request.event = pull, True, "pull_request"
    others = [
        hub.add_push_run(FAILED, "ci", "other", pull.base_sha),
        hub.add_push_run(FAILED, "ci", "main", pull.head_sha),
        hub.add_push_run(FAILED, "nightly"),
    ]
    for run in (fork, request, *others):
        upload(run, x=BROKEN)
    assert compare().startswith("3 There is no baseline")
    upload(hub.add_push_run(FAILED, "ci"), x=BROKEN)
    hub.repository.git("tag", "main", pull.head_sha)
    assert compare().startswith("0 STABLE")
    hub.repository.git("tag", "--force", "--annotate", "--message=x", "main", pull.base_sha)
    assert compare().startswith("3 A tag is named `main`")


def test_a_forks_run_of_the_same_head_does_not_speak_for_it(compare, hub, pull, base, head):
    upload(head, x=BROKEN)
    upload(hub.add_run(hub.open_pull(fork=True), PASSED, "ci"), x=ALL)
    assert compare().startswith("1 UNSTABLE")


def test_the_baseline_is_that_of_the_merge_and_not_of_the_tip(compare, workflow, repo, hub, pull):
    repo.on_main({"tests/test_c.py": None}, then=None)
    workflow.push()
    upload(hub.add_push_run(PASSED, "ci"), x="a1 a2 b1 b2")
    head, merge = upload(hub.add_run(pull, FAILED, "ci"), x="a1! a2 b1 b2"), pull.enqueue().head_sha
    time.sleep(1.1)  # GitHub's times go only to the second
    repo.on_main({"later": ""}, then=None)
    workflow.push()
    upload(hub.add_push_run(FAILED, "ci"), x="a1! a2 b1 b2")
    assert compare().startswith("1 UNSTABLE")
    own = {
        "GITHUB_WORKFLOW_REF": "octo/shop/.github/workflows/ci.yml@refs/pull/1/merge",
        "GITHUB_RUN_ID": str(head.id),
    }
    assert compare(**own, GITHUB_SHA=merge).startswith("1 UNSTABLE")
    assert compare(**own, GITHUB_SHA=pull.base_sha).startswith("3 GitHub does not say which commit")


def test_a_merge_group_is_compared_with_the_branch(compare, hub, pull, base):
    group = pull.enqueue()
    upload(hub.add_run(group, FAILED, "ci"), x=BROKEN)
    assert compare(events.merge_group(group)).startswith("1 UNSTABLE")


@pytest.mark.parametrize("side", ["base", "head"])
def test_it_waits_for_a_while(compare, hub, base, head, side):
    run, looks = {"base": base, "head": head}[side], []
    run.update({"test": "in_progress"})
    assert re.match("3 The run of `ci.yml` .* has not ended", compare())
    hub.before("GET", "/runs$", lambda: looks.append(1) or (looks[3:] and run.update(PASSED)), times=9)
    assert compare().startswith("0 STABLE")


def test_a_deployment_that_awaits_approval_is_not_waited_for(compare, base, head):
    base.update({"deploy": "waiting"})
    assert "has not ended" in compare()
    assert compare(AUTORESEARCH_JOBS="test").startswith("0 STABLE")


def test_a_run_from_before_a_change_of_base_tested_another_merge(compare, pull, base, head):
    pull.history.append({"event": "base_ref_changed", "created_at": timestamp(time.time() - 60)})
    assert compare().startswith("0 STABLE")
    head.created_at = timestamp(time.time() - 120)
    assert re.match("3 Run .* tested a merge with an earlier base branch", compare())


def test_a_job_that_no_report_explains(compare, base, head):
    upload(base, x=BROKEN, y=ALL), upload(head, x=BROKEN, y=ALL)
    for run in (base, head):
        run.update({"test (x)": "failure", "test (y)": "success", "lint": "success"})
    assert compare().startswith("0 STABLE")
    head.update({"test (y)": "failure"})
    assert compare().startswith("3 The job `test (y)` did not succeed (failure)")
    head.update({"test (y)": "success", "test (x)": "cancelled"})
    assert compare().startswith("3 The job `test (x)` did not succeed (cancelled)")
    head.update({"test (x)": "failure", "lint": "failure"})
    assert compare().startswith("3 The job `lint`")
    assert compare(AUTORESEARCH_JOBS="test").startswith("0 STABLE")
    assert "has no job named tests" in compare(AUTORESEARCH_JOBS="tests")
    base.update({"lint": "failure"})
    assert compare().startswith("0 STABLE")
    base.update({"test (y)": "cancelled"})
    assert compare().startswith("3 On the base, the job `test (y)` did not finish")


def test_an_earlier_attempts_artifact_does_not_count(compare, base, head):
    def ago(minutes):
        return timestamp(time.time() - 60 * minutes)

    upload(base, y=ALL), upload(head, y=ALL)
    head.update({"quick": "success"})
    head.jobs["quick"].started_at, head.jobs["quick"].completed_at = ago(30), ago(28)
    stale, head.artifacts[1].created_at = head.artifacts[0], ago(29)
    stale.created_at = ago(20)
    head.rerun("test")
    head.update(PASSED)
    assert compare().startswith("3 The change has no report `junit-x`")
    upload(head, x=BROKEN)
    head.artifacts.append(Artifact(stale.name, stale.archive, id=stale.id))
    assert compare().startswith("1 UNSTABLE")
    upload(head, x=ALL)
    assert compare().startswith("0 STABLE")


def bomb():
    archive = io.BytesIO()
    with (
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as files,
        files.open("a.xml", "w") as file,
    ):
        for _ in range(201):
            file.write(bytes(2**20))
    return archive.getvalue()


def test_artifacts_are_bounded_and_never_unpacked(compare, hub, base, head, tmp_path):
    head.upload("junit-x", {f"../../{tmp_path}/out.xml": junit(ALL), "notes.txt": "x"})
    assert (compare()[:8], (tmp_path / "out.xml").exists()) == ("0 STABLE", False)
    for content, said in ((bomb(), "`junit-x` is too large"), (b"text", "not a readable zip")):
        head.upload("junit-x", content)
        assert re.match(f"3 .*{said}", compare())
    upload(head, x=ALL)
    base.artifacts[0].expired = True
    assert compare().startswith("3 On the base, the artifact `junit-x` has expired")
    upload(head, **dict.fromkeys(map(str, range(256)), "a1"))
    assert "over the limit of 256 artifacts" in compare()


def test_mistakes_in_the_workflow(compare, workflow, hub, base, head):
    assert "no artifact named results-*" in compare(AUTORESEARCH_REPORTS="results-*")
    assert "`actions: read`" in compare(
        GITHUB_TOKEN=hub.add_token(write=(), read=["contents", "pull_requests"])
    )
    for name, value, said in (("REPORTS", "", "`reports`"), ("WAIT_MINUTES", "soon", "`wait-minutes`")):
        run = workflow.run("regression", **INPUTS | {f"AUTORESEARCH_{name}": value})
        assert (run.status, said in run.out) == (2, True)
