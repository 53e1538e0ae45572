"""The event that started the workflow."""

import json
from collections.abc import Mapping
from pathlib import Path

from autoresearch.core.errors import UsageError
from autoresearch.github.pulls import Pull, PullAddress, pull_from


def read_event(env: Mapping[str, str]) -> Pull:
    """The pull request as it stood when the workflow started."""
    try:
        payload = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())
        repository = env["GITHUB_REPOSITORY"]
    except (KeyError, OSError, ValueError) as error:
        raise UsageError(
            "This is not a GitHub Actions job.", "Outside one, use `autoresearch review`."
        ) from error
    if "pull_request" not in payload:
        raise UsageError(
            f"The `{env.get('GITHUB_EVENT_NAME')}` event has no pull request to review.",
            "Trigger the workflow with `pull_request`.",
        )
    return pull_from(PullAddress(repository, payload["pull_request"]["number"]), payload["pull_request"])
