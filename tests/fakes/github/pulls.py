"""Routes that read the repository, its collaborators and pull requests."""

from .payloads import pull_payload, repository_payload, user_payload
from .rest import Route, find_pull, page_of
from .wire import Refusal, json_response

PERMISSIONS = {"maintain": "write", "triage": "read"}


def get_repository(hub, request):
    return json_response(200, repository_payload(request.repository))


def get_permission(hub, request, login):
    roles = {name.lower(): role for name, role in request.repository.collaborators.items()}
    role = roles.get(login.lower(), "none")
    if role is None:
        raise Refusal(404, f"{login} is not a user")
    permission = PERMISSIONS.get(role, role)
    return json_response(200, {"permission": permission, "role_name": role, "user": user_payload(login)})


def get_pull(hub, request, number):
    return json_response(200, pull_payload(find_pull(request, number)))


def list_pulls(hub, request):
    state, repository = request.query.get("state", "open"), repository_payload(request.repository)
    pulls = [pull for pull in request.repository.pulls.values() if state in ("all", pull.state)]
    pulls = [pull for pull in pulls if request.query.get("base", pull.base) == pull.base]
    ordered = pulls if request.query.get("direction") == "asc" else reversed(pulls)
    return page_of(hub, request, [pull_payload(pull, repository) for pull in ordered])


ROUTES = [
    Route("GET", "", get_repository),
    Route("GET", r"/collaborators/([^/]+)/permission", get_permission),
    Route("GET", "/pulls", list_pulls, reads=("pull_requests",)),
    Route("GET", r"/pulls/(\d+)", get_pull, reads=("pull_requests", "contents")),
]
