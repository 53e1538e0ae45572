"""Runs a repository's Autoresearch workflow under `act`, against a stand-in for GitHub on loopback.

Start it in that repository, on a branch with a commit to review. Nothing is pushed or posted.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import yaml

from autoresearch.cli.workflow_file import WORKFLOW_PATH
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.repo.history import contains, required_commit, usual_base
from autoresearch.repo.user_repository import UserRepository
from autoresearch.settings.file import SETTINGS_AND_COPY
from autoresearch.text.plaintext import clip, loggable
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.act import act_process
from tests.support.harness import first_screen, visible
from tests.support.panel import ScriptedPanel
from tests.support.repository import Repository

_SHIP = "/actions/ship"
_OF_A_JOB = re.compile(r"\[autoresearch/(?:autoresearch / )?(.+?) *\] +(.*)")
_VERDICT = re.compile(r"⚙ +::set-output:: (?:verdict=(\w+)|verdicts=.)")
_LAST_LINES = 20
_HEAD = "autoresearch-rehearsal"


def _for_act(file: Path) -> dict[str, Any]:
    """The jobs run on the reader's own machine, so only our steps are kept, and they come from this clone."""
    try:
        workflow = yaml.safe_load(file.read_bytes())
        jobs = workflow["jobs"]
        names = [step.get("uses", "").partition("@")[0] for job in jobs.values() for step in job["steps"]]
        (ours,) = {name.removesuffix(_SHIP) for name in names if name.endswith(_SHIP)}
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(
            f"{WORKFLOW_PATH} is missing, or is not a workflow with a ship job.", "Run `autoresearch init`."
        ) from error
    for name, job in jobs.items():
        if "services" in job or "container" in job:
            raise UsageError(
                f"The job `{name}` needs containers. Without them its tests could reach your own databases.",
                "Try this workflow on GitHub, with `mode: shadow`.",
            )
        steps, job["steps"], job["runs-on"] = job["steps"], [], "ubuntu-latest"
        job.pop("concurrency", None)  # act does not know `queue`
        for step in steps:
            action = step.get("uses", "").partition("@")[0]
            if action == ours or action.startswith(f"{ours}/"):
                job["steps"].append(step | {"uses": f"OWNER/autoresearch{action.removeprefix(ours)}@COMMIT"})
            else:
                print(loggable(f"Left out of `{name}`: {action or step.get('run', '').strip()}"), flush=True)
    return {"name": "autoresearch", "on": "pull_request", "env": workflow.get("env", {}), "jobs": jobs}


def _model(stack: ExitStack, folder: Path, scripted: bool) -> list[str]:
    """act's options. The key goes in a file, since others on the machine can read a command line."""
    key, address = os.environ.get("ANTHROPIC_API_KEY", ""), os.environ.get("ANTHROPIC_BASE_URL")
    if scripted:
        model = stack.enter_context(FakeModel(ScriptedPanel()))
        key, address = model.key, model.url
    (folder / "secrets").write_text(f"ANTHROPIC_API_KEY={key}\n", encoding="utf-8")
    return [
        "--secret-file",
        str(folder / "secrets"),
        *(["--env", f"ANTHROPIC_BASE_URL={address}"] if address else []),
    ]


def _end_of(lines: list[str]) -> str:
    return loggable("\n".join(clip(line, 200) for line in lines[-_LAST_LINES:]))


