"""The JSON that REST answers and events carry. Every URL names the fake, since clients follow them."""

from .anchors import current_lines
from .repository import DEFAULT_BRANCH


def is_bot(login):
    return login.endswith("[bot]")


def user_payload(login):
    return {"login": login, "type": "Bot" if is_bot(login) else "User"}


def repository_payload(repository, fork_owner=None):
    owner = fork_owner or repository.owner
    full_name = f"{owner}/{repository.name}"
    return {
        "name": repository.name,
        "full_name": full_name,
        "owner": user_payload(owner),
        "private": True,
        "fork": fork_owner is not None,
        "default_branch": DEFAULT_BRANCH,
        "url": f"{repository.host_url}/repos/{full_name}",
        "html_url": f"{repository.host_url}/{full_name}",
        "clone_url": f"{repository.host_url}/{full_name}.git",
    }


def pull_payload(pull):
    head_repository = repository_payload(pull.repository, pull.author if pull.fork else None)
    return {
        "id": pull.id,
        "number": pull.number,
        "state": pull.state,
        "draft": pull.draft,
        "title": pull.title,
        # GitHub sends null for an empty description.
        "body": pull.body or None,
        "user": user_payload(pull.author),
        "labels": [],
        "head": {"sha": pull.head_sha, "ref": pull.head, "repo": head_repository},
        "base": {"sha": pull.base_sha, "ref": pull.base, "repo": repository_payload(pull.repository)},
        "url": f"{pull.repository.api_url}/pulls/{pull.number}",
        "issue_url": f"{pull.repository.api_url}/issues/{pull.number}",
        "html_url": pull.html_url,
    }


def event_payload(pull, action):
    return {
        "action": action,
        "number": pull.number,
        "pull_request": pull_payload(pull),
        "repository": repository_payload(pull.repository),
        "sender": user_payload(pull.author),
    }


def issue_comment_payload(pull, comment):
    return _comment_fields(comment, "IC") | {
        "url": f"{pull.repository.api_url}/issues/comments/{comment.id}",
        "html_url": f"{pull.html_url}#issuecomment-{comment.id}",
    }


def review_payload(pull, review):
    return _comment_fields(review, "PRR") | {
        "state": review.state,
        "commit_id": review.commit_id,
        "html_url": f"{pull.html_url}#pullrequestreview-{review.id}",
    }


def review_comment_payload(pull, thread, base, head):
    start_line, line = current_lines(pull.repository, thread, base, head)
    return _comment_fields(thread.comment, "PRRC") | {
        "pull_request_review_id": thread.review_id,
        "path": thread.path,
        "side": thread.side,
        "start_side": thread.start_side,
        "line": line,
        "start_line": start_line,
        "commit_id": head if line else thread.commit_id,
        "original_line": thread.line,
        "original_start_line": thread.start_line,
        "original_commit_id": thread.commit_id,
        "url": f"{pull.repository.api_url}/pulls/comments/{thread.comment.id}",
        "html_url": f"{pull.html_url}#discussion_r{thread.comment.id}",
    }


def check_run_payload(repository, run):
    return {
        "id": run.id,
        "app": {"slug": run.app.removesuffix("[bot]")},
        "name": run.name,
        "head_sha": run.head_sha,
        "status": run.status,
        "conclusion": run.conclusion,
        "external_id": run.external_id,
        "details_url": run.details_url,
        "output": {
            "title": run.title,
            "summary": run.summary,
            "text": run.text,
            "annotations_count": len(run.annotations),
        },
        "url": f"{repository.api_url}/check-runs/{run.id}",
        "html_url": f"{repository.html_url}/runs/{run.id}",
    }


def _comment_fields(comment, kind):
    return {
        "id": comment.id,
        "node_id": f"{kind}_{comment.id}",
        "body": comment.body,
        "user": user_payload(comment.author),
        "created_at": comment.created_at,
        "updated_at": comment.edited_at or comment.created_at,
    }
