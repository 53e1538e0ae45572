"""Reviews that the release left on pull requests, in job outputs and in the cache folder.

A later release may look at every file once more, so no test here counts the model's calls.
"""

import pytest

from tests.fakes.github import events
from tests.release import project, samples
from tests.release.project import (
    LATEST,
    MEAN,
    OUTSIDE_DIFF,
    PAGING,
    ROUNDING,
    SETTINGS,
    SETTINGS_FILE,
    switch,
)
from tests.support.debuggers import ScriptedDebuggers
from tests.support.harness import reply_to

SQL, SECRET = "Request data reaches a SQL query", "GitHub token committed"
BLOCKERS = (ROUNDING["title"], OUTSIDE_DIFF["title"], SQL)
DISMISSALS = {"grace": "there is always one amount", "maintainer": "it was revoked last week"}
OVERRIDE = "the audit needs it today"
CHANGED = (project.INVOICE, project.SEARCH, "billing/client.py")
# What the sample's reviews cost, rounded down to whole dollars.
SPENT = 9


def fingerprints(*titles):
    return {samples.load("action/history/findings.json")[title] for title in titles}


def open_findings(run):
    return {finding["fingerprint"] for finding in run.json["findings"]}


def says(text, *words):
    """Whether one line has them all."""
    return any(all(word in line for word in words) for line in text.splitlines())


def proofs(run):
    proven = [finding for finding in run.json["findings"] if finding["evidence_level"] == "proven"]
    return [(f["title"], f["proof"]["test_source"], "amount / people" in f["tested_fix"]) for f in proven]


def comment_with(pull, words):
    (comment,) = [comment for comment in pull.comments if comment.body.startswith(f"/autoresearch {words}")]
    return comment


def ship(workflow, branch):
    return workflow.run(
        "ship", ANTHROPIC_API_KEY="", AUTORESEARCH_NEEDS=samples.read(f"action/{branch}/needs.json")
    )


@pytest.fixture(autouse=True)
def _nothing_can_be_proven_again(model, panel):
    model.script = ScriptedDebuggers(otherwise=panel)


@pytest.fixture
def pull(workflow, repo, hub):
    """Two pushes, a proof, a fix, a resolved thread, two dismissals, arguments, an override and a waiting command."""
    switch(repo, "second-push")
    hub.collaborators |= {"grace": "write", "linus": "admin"}
    workflow.gates = ""
    return samples.restore_conversation(workflow.push(), "action/history/conversation.json")


def posts(pull):
    return [[post.id for post in posted] for posted in (pull.comments, pull.reviews, pull.threads)]


def test_the_next_run_keeps_everything_though_the_model_mentions_nothing(pull, workflow):
    before, resolved = posts(pull), [thread.resolved for thread in pull.threads]
    run = workflow.run()
    assert (run.status, run.outputs["blockers"], open_findings(run)) == (0, "3", fingerprints(*BLOCKERS))
    assert proofs(run) == [(ROUNDING["title"], project.PROOF, True)]
    assert says(workflow.summary, "linus", OVERRIDE)
    assert all(says(workflow.summary, by, reason) for by, reason in DISMISSALS.items())
    assert says(workflow.summary, "shallow", "Rounding of money")
    assert (posts(pull), [thread.resolved for thread in pull.threads]) == (before, resolved)


def test_after_a_push_nothing_is_raised_twice_and_only_the_override_ends(pull, workflow, repo, panel, model):
    before, panel.claims = posts(pull), [ROUNDING, OUTSIDE_DIFF, MEAN, LATEST]
    repo.commit({path: f"{repo.read(path)}\n\nLIMIT = 1\n" for path in CHANGED})
    run = workflow.run()
    assert (run.status, open_findings(run), posts(pull)) == (1, fingerprints(*BLOCKERS), before)
    assert all(says(workflow.summary, by, reason) for by, reason in DISMISSALS.items())
    assert OVERRIDE not in workflow.summary
    assert any("Rounding of money" in request.text for request in model.requests)


