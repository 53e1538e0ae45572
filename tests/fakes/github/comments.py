"""Routes for comments on the conversation and on lines."""

from .payloads import issue_comment_payload, review_comment_payload
from .rest import Route, find_pull, found, invalid, page_of
from .wire import Response, json_response

# The figure that GitHub's own error names.
MAX_BODY_CHARACTERS = 65_536


def body_error(body):
    if not isinstance(body, str) or not body.strip():
        return "Body cannot be blank"
    if len(body) > MAX_BODY_CHARACTERS:
        return f"Body is too long (maximum is {MAX_BODY_CHARACTERS} characters)"
    return None


def list_comments(hub, request, number):
    pull = find_pull(hub, number)
    return page_of(hub, request, [issue_comment_payload(pull, comment) for comment in pull.comments])


def create_comment(hub, request, number):
    pull = find_pull(hub, number)
    comment = pull.comment(_valid_body(request, "IssueComment"), author=request.token.login)
    return json_response(201, issue_comment_payload(pull, comment))


def edit_comment(hub, request, comment_id):
    pull, comment = _find_comment(hub, comment_id)
    comment.edit(_valid_body(request, "IssueComment"), by=request.token.login)
    return json_response(200, issue_comment_payload(pull, comment))


def delete_comment(hub, request, comment_id):
    pull, comment = _find_comment(hub, comment_id)
    pull.comments.remove(comment)
    return Response(204)


def list_review_comments(hub, request, number):
    pull = find_pull(hub, number)
    base, head = pull.base_sha, pull.head_sha
    comments = [review_comment_payload(pull, thread, base, head) for thread in pull.threads]
    return page_of(hub, request, comments)


def edit_review_comment(hub, request, comment_id):
    threads = ((pull, thread) for pull in hub.pulls.values() for thread in pull.threads)
    pull, thread = found((pull, thread) for pull, thread in threads if thread.comment.id == int(comment_id))
    thread.comment.edit(_valid_body(request, "PullRequestReviewComment"), by=request.token.login)
    return json_response(200, review_comment_payload(pull, thread, pull.base_sha, pull.head_sha))


def _find_comment(hub, comment_id):
    comments = ((pull, comment) for pull in hub.pulls.values() for comment in pull.comments)
    return found((pull, comment) for pull, comment in comments if comment.id == int(comment_id))


def _valid_body(request, resource):
    body = request.fields.get("body")
    if error := body_error(body):
        raise invalid(resource, "body", error)
    return body


ROUTES = [
    Route("GET", r"/issues/(\d+)/comments", list_comments),
    Route("POST", r"/issues/(\d+)/comments", create_comment, needs=("issues", "pull_requests")),
    Route("PATCH", r"/issues/comments/(\d+)", edit_comment, needs=("issues", "pull_requests")),
    Route("DELETE", r"/issues/comments/(\d+)", delete_comment, needs=("issues", "pull_requests")),
    Route("GET", r"/pulls/(\d+)/comments", list_review_comments),
    Route("PATCH", r"/pulls/comments/(\d+)", edit_review_comment, needs=("pull_requests",)),
]
