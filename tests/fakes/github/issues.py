"""The routes that list issues and their events. Like GitHub's, they take in pull requests too."""

from .payloads import issue_payload
from .rest import Route, page_of


def list_issues(hub, request):
    state = request.query.get("state", "open")
    issues = sorted(request.repository.discussions.values(), key=lambda issue: -issue.number)
    listed = [
        issue_payload(issue) | {"comments": len(issue.comments), "labels": []}
        for issue in issues
        if state in ("all", issue.state)
    ]
    return page_of(hub, request, listed)


def list_events(hub, request, number):
    return page_of(hub, request, request.repository.pulls[int(number)].history)


ROUTES = [
    Route("GET", "/issues", list_issues, reads=("issues",)),
    Route("GET", r"/issues/(\d+)/events", list_events, reads=("issues", "pull_requests")),
]