def test_a_fix_that_is_undone_reopens_its_thread(pull, workflow, repo, panel):
    before, panel.claims = posts(pull), [PAGING]
    switch(repo, "first-push")
    assert (open_findings(workflow.run()), posts(pull)) == (fingerprints(*BLOCKERS, PAGING["title"]), before)


def test_a_thread_that_someone_deleted_is_not_posted_again(pull, workflow):
    pull.threads.remove(next(thread for thread in pull.threads if thread.line == ROUNDING["line"]))
    before = len(pull.threads)
    assert (open_findings(workflow.run()), len(pull.threads)) == (fingerprints(*BLOCKERS), before)


def test_without_the_summary_blockers_come_back_from_the_review_and_the_threads(pull, workflow):
    before = posts(pull)
    assert pull.comments.pop(0).body.startswith("<!-- autoresearch summary")
    run = workflow.run()
    assert (run.status, open_findings(run), posts(pull)[1:]) == (1, fingerprints(*BLOCKERS), before[1:])
    assert proofs(run) == [(ROUNDING["title"], project.PROOF, True)]


@pytest.mark.parametrize(("cap", "result"), [(SPENT, "unreviewed"), (SPENT + 4, "reviewed")])
def test_what_was_spent_counts_against_the_cap(pull, workflow, repo, cap, result):
    repo.on_main({SETTINGS_FILE: f"{SETTINGS}max_cost_per_pull_request: {cap}\n"})
    repo.commit({"billing/tax.py": "def tax(amount):\n    return amount / 5\n"})
    assert workflow.run().files["billing/tax.py"] == result


def test_a_finished_command_is_not_answered_again(pull, workflow, hub):
    run = workflow.run(event=events.issue_comment(pull, comment_with(pull, "override")))
    assert (run.status, hub.writes) == (0, [])


def test_a_command_that_took_effect_is_not_applied_again_when_its_reply_is_lost(pull, workflow):
    old = comment_with(pull, "predict")
    workflow.say("/autoresearch predict --goal Speed")
    pull.comments.pop(pull.comments.index(old) + 1)
    workflow.run(event=events.issue_comment(pull, old))
    assert reply_to(pull, old)
    assert ("Speed" in workflow.summary, "Rounding of money" in workflow.summary) == (True, False)


def test_a_waiting_command_is_finished_in_the_reply_that_it_has(pull, workflow):
    before, waiting = posts(pull), comment_with(pull, "ship")
    workflow.run(event=events.issue_comment(pull, waiting), AUTORESEARCH_STAGE="record")
    assert ("PASS" in reply_to(pull, waiting), posts(pull)) == (True, before)


def test_a_state_that_continues_in_another_comment_opens_whole(workflow, repo):
    switch(repo, "large")
    assert ship(workflow, "large").status == 1
    pull = samples.restore_conversation(workflow.pull, "action/large/conversation.json")
    # The jobs' outputs are from before the dismissal. Only the verdicts within the state know of it.
    assert ship(workflow, "large").status == 0
    assert (workflow.run().status, len(pull.threads), len(pull.reviews)) == (0, 1, 1)
    assert says(workflow.summary, "maintainer", "shares are whole cents")


@pytest.mark.parametrize(("branch", "verdict"), [("clean", "PASS"), ("rounding", "FAIL"), ("broken", "FAIL")])
def test_the_ship_job_takes_the_other_jobs_verdicts(workflow, repo, branch, verdict):
    switch(repo, branch)
    run = ship(workflow, branch)
    assert (run.status, run.outputs["verdict"], run.outputs["head"]) == (
        verdict == "FAIL",
        verdict,
        repo.head,
    )


def test_the_state_in_the_cache_folder_is_taken_up(cli, repo, tmp_path):
    switch(repo, "first-push")
    file = samples.local_state_file(tmp_path / "cache", repo)
    file.parent.mkdir(parents=True)
    file.write_text(samples.read("local-state.json"), encoding="utf-8")
    run = cli("review", "--base", "main", "--gates", "predict,security", "--no-sandbox")
    assert (run.status, open_findings(run)) == (
        1,
        fingerprints(ROUNDING["title"], MEAN["title"], SQL, SECRET),
    )
    assert proofs(run) == [(ROUNDING["title"], project.PROOF, True)]
