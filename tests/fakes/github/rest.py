"""What REST routes share: matching, permissions and paging."""

import math
import re
from dataclasses import dataclass
from urllib.parse import unquote, urlencode

from .wire import Refusal, Violation, json_response

FORBIDDEN = "Resource not accessible by integration"
DEFAULT_PAGE_SIZE = 30
MAX_PAGE_SIZE = 100


@dataclass(frozen=True)
class Route:
    """`handler(hub, request, *groups)` answers a path under a repository.

    The token must be able to write one of `needs`, and to read one of `reads`.
    """

    method: str
    pattern: str
    handler: object
    needs: tuple = ()
    reads: tuple = ()


def dispatch(routes, hub, request):
    target = re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", request.path)
    for route in routes:
        if target and route.method == request.method and (match := re.fullmatch(route.pattern, target[2])):
            request.repository = hub.visible(target[1], request.token)
            if request.repository is None:
                raise Refusal(404, "Not Found")
            if route.needs and request.token.write.isdisjoint(route.needs):
                raise Refusal(403, FORBIDDEN)
            if route.reads and not request.token.reads(*route.reads):
                raise Refusal(403, FORBIDDEN)
            return route.handler(hub, request, *map(unquote, match.groups()))
    raise Violation(404, "The fake has no such route")


def found(candidates):
    for candidate in candidates:
        return candidate
    raise Refusal(404, "Not Found")


def find_pull(request, number):
    return found(filter(None, [request.repository.pulls.get(int(number))]))


def find_issue(request, number):
    return found(filter(None, [request.repository.discussions.get(int(number))]))


def invalid(resource, field, message):
    error = {"resource": resource, "code": "custom", "field": field, "message": message}
    return Refusal(422, "Validation Failed", errors=[error])


def page_of(hub, request, items, key=None):
    """One page, as a bare list or under `key`. Like GitHub, it lowers an oversized `per_page` silently."""
    size = min(int(request.query.get("per_page", DEFAULT_PAGE_SIZE)), MAX_PAGE_SIZE)
    page = int(request.query.get("page", 1))
    last = math.ceil(len(items) / size)
    pages = {"next": page + 1, "last": last} if page < last else {}
    if page > 1:
        pages |= {"prev": page - 1, "first": 1}
    links = ", ".join(
        f'<{hub.url}{request.path}?{urlencode(request.query | {"page": number})}>; rel="{relation}"'
        for relation, number in pages.items()
    )
    shown = items[(page - 1) * size : page * size]
    body = {"total_count": len(items), key: shown} if key else shown
    return json_response(200, body, {"Link": links} if links else None)
