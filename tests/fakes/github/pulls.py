"""Routes that read the repository and its pull requests."""

from .payloads import pull_payload, repository_payload
from .rest import Route, find_pull
from .wire import json_response


def get_repository(hub, request):
    return json_response(200, repository_payload(hub.repository))


def get_pull(hub, request, number):
    return json_response(200, pull_payload(find_pull(hub, number)))


ROUTES = [Route("GET", "", get_repository), Route("GET", r"/pulls/(\d+)", get_pull)]
