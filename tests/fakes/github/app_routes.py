"""Routes that an App calls as itself, and those that create one from a manifest."""

import json
import re
import time
import uuid
from urllib.parse import parse_qsl, urlencode

import jwt

from .app import App
from .payloads import installation_payload
from .rest import DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Route, found
from .state import Token
from .values import timestamp
from .wire import Refusal, Response, Violation, json_response

SUSPENDED = "This installation has been suspended"
LONGEST_JWT_SECONDS = 600
REDELIVERY_SECONDS = 3 * 24 * 3600
LEVELS = (None, "read", "write")
# The permission without which an App cannot subscribe. Installation events come unasked, and cannot be named.
EVENTS = {
    **dict.fromkeys(
        ("pull_request", "pull_request_review_comment", "pull_request_review_thread"), "pull_requests"
    ),
    **dict.fromkeys(("check_run", "check_suite"), "checks"),
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "push": "contents",
    "workflow_run": "actions",
}


def check_jwt(app, secret):
    if app is None:
        raise Refusal(401, "Integration not found")
    try:
        claims = jwt.decode(secret, app.public_key, ["RS256"], options={"require": ["exp", "iat", "iss"]})
    except jwt.InvalidTokenError as error:
        raise Refusal(401, "A JSON web token could not be decoded") from error
    if str(claims["iss"]) not in (str(app.id), app.client_id):
        raise Refusal(401, "Integration not found")
    if claims["exp"] > time.time() + LONGEST_JWT_SECONDS:
        raise Violation(401, "'Expiration time' claim ('exp') is too far in the future")


def get_installation(hub, request, installation_id):
    return json_response(200, installation_payload(_find_installation(hub, installation_id)))


def create_token(hub, request, installation_id):
    installation = _find_installation(hub, installation_id)
    if installation.suspended:
        raise Refusal(403, SUSPENDED)
    granted = installation.permissions
    permissions = request.fields.get("permissions") or granted
    if any(LEVELS.index(level) > LEVELS.index(granted.get(scope)) for scope, level in permissions.items()):
        raise Refusal(422, "The permissions requested are not granted to this installation.")
    known = {key: item for item in installation.repositories for key in (item.id, item.name)}
    named = [*request.fields.get("repository_ids", []), *request.fields.get("repositories", [])]
    if not known.keys() >= set(named):
        raise Refusal(
            422,
            "There is at least one repository that does not exist or is not accessible to the parent installation.",
        )
    token = Token(
        login=hub.app.login,
        write=frozenset(scope for scope, level in permissions.items() if level == "write"),
        read=frozenset(permissions),
        repositories=[known[key] for key in named] or None,
        installation=installation,
        expires_at=time.time() + hub.app.token_seconds,
    )
    # The newer form, which holds dots and dashes and is not 40 characters long.
    secret = f"ghs_{hub.app.id}_eyJhbGciOiJFUzI1NiJ9.eyJ{uuid.uuid4().hex}.{uuid.uuid4()}"
    hub.tokens[secret] = token
    return json_response(
        201, {"token": secret, "expires_at": timestamp(token.expires_at), "permissions": permissions}
    )


def list_deliveries(hub, request):
    size = min(int(request.query.get("per_page", DEFAULT_PAGE_SIZE)), MAX_PAGE_SIZE)
    below = float(request.query.get("cursor", "v1_inf").removeprefix("v1_"))
    status = request.query.get("status")
    remaining = [
        delivery
        for delivery in sorted(hub.app.deliveries, key=lambda delivery: delivery.id, reverse=True)
        if delivery.id < below and status in (None, "success" if delivery.ok else "failure")
    ]
    headers = {}
    if len(remaining) > size:
        query = urlencode(request.query | {"cursor": f"v1_{remaining[size - 1].id}"})
        headers["Link"] = f'<{hub.url}{request.path}?{query}>; rel="next"'
    return json_response(200, [delivery.listed() for delivery in remaining[:size]], headers)


def redeliver(hub, request, delivery_id):
    delivery = found(delivery for delivery in hub.app.deliveries if delivery.id == int(delivery_id))
    if delivery.delivered_at < time.time() - REDELIVERY_SECONDS:
        raise Refusal(422, "The delivery is too old to be redelivered")
    hub.app.redeliver(delivery)
    return json_response(202, {})


def register(hub, request):
    """The page that a browser posts a manifest to. Its user agrees at once."""
    manifest = json.loads(dict(parse_qsl(request.body.decode()))["manifest"])
    if not (manifest.get("url") and manifest.get("hook_attributes", {}).get("url")):
        raise Violation(422, "The manifest needs `url` and `hook_attributes.url`")
    for event in manifest["default_events"]:
        if EVENTS.get(event) not in manifest["default_permissions"]:
            raise Violation(422, f"Default events are not supported by permissions: {event}")
    code = uuid.uuid4().hex
    hub.manifest_codes[code] = manifest
    state = {"state": request.query["state"]} if "state" in request.query else {}
    return Response(
        302, headers={"Location": f"{manifest['redirect_url']}?{urlencode({'code': code, **state})}"}
    )


def convert(hub, request, code):
    manifest = found(filter(None, [hub.manifest_codes.pop(code, None)]))
    hub.app = app = App(hub.url, manifest["hook_attributes"]["url"], manifest["default_permissions"])
    secrets = {
        "pem": app.private_key,
        "webhook_secret": app.webhook_secret,
        "client_secret": uuid.uuid4().hex,
    }
    names = {
        "id": app.id,
        "client_id": app.client_id,
        "slug": app.slug,
        "html_url": f"{hub.url}/apps/{app.slug}",
    }
    return json_response(201, names | secrets)


def _find_installation(hub, installation_id):
    return found(
        item for item in hub.app.installations if item.id == int(installation_id) and not item.removed
    )


ROUTES = [
    Route("GET", r"/app/installations/(\d+)", get_installation),
    Route("POST", r"/app/installations/(\d+)/access_tokens", create_token),
    Route("GET", "/app/hook/deliveries", list_deliveries),
    Route("POST", r"/app/hook/deliveries/(\d+)/attempts", redeliver),
    Route("POST", r"/app-manifests/([^/]+)/conversions", convert),
]


def dispatch(hub, request):
    for route in ROUTES:
        if route.method == request.method and (match := re.fullmatch(route.pattern, request.path)):
            return route.handler(hub, request, *match.groups())
    raise Violation(404, "The fake has no such route")
