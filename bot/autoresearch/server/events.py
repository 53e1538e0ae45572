"""Checks and decodes a webhook delivery, and decides what its event asks of us."""

import hmac
import json
import re
from typing import Any
from urllib.parse import parse_qs

from autoresearch.pull_request.comments.events import comment_from
from autoresearch.server.jobs import AccessRemoval, Job, Task
from autoresearch.settings.file import SETTINGS_AND_COPY

_CHANGES = ("opened", "synchronize", "reopened", "ready_for_review", "edited", "closed")


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def payload_from(body: bytes, media_type: str) -> Any:
    """Raises LookupError or ValueError for a body that holds no JSON."""
    if media_type == "application/x-www-form-urlencoded":
        return json.loads(parse_qs(body.decode())["payload"][0])
    return json.loads(body)


def _may_change_settings(push: Any) -> bool:
    """A forced push lists no commit that it takes away."""
    kinds = ("added", "modified", "removed")
    paths = (path for commit in push["commits"] for kind in kinds for path in commit.get(kind, ()))
    return bool(push["forced"]) or any(path in SETTINGS_AND_COPY for path in paths)


def _job_fields(event: str, payload: Any) -> dict[str, Any] | None:
    if comment := comment_from(event, payload):
        number = payload["pull_request" if comment.inline else "issue"]["number"]
        return {"task": Task.COMMENT, "number": number, "comment": comment}
    match event, payload.get("action"):
        case "pull_request", action if action in _CHANGES:
            return _review(payload["pull_request"])
        case "pull_request_review_thread", "resolved" | "unresolved" if payload["sender"]["type"] == "User":
            return _review(payload["pull_request"])
        case "check_run", "rerequested":
            run = payload["check_run"]
            digits = re.match(r"([0-9]{1,10}):", run.get("external_id") or "")
            return {"task": Task.RERUN, "head": run["head_sha"], "number": digits[1] if digits else 0}
        case "check_suite", "rerequested":
            return {"task": Task.RERUN, "head": payload["check_suite"]["head_sha"]}
        case "merge_group", "checks_requested":
            group = payload["merge_group"]
            head, base, ref = group["head_sha"], group["base_sha"], group["head_ref"]
            return {"task": Task.GROUP, "head": head, "base": base, "ref": ref}
        case "push", _ if _may_change_settings(payload):
            return {
                "task": Task.SETTINGS,
                "ref": payload["ref"],
                "base": payload["before"],
                "head": payload["after"],
            }
        case "workflow_run", "completed":
            run = payload["workflow_run"]
            if run["event"] in ("pull_request", "merge_group"):
                # A fork chooses its branch's name, and could pose as the merge queue with it.
                ref = run["head_branch"] if run["event"] == "merge_group" else ""
                return {"task": Task.VERDICT, "run": run["id"], "head": run["head_sha"], "ref": ref}
    return None


def _review(pull: Any) -> dict[str, Any]:
    return {"task": Task.REVIEW, "number": pull["number"], "head": pull["head"]["sha"]}


def work_from(event: str, delivery: str, payload: Any) -> Job | AccessRemoval | None:
    """Raises AttributeError, LookupError, TypeError or ValueError for a payload of the wrong shape."""
    match event, payload.get("action"):
        case "installation", "deleted" | "suspend":
            return AccessRemoval(installation=payload["installation"]["id"])
        case "installation_repositories", "removed":
            removed = tuple(repository["id"] for repository in payload["repositories_removed"])
            return AccessRemoval(installation=payload["installation"]["id"], repository_ids=removed)
    if not (fields := _job_fields(event, payload)):
        return None
    return Job(
        delivery=delivery,
        installation=payload["installation"]["id"],
        repository=payload["repository"]["full_name"],
        repository_id=payload["repository"]["id"],
        **fields,
    )
