"""Routes for comments on the conversation and on lines."""

from .payloads import issue_comment_payload, review_comment_payload, user_payload
from .rest import FORBIDDEN, Route, find_issue, find_pull, found, invalid, page_of
from .values import next_id
from .wire import Refusal, Response, json_response

# The figure that GitHub's own error names.
MAX_BODY_CHARACTERS = 65_536
REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")
EITHER = ("issues", "pull_requests")
PULLS = ("pull_requests",)


def body_error(body):
    if not isinstance(body, str) or not body.strip():
        return "Body cannot be blank"
    if len(body) > MAX_BODY_CHARACTERS:
        return f"Body is too long (maximum is {MAX_BODY_CHARACTERS} characters)"
    return None


def list_comments(hub, request, number):
    issue = find_issue(request, number)
    return page_of(hub, request, [issue_comment_payload(issue, comment) for comment in issue.comments])


def create_comment(hub, request, number):
    issue = _permitted(request, find_issue(request, number))
    comment = issue.comment(_valid_body(request, "IssueComment"), author=request.token.login)
    return json_response(201, issue_comment_payload(issue, comment))


def edit_comment(hub, request, comment_id):
    issue, comment = _find_comment(request, comment_id)
    comment.edit(_valid_body(request, "IssueComment"), by=request.token.login)
    return json_response(200, issue_comment_payload(issue, comment))


def delete_comment(hub, request, comment_id):
    issue, comment = _find_comment(request, comment_id)
    issue.comments.remove(comment)
    return Response(204)


def react_to_comment(hub, request, comment_id):
    return _react(request, _find_comment(request, comment_id)[-1])


def list_review_comments(hub, request, number):
    pull = find_pull(request, number)
    comments = [
        review_comment_payload(pull, thread, item) for thread in pull.threads for item in thread.comments
    ]
    return page_of(hub, request, sorted(comments, key=lambda comment: comment["id"]))


def edit_review_comment(hub, request, comment_id):
    pull, thread, comment = _find_review_comment(request, comment_id)
    comment.edit(_valid_body(request, "PullRequestReviewComment"), by=request.token.login)
    return json_response(200, review_comment_payload(pull, thread, comment))


def reply(hub, request, number, comment_id):
    pull, thread, parent = _find_review_comment(request, comment_id)
    if pull.number != int(number):
        raise Refusal(404, "Not Found")
    if parent is not thread.comment:
        raise invalid("PullRequestReviewComment", "in_reply_to", "Replies to replies are not supported")
    comment = thread.reply(_valid_body(request, "PullRequestReviewComment"), author=request.token.login)
    return json_response(201, review_comment_payload(pull, thread, comment))


def react_to_review_comment(hub, request, comment_id):
    return _react(request, _find_review_comment(request, comment_id)[-1])


def _react(request, comment):
    login, content = request.token.login, request.fields.get("content")
    if content not in REACTIONS:
        raise invalid("Reaction", "content", f"content must be one of {REACTIONS}")
    repeated = (login, content) in comment.reactions
    if not repeated:
        comment.reactions.append((login, content))
    return json_response(
        200 if repeated else 201, {"id": next_id(), "user": user_payload(login), "content": content}
    )


def _permitted(request, issue):
    """Access to pull requests does not reach plain issues."""
    token = request.token
    if issue.is_pull or (token.reads("issues") if request.method == "GET" else "issues" in token.write):
        return issue
    raise Refusal(403, FORBIDDEN)


def _find_comment(request, comment_id):
    issues = request.repository.discussions.values()
    issue, comment = found(
        (issue, item) for issue in issues for item in issue.comments if item.id == int(comment_id)
    )
    return _permitted(request, issue), comment


def _find_review_comment(request, comment_id):
    threads = ((pull, thread) for pull in request.repository.pulls.values() for thread in pull.threads)
    return found(
        (pull, thread, item)
        for pull, thread in threads
        for item in thread.comments
        if item.id == int(comment_id)
    )


def _valid_body(request, resource):
    body = request.fields.get("body")
    if error := body_error(body):
        raise invalid(resource, "body", error)
    return body


ROUTES = [
    Route("GET", r"/issues/(\d+)/comments", list_comments, reads=EITHER),
    Route("POST", r"/issues/(\d+)/comments", create_comment, needs=EITHER),
    Route("PATCH", r"/issues/comments/(\d+)", edit_comment, needs=EITHER),
    Route("DELETE", r"/issues/comments/(\d+)", delete_comment, needs=EITHER),
    Route("POST", r"/issues/comments/(\d+)/reactions", react_to_comment, needs=EITHER),
    Route("GET", r"/pulls/(\d+)/comments", list_review_comments, reads=PULLS),
    Route("POST", r"/pulls/(\d+)/comments/(\d+)/replies", reply, needs=PULLS),
    Route("PATCH", r"/pulls/comments/(\d+)", edit_review_comment, needs=PULLS),
    Route("POST", r"/pulls/comments/(\d+)/reactions", react_to_review_comment, needs=PULLS),
]
