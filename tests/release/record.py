"""Writes the samples by running the installed release against the fakes. pytest collects it only if it is named.

A sample that exists is never written again. To record another release, point `samples.SAMPLES` at a new folder.
It needs bubblewrap.
"""

import html
import json
import re
from urllib.parse import urlencode

import pytest
import requests

from tests.fakes.github import events
from tests.release import project, promises, runs, samples
from tests.release.app import FIRST_DELIVERY, SHIP, World, checks
from tests.release.project import LATEST, MEAN, OUTSIDE_DIFF, PAGING, ROUNDING, switch
from tests.support.editors import ScriptedEditors
from tests.support.panel import task
from tests.support.tenants import Pause


def save(name, content):
    file = samples.SAMPLES / name
    file.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
    assert not re.search(rf"/tmp/|/home/|127\.0\.0\.1|PRIVATE KEY|{project.TOKEN}", text), text
    with file.open("x", encoding="utf-8") as new:
        new.write(text)


def promise(name, lines):
    save(f"promised/{name}.txt", "".join(f"{line}\n" for line in sorted(set(lines))))


def dismiss(workflow, run, title, reason, by="maintainer"):
    (found,) = [finding for finding in run.json["findings"] if finding["title"] == title]
    said = workflow.say(f"/autoresearch dismiss {found['fingerprint']} {reason}", by)
    assert said.reply.startswith("Dismissed.")


def needs(ship):
    return {
        name: {
            "result": "failure" if job.status else "success",
            "outputs": {"verdicts": job.outputs["verdicts"]},
        }
        for name, job in (("review", ship.review), ("regression", ship.regression))
    }


def test_the_interface(cli, workflow, hub):
    promise("commands", promises.commands(cli))
    promise("settings", promises.Schema().lines)
    promise("actions", promises.actions())
    promise("compose", promises.compose_variables())
    reply = workflow.say("/autoresearch help", on=hub.open_issue()).reply
    promise("slash-commands", promises.slash_commands(reply))
    assert "dismiss" in reply


@pytest.mark.parametrize("name", runs.RUNS)
def test_a_run_folder(name, cli, repo, model, panel):
    run = runs.run(name, cli, repo, model, panel)
    assert run.status in (0, 1), run.err
    promise(f"files/{name}", runs.file_names(run.folder))
    documents = runs.documents(run)
    if "review.json" in documents:
        assert documents.pop("stdout.json") == documents["review.json"]
    for file, text in documents.items():
        save(f"runs/{name}/{file}", text)


@pytest.mark.parametrize("branch", ["clean", "rounding", "broken"])
def test_the_three_jobs(branch, workflow, repo, panel):
    switch(repo, branch)
    panel.claims = [ROUNDING]
    ship = workflow.run_all()
    assert ship.status == (branch != "clean")
    save(f"action/{branch}/needs.json", needs(ship))
    if branch == "clean":
        promise("outputs", promises.outputs(ship))
    save(f"action/{branch}/review.json", (ship.regression.folder / "review.json").read_text(encoding="utf-8"))


def test_a_pull_request_with_a_history(workflow, repo, hub, panel, model):
    hub.collaborators |= {"grace": "write", "linus": "admin"}
    workflow.gates, panel.claims = "", [ROUNDING, OUTSIDE_DIFF, MEAN, LATEST, PAGING]
    model.script = project.proving_rounding(panel)
    switch(repo, "first-push")
    first = workflow.run()
    assert first.json["findings"][0]["evidence_level"] == "proven"

    panel.claims, panel.recheck = [], runs.fixed_paging
    next(thread for thread in workflow.pull.threads if thread.line == LATEST["line"]).resolve()
    switch(repo, "second-push")
    workflow.run()
    hub.repository.backdate(60)
    dismiss(workflow, first, MEAN["title"], "there is always one amount", by="grace")
    dismiss(workflow, first, "GitHub token committed", "it was revoked last week")
    workflow.say("/autoresearch predict --depth shallow --goal 'Rounding of money'")
    workflow.say("/autoresearch override the audit needs it today", "linus")
    assert workflow.say("/autoresearch ship", AUTORESEARCH_STAGE="answer").outputs == {"record": "true"}
    save("action/history/conversation.json", samples.conversation_of(workflow.pull))
    save("action/history/findings.json", {f["title"]: f["fingerprint"] for f in first.json["findings"]})


