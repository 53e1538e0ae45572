"""Runs a repository's Autoresearch workflow under `act`, against a stand-in for GitHub on loopback.

Start it in that repository, on a branch with a commit to review. Nothing is pushed or posted.
"""

import argparse
import os
import re
import shutil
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
from autoresearch.text.plaintext import loggable
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.act import run_workflow
from tests.support.harness import first_screen, visible
from tests.support.panel import ScriptedPanel
from tests.support.repository import Repository

_SHIP = "/actions/ship"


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
        tips = {"main": required_commit(git, base), "feature": required_commit(git, "HEAD")}
        if contains(git, tips["main"], tips["feature"]):
            raise UsageError(f"HEAD has no commit that {base} lacks.", "Commit a change on a branch first.")
        title = git.text("log", "-1", "--format=%s")
    workflow = _for_act(root / WORKFLOW_PATH)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hub = stack.enter_context(FakeGitHub(folder / "hub"))
        branches = (f"{commit}:refs/heads/{name}" for name, commit in tips.items())
        hub.repository.git("fetch", "--quiet", "--update-shallow", "--tags", root, *branches)
        # As if the set-up had been merged: settings are read from the base branch.
        files = {
            name: (root / name).read_text("utf-8") for name in SETTINGS_AND_COPY if (root / name).is_file()
        }
        hub.repository.push("main", files)
        pull = hub.open_pull(title=title)
        options = _model(stack, folder, scripted)
        # Outside a repository, act complains at every step.
        work = Repository(folder / "empty")
        work.commit()
        work.git("remote", "add", "origin", hub.clone_url)
        status = run_workflow(
            folder, hub, workflow, pull.event(), options, work=work.folder, capture=False
        ).returncode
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
