"""The route that lists issues. Like GitHub's, it lists pull requests too."""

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


ROUTES = [Route("GET", "/issues", list_issues, reads=("issues",))]
