"""Creates the App through GitHub's manifest flow."""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

from autoresearch.github.api import Api
from autoresearch.github.app import PERMISSIONS
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.errors import GitHubError

# Every App gets the installation events, and a manifest that names them is refused.
_EVENTS = (
    "check_run",
    "check_suite",
    "issue_comment",
    "merge_group",
    "pull_request",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "push",
    "workflow_run",
)


@dataclass(frozen=True)
class Registration:
    app_id: str
    install_url: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)


def manifest(public_url: str) -> dict[str, Any]:
    return {
        "name": "Autoresearch",
        "description": "A pull-request gate that shows its evidence.",
        "url": public_url,
        "hook_attributes": {"url": f"{public_url}/webhook"},
        "redirect_url": f"{public_url}/setup/done",
        # Whoever can install it can spend the operator's model key.
        "public": False,
        "default_permissions": PERMISSIONS,
        "default_events": list(_EVENTS),
    }


def creation_url(endpoint: Endpoint, organization: str, state: str) -> str:
    """Where a browser posts the manifest. With no organisation, the App is its user's own."""
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""
    return f"{endpoint.web_url}{owner}/settings/apps/new?{urlencode({'state': state})}"


def claim(endpoint: Endpoint, code: str) -> Registration:
    """Trades the code that GitHub sent the browser back with. That works once, within an hour."""
    app = Api(replace(endpoint, token="")).write("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    if not app["webhook_secret"]:
        raise GitHubError("GitHub gave the App no webhook secret.", "Set one on its settings page.", 201)
    return Registration(
        str(app["id"]), f"{app['html_url']}/installations/new", app["pem"], app["webhook_secret"]
    )
