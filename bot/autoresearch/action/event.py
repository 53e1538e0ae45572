"""The event that started the workflow."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from autoresearch.core.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull, PullAddress, pull_from, read_pull

_QUEUED = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


def _queued(repository: str, group: Any, api: Api) -> Pull:
    # The event has no field for the number.
    found = _QUEUED.search(group["head_ref"])
    if not found:
        raise UsageError("The merge group's branch names no pull request.", "Queue the pull request again.")
    pull = read_pull(api, PullAddress(repository, int(found[1])))
    return replace(pull, head=group["head_sha"], base=group["base_sha"], queued=True)


def read_event(env: Mapping[str, str], api: Api) -> Pull:
    """The pull request as it stood when the workflow started; in a merge queue, with the group's commits."""
    try:
        payload = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())
        repository = env["GITHUB_REPOSITORY"]
    except (KeyError, OSError, ValueError) as error:
        raise UsageError(
            "This is not a GitHub Actions job.", "Outside one, use `autoresearch review`."
        ) from error
    if "merge_group" in payload:
        return _queued(repository, payload["merge_group"], api)
    if "pull_request" not in payload:
        raise UsageError(
            f"The `{env.get('GITHUB_EVENT_NAME')}` event has no pull request to review.",
            "Trigger the workflow with `pull_request` and `merge_group`.",
        )
    return pull_from(PullAddress(repository, payload["pull_request"]["number"]), payload["pull_request"])
