"""Runs the workflow template and the real action.yml under `act`, with no Docker."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
TEMPLATE = ROOT / "config/workflows/autoresearch.yml"
ACTION_FILES = ("action.yml", "actions")
SOURCE_FILES = ("requirements", "bot")
LINK = 'mkdir -p "$1" && ln -s {programs} "$1/bin"'


def copy_project(folder, names):
    folder.mkdir(parents=True)
    for name in names:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder / name)
    return folder


def load(text):
    workflow = yaml.safe_load(text)
    workflow["on"] = workflow.pop(True)  # YAML reads a bare `on` as true
    return workflow


def run_template(folder, hub, pull, model_url, key, *, crash=False, install=True, event=None, name=None):
    """With `install`, each job runs the real installer. Without, they use the one that runs the tests."""
    template = TEMPLATE.with_name(name or ("autoresearch-comments.yml" if event else TEMPLATE.name))
    workflow = load(template.read_text())
    for job in workflow["jobs"].values():
        job.pop("concurrency", None)  # act does not know `queue`
        job["steps"] = [step for step in job["steps"] if not step.get("uses", "").startswith("actions/")]
    if crash:
        workflow["jobs"]["regression"]["steps"].insert(0, {"run": "exit 1"})
    options = ("-s", f"ANTHROPIC_API_KEY={key}", "--env", f"ANTHROPIC_BASE_URL={model_url}")
    return run_workflow(folder, hub, workflow, event or pull.event(), options, install=install)


def run_workflow(*arguments, **keywords):
    return subprocess.run(**act_process(*arguments, **keywords), capture_output=True, text=True)


def act_process(folder, hub, workflow, event, options=(), *, install=False, work=None):
    """The arguments for `subprocess`. `work` is what actions/checkout gives."""
    project = copy_project(folder / "action", ACTION_FILES + SOURCE_FILES * install)
    if not install:
        (project / "requirements").mkdir()
        programs = shlex.quote(str(Path(sys.executable).parent))
        (project / "requirements/install.sh").write_text(LINK.format(programs=programs))
    (folder / "work").mkdir(parents=True)
    (folder / "workflow.yml").write_text(yaml.safe_dump(workflow))
    (folder / "event.json").write_text(json.dumps(event))
    variables = {
        "GITHUB_API_URL": hub.url,
        "GITHUB_GRAPHQL_URL": hub.graphql_url,
        "GITHUB_REPOSITORY": hub.repository.full_name,
    }
    command = [
        *("act", event.name, "-W", folder / "workflow.yml", "-e", folder / "event.json"),
        *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
        *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
        *("--local-repository", f"OWNER/autoresearch@COMMIT={project}"),
        *("-s", f"GITHUB_TOKEN={hub.token}", *options),
        *(part for name, value in variables.items() for part in ("--env", f"{name}={value}")),
    ]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}
    environment |= {
        "UV_PYTHON_DOWNLOADS": "never",
        "ACT_DISABLE_VERSION_CHECK": "1",
        "XDG_CACHE_HOME": str(folder),
        "XDG_CONFIG_HOME": str(folder),
    }
    return {"args": command, "cwd": work or folder / "work", "env": environment}
