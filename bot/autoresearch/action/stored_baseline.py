"""Fetches the results that a job on the base branch has stored. Without them, the base is run."""

from datetime import UTC, datetime
from typing import Any

from autoresearch.action.runner import Runner
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.artifacts import UnreadableArtifactError, artifacts_of, read_artifact
from autoresearch.github.errors import ForbiddenError
from autoresearch.github.pulls import Pull
from autoresearch.pull_request.baseline_runs import baseline_runs
from autoresearch.regression.baseline import BELIEVED_FOR_SECONDS
from autoresearch.regression.machine import describe_machine
from autoresearch.regression.run import runs_nothing
from autoresearch.regression.stored_baseline import StoredBaseline
from autoresearch.repo.manifests import is_workflow
from autoresearch.repo.merging import as_merged
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree

BASELINE_FILE = "baseline.json"
_ARTIFACT = "autoresearch-baseline"
_MOST_BYTES = 128 * 2**20
_MEND = "Run the baseline job again."


def _is_recent(artifact: Any) -> bool:
    made = artifact["created_at"] and datetime.fromisoformat(artifact["created_at"])
    return bool(made and (datetime.now(UTC) - made).total_seconds() < BELIEVED_FOR_SECONDS)


def _download(api: Api, pull: Pull, tree: Tree) -> StoredBaseline:
    root, runs = pull.address.root, baseline_runs(api, tree.git, pull, tree.oid)
    found = (each for run in runs for each in artifacts_of(api, root, run, name=_ARTIFACT))
    if not (artifact := next(filter(_is_recent, found), None)):
        raise UnavailableError(f"No push of {tree.oid[:7]} has stored one in the last week.", "")
    try:
        return StoredBaseline.read(
            read_artifact(api, root, artifact, BASELINE_FILE.__eq__, _MOST_BYTES)[BASELINE_FILE]
        )
    except UnreadableArtifactError as why:
        raise UnavailableError(f"Its artifact {why}.", _MEND) from why
    except (KeyError, ValueError, RecursionError) as error:
        raise UnavailableError(f"Its artifact holds no readable {BASELINE_FILE}.", _MEND) from error


def stored_baseline(runner: Runner, api: Api, pull: Pull, target: ReviewTarget) -> StoredBaseline | None:
    rules = target.rules
    if runs_nothing(target) or "regression" not in target.settings.gates:
        return None
    # This saves the requests, and the line in the log, where no workflow stores any.
    if not any(_ARTIFACT in rules.text(path) for path in rules.blobs if is_workflow(path)):
        return None
    try:
        base = as_merged(target).base if pull.queued else rules
        stored = _download(api, pull, base)
        if not (why := stored.misfit(base.oid, describe_machine(base.blobs, runner.env))):
            return stored
    except ForbiddenError:
        why = "Give this job `actions: read`."
    except UnavailableError as error:
        why = str(error).strip()
    runner.log(f"No stored baseline is used, so the base's tests run here. {why}")
    return None