def _follow(process: dict[str, Any]) -> int:
    """Runs act with its log in a file, and shows each job's start and end. Returns act's exit status."""
    jobs, verdicts, others = dict[str, list[str]](), dict[str, str | None](), list[str]()
    with (
        tempfile.NamedTemporaryFile("wb", 0, prefix="rehearsal-", suffix=".log", delete=False) as log,
        subprocess.Popen(**process, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as act,
    ):
        print(f"act's log is in {log.name}", flush=True)
        ended = False
        for raw in act.stdout or ():
            log.write(raw)
            line = raw.decode(errors="replace").rstrip()
            if not (found := _OF_A_JOB.match(line)):
                others.append(line)
                continue
            job, text = found.groups()
            if job not in jobs:
                print(loggable(f"`{job}` started."), flush=True)
            jobs.setdefault(job, []).append(text)
            if verdict := _VERDICT.match(text):
                verdicts[job] = verdict[1] or verdicts.get(job)  # outputs come in any order
            elif text.startswith("🏁"):
                ended = True
                # A job also fails when it finds something, but then it has a verdict.
                if text.endswith("failed") and job not in verdicts:
                    print(loggable(f"`{job}` broke. Its log ends:\n{_end_of(jobs[job])}"), flush=True)
                else:
                    result = f": {verdicts[job]}" if verdicts.get(job) else ""
                    print(loggable(f"`{job}` finished{result}."), flush=True)
    if act.returncode and not ended:
        print(f"act could not run the workflow. Its log ends:\n{_end_of(others)}")
    return act.returncode


def _branch_name(git: UserRepository, ref: str, otherwise: str) -> str:
    """As GitHub would call it. A tag or a commit has no such name."""
    full = git.text("rev-parse", "--verify", "--quiet", "--symbolic-full-name", ref, ok=(0, 1))
    found = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", full)
    return found[1] if found else otherwise


def _show(pull: Any) -> None:
    posted = [(f"Comment on {t.path}:{t.line}", t.comments[0]) for t in pull.threads]
    for title, comment in (*posted, *(("Summary comment", comment) for comment in pull.comments)):
        text = re.sub(r"\n{3,}", "\n\n", first_screen(visible(comment.body)).strip())
        print(loggable(f"\n=== {title} ===\n{text}"))


def rehearse(base: str | None, scripted: bool) -> int:
    if not shutil.which("act"):
        raise UsageError("`act` is not on PATH.", "Install it from https://nektosact.com.")
    with UserRepository.containing(Path.cwd()) as git:
        root, base = git.folder, base or usual_base(git)
        tips = required_commit(git, base), required_commit(git, "HEAD")
        if contains(git, *tips):
            raise UsageError(f"HEAD has no commit that {base} lacks.", "Commit a change on a branch first.")
        title, body = (git.text("log", "-1", f"--format={part}") for part in ("%s", "%B"))
        into = _branch_name(git, base, "base")
    workflow = _for_act(root / WORKFLOW_PATH)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hub = stack.enter_context(FakeGitHub(folder / "hub"))
        branches = f"{tips[0]}:refs/heads/{into}", f"{tips[1]}:refs/heads/{_HEAD}"
        hub.repository.git("fetch", "--quiet", "--update-shallow", "--tags", root, *branches)
        # As if the set-up had been merged: settings are read from the base branch.
        files = {
            name: (root / name).read_text("utf-8") for name in SETTINGS_AND_COPY if (root / name).is_file()
        }
        hub.repository.push(into, files)
        pull = hub.open_pull(_HEAD, into, title, body)
        options = _model(stack, folder, scripted)
        # Outside a repository, act complains at every step.
        work = Repository(folder / "empty")
        work.commit()
        work.git("remote", "add", "origin", hub.clone_url)
        status = _follow(act_process(folder, hub, workflow, pull.event(), options, work=work.folder))
        _show(pull)
    print(f"\nThe workflow {'failed, so the check would block' if status else 'succeeded'}.")
    if scripted:
        print("The model was a script that finds nothing, so no model has reviewed this change.")
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", metavar="REF", help="The branch that the change is for.")
    parser.add_argument("--scripted-model", action="store_true", help="Use a stand-in that needs no key.")
    arguments = parser.parse_args()
    try:
        sys.exit(rehearse(arguments.base, arguments.scripted_model))
    except ExplainedError as error:
        print(loggable(str(error)), file=sys.stderr)
        sys.exit(2)
