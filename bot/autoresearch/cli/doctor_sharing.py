"""The doctor's checks of shared settings, and of the teams that the settings name."""

from collections.abc import Mapping

from autoresearch.cli.checkup import Checkup, broken, ok, warning
from autoresearch.cli.origin import origin_of
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.errors import GitHubError
from autoresearch.repo.configuration import lock_notice
from autoresearch.repo.git import Git
from autoresearch.repo.manifests import is_workflow
from autoresearch.repo.tree import Tree
from autoresearch.settings.people import teams_among
from autoresearch.settings.schema import Settings
from autoresearch.settings.source import SHARED_PATH, shared_source

_LIMIT = "A workflow's token cannot read another private repository."
_WAYS = f"Make it public, or commit a copy as {SHARED_PATH} and extend that."
_OUR_JOBS = ("/actions/ship@", "/actions/regression@")


def _has_jobs(tree: Tree) -> bool:
    return any(job in tree.text(path) for path in filter(is_workflow, tree.blobs) for job in _OUR_JOBS)


def _is_private(git: Git, repository: str, env: Mapping[str, str]) -> bool | None:
    """None if GitHub cannot be asked, or does not say."""
    endpoint, origin = Endpoint.from_environment(env), origin_of(git)
    if not (endpoint.token and origin and origin.is_on(endpoint.web_url)):
        return None
    try:
        return bool(Api(endpoint, patience=0).get(f"/repos/{repository}")["private"])
    except GitHubError:
        return None


def check_shared(tree: Tree, settings: Settings, env: Mapping[str, str]) -> Checkup:
    repository = shared_source(settings.extends).repository
    found = f"{settings.extends} was read, and locks {', '.join(settings.locked) or 'nothing'}."
    private = _is_private(tree.git, repository, env) if repository else False
    if private is None:
        return warning(
            f"{found} Whether {repository} is public was not checked. {_LIMIT}", f"If it is private: {_WAYS}"
        )
    if private and _has_jobs(tree):
        return broken(f"{repository} is private, so every run here would be INCOMPLETE. {_LIMIT}", _WAYS)
    found += f" It is private, so only the App can read it, once installed there. {_LIMIT}" if private else ""
    if notice := lock_notice(tree):
        return warning(f"{found} {notice}", "Remove it from this repository's settings.")
    return ok(found)


def check_teams(settings: Settings) -> Checkup | None:
    teams = dict.fromkeys(teams_among((*settings.may_dismiss, *settings.overriders)))
    if not teams:
        return None
    return warning(
        f"The settings name {', '.join(teams)}. A workflow's own token cannot tell who is in a team.",
        "Give the App the organisation permission Members: read. In the Action, name roles or logins.",
    )