def test_a_state_that_outgrows_the_summary(workflow, repo, panel):
    switch(repo, "large")
    panel.claims = [ROUNDING]
    ship = workflow.run_all()
    dismiss(workflow, ship.review, ROUNDING["title"], "shares are whole cents")
    assert any(comment.body.startswith("<!-- autoresearch part") for comment in workflow.pull.comments)
    save("action/large/conversation.json", samples.conversation_of(workflow.pull))
    save("action/large/needs.json", needs(ship))


def test_the_local_state(cli, repo, panel, model, tmp_path):
    switch(repo, "first-push")
    panel.claims, model.script = [ROUNDING, MEAN], project.proving_rounding(panel)
    assert cli("review", "--base", "main", "--gates", "predict,security", "--no-sandbox").status == 1
    save("local-state.json", samples.local_state_file(tmp_path / "cache", repo).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "branch", "goal"),
    [
        ("proven", "rounding", "fix the crash when cents are lost"),
        ("mended", "broken", "fix the failing tests"),
    ],
)
def test_an_unfinished_goal(name, branch, goal, cli, repo, model):
    switch(repo, branch)
    model.script = ScriptedEditors(runs.MEND_TOTAL, otherwise=project.proving_rounding())
    run = cli(goal, "--max-cycles", "1", "--no-sandbox")
    assert "CEILING" in run.out
    state = (run.folder / "orchestrator-state.json").read_text(encoding="utf-8")
    save(f"orchestrator/{name}/orchestrator-state.json", state)
    if branches := repo.git("for-each-ref", "--format=%(refname)", "refs/heads/autoresearch").split():
        export = repo.git("fast-export", "--reference-excluded-parents", "^feature", *branches)
        save(f"orchestrator/{name}/commits.fast-import", f"{export}\n")


def create_app(server):
    """As the operator's browser does."""
    link = server.wait_until(lambda: re.search(r"open (http\S+)", server.output))[1]
    form = re.search(r'action="(.+?)".*?name="manifest" value="(.+?)"', requests.get(link).text, re.S)
    address, manifest = map(html.unescape, form.groups())
    requests.post(address, urlencode({"manifest": manifest})).raise_for_status()
    server.wait_until(lambda: server.logged(message="Ready."))


def test_a_server_that_is_killed(hub, model, panel, original, tmp_path):
    world, pause = World(hub, original), Pause()
    half_done, queued, commanded, fork = world.pulls.values()
    hub.create_app()
    # An installation gets all the slots but one, so its other reviews wait.
    server = world.server(model, tmp_path / "app", slots=2)
    server.launch("--setup", server.url)

    def say(pull, text):
        server.deliver(events.issue_comment(pull, pull.comment(text, "maintainer")))

    def stopping_at_the_verifier(request):
        if task(request) == "verify":
            pause()
        return panel(request)

    with server:
        create_app(server)
        server.app = hub.app
        hub.app.install(*hub.repositories)
        world.trusted.backdate(60)
        server.deliver(fork.event(), guid=FIRST_DELIVERY)
        server.wait_idle()
        say(fork, "/autoresearch regression")
        server.wait_idle()
        assert checks(fork, SHIP)[-1].conclusion == "success"

        panel.claims, model.script = [ROUNDING], stopping_at_the_verifier
        server.deliver(half_done.event())
        server.wait_until(pause.reached.is_set)
        server.deliver(queued.event())
        say(commanded, "/autoresearch predict --goal 'The wording'")
        server.wait_until(lambda: server.metric("jobs", lane="review", state="waiting") == 2)
        server.wait_until(lambda: not server.metric("jobs", lane="quick"))
        server.kill()
        pause.over.set()

    credentials = (server.data_dir / samples.CREDENTIALS).read_text()
    for placeholder, secret in samples.secrets_of(hub.app).items():
        assert secret in credentials
        credentials = credentials.replace(secret, placeholder)
    save(f"app/{samples.CREDENTIALS}", credentials)
    save("app/database.sql", samples.dump_database(server.data_dir / samples.DATABASE))
    save("app/ids.json", {name: thing.id for name, thing in world.ids.items()})
    for name, pull in world.pulls.items():
        save(f"app/{name}.json", samples.conversation_of(pull))


def test_the_metrics(hub, model, panel, original, tmp_path):
    world, panel.claims = World(hub, original), [ROUNDING]
    world.restart(model, tmp_path / "app")
    assert world.metrics
    promise("metrics", promises.metrics(world.metrics))
