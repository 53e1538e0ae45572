"""Routes for reviews. A review is posted whole or not at all."""

from .anchors import anchor_error, commentable
from .comments import body_error
from .payloads import review_payload
from .rest import Route, find_pull, page_of
from .state import ACTIONS_BOT, Comment, Review, Thread
from .wire import Refusal, json_response


def list_reviews(hub, request, number):
    pull = find_pull(request, number)
    reviews = pull.reviews_seen_by(request.token.login)
    return page_of(hub, request, [review_payload(pull, review) for review in reviews])


def create_review(hub, request, number):
    pull = find_pull(request, number)
    review = Review(
        body=request.fields.get("body", ""),
        author=request.token.login,
        event=request.fields.get("event"),
        commit_id=request.fields.get("commit_id", pull.head_sha),
    )
    comments = request.fields.get("comments", [])
    if error := _review_error(pull, review) or _comments_error(pull, review, comments):
        # Unlike GitHub's other validation errors, these are strings and not objects.
        raise Refusal(422, "Unprocessable Entity", errors=[error])
    pull.reviews.append(review)
    # Without an event the review is a draft, whose comments nobody else sees.
    if review.event:
        pull.threads.extend(_thread(review, comment) for comment in comments)
    return json_response(200, review_payload(pull, review))


def _review_error(pull, review):
    if review.event not in (None, "COMMENT", "REQUEST_CHANGES", "APPROVE"):
        return "Variable $event of type PullRequestReviewEvent was provided invalid value"
    if any(other.author == review.author and not other.event for other in pull.reviews):
        return "User can only have one pending review per pull request"
    if review.event in ("APPROVE", "REQUEST_CHANGES") and review.author == pull.author:
        return "Can not approve or request changes on your own pull request"
    # A repository setting can allow it, and is off by default.
    if review.event == "APPROVE" and review.author == ACTIONS_BOT:
        return "GitHub Actions is not permitted to approve pull requests."
    head = pull.head_sha
    if review.commit_id not in (head, *pull.repository.git("rev-list", f"{pull.base_sha}..{head}").split()):
        return "The commitOID is not part of the pull request"
    if review.body or review.event in ("COMMENT", "REQUEST_CHANGES"):
        return body_error(review.body)
    return None


def _comments_error(pull, review, comments):
    base = pull.base_sha
    for comment in comments:
        hunks = commentable(pull.repository, base, review.commit_id, comment.get("path"))
        if error := body_error(comment.get("body")) or anchor_error(hunks, comment):
            return error
    return None


def _thread(review, comment):
    return Thread(
        review_id=review.id,
        commit_id=review.commit_id,
        path=comment["path"],
        line=comment["line"],
        side=comment.get("side", "RIGHT"),
        start_line=comment.get("start_line"),
        start_side=comment.get("start_side"),
        comment=Comment(body=comment["body"], author=review.author),
    )


ROUTES = [
    Route("GET", r"/pulls/(\d+)/reviews", list_reviews, reads=("pull_requests",)),
    Route("POST", r"/pulls/(\d+)/reviews", create_review, needs=("pull_requests",)),
]
