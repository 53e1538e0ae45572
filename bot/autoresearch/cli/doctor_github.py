"""The doctor's checks of what GitHub will see: the workflow, its owners, and the token."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import quote, urlsplit

from autoresearch.cli.checkup import Checkup, broken, ok, warning
from autoresearch.cli.enterprise_server import CLOUD_HOST
from autoresearch.cli.origin import origin_of
from autoresearch.cli.workflow_file import (
    BASELINE_PATH,
    COMMENTS_PATH,
    TRUST,
    WORKFLOW_PATH,
    faults,
    server_faults,
)
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.errors import GitHubError
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.settings.file import SETTINGS_PATHS
from autoresearch.text import globs

# GitHub uses the first of these that exists.
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


def check_workflow(tree: Tree, server: str) -> Checkup:
    """`server` is the Enterprise Server that the repository is on, if any."""
    names = (WORKFLOW_PATH, WORKFLOW_PATH.replace(".yml", ".yaml"))
    name = next((name for name in names if name in tree.blobs), None)
    if name is None:
        return warning(f"There is no {WORKFLOW_PATH}.", "Run `autoresearch init`.")
    if found := faults(tree.text(name)):
        remedy = (
            "Fix it, or overwrite it and the settings: `autoresearch init --force --action OWNER/REPO@REF`."
        )
        return broken(f"{name}: {'; '.join(found)}.", remedy)
    for path in (name, COMMENTS_PATH, BASELINE_PATH) if server else ():
        if found := server_faults(tree.text(path)):
            return broken(
                f"{path} does not suit {server}, an Enterprise Server: {'; '.join(found)}.",
                "Replace the workflows and the settings: `autoresearch init --force`. "
                "If the repository is on github.com, set GH_HOST=github.com.",
            )
    return ok(f"{name} has the triggers and permissions that it needs.")


def _is_owned(path: str, lines: list[str]) -> bool:
    """The last rule that matches decides, and one that names nobody takes ownership away."""
    for pattern, *owners in filter(None, (line.partition("#")[0].split() for line in reversed(lines))):
        # Unlike in .gitignore, `folder/*` stops at the folder's own files.
        if pattern.endswith("/*") and pattern.lstrip("/").count("/") != path.count("/"):
            continue
        # GitHub skips a malformed rule too.
        with suppress(ValueError):
            if globs.matches((pattern,), path):
                return bool(owners)
    return False


def check_owners(tree: Tree) -> Checkup:
    name = next((name for name in _CODEOWNERS if name in tree.blobs), "")
    document = tree.document(name)
    # Any workflow can post as the Action does, and whoever can edit CODEOWNERS can undo the rest.
    guarded = (WORKFLOW_PATH, ".github/workflows/any.yml", SETTINGS_PATHS[0], _CODEOWNERS[0])
    if document and all(_is_owned(path, document.lines) for path in guarded):
        return ok(
            f"{name} covers .github/. That is enforced only if the branch's rules require a review from "
            "code owners."
        )
    return warning(f"No CODEOWNERS file covers .github/. {TRUST[0]}", TRUST[1])


def _may_read(api: Api, path: str) -> bool:
    """A token that may not look gets 403. One that may, and finds nothing there, gets 404 or 422."""
    try:
        api.get(path)
    except GitHubError as error:
        if error.status not in (403, 404, 422):
            raise
        return error.status != 403
    return True


def _rights(api: Api, repository: str) -> Checkup:
    root = f"/repos/{repository}"
    about = api.get(root)
    checks = f"{root}/commits/{quote(about['default_branch'], safe='')}/check-runs"
    if not _may_read(api, f"{root}/pulls/1"):
        problem = f"It cannot read the pull requests of {repository}."
        return broken(problem, "Give it `pull-requests: write`.")
    if not _may_read(api, checks):
        problem = f"It can read the pull requests of {repository}, but not its checks."
        return warning(problem, "To post check runs, use a token with `checks: write`.")
    found = f"It can read {repository}, its pull requests and its checks."
    if about.get("permissions", {}).get("push") is False:
        remedy = "To post reviews, use a token with `pull-requests: write`."
        return warning(f"{found} GitHub reports no write access.", remedy)
    return ok(f"{found} Writing was not tried.")


def check_token(git: Git, env: Mapping[str, str]) -> Checkup:
    endpoint = Endpoint.from_environment(env)
    if not endpoint.token:
        remedy = "Set it to use `review --pr` here. The Action has its own."
        return warning("GITHUB_TOKEN is not set.", remedy)
    if not re.fullmatch(r"[!-~]+", endpoint.token):
        return broken("GITHUB_TOKEN holds characters that no token has.", "Paste it again.")
    origin = origin_of(git)
    if not origin:
        remedy = "Add the repository on GitHub as the remote `origin`."
        return warning("Not tried: `origin` names no repository on GitHub.", remedy)
    if urlsplit(endpoint.api_url).hostname == "api.github.com" and not CLOUD_HOST.fullmatch(
        origin.host.lower()
    ):
        remedy = "For GitHub Enterprise Server, set GITHUB_API_URL."
        return warning(f"Not tried: `origin` is on {origin.host}.", remedy)
    return _rights(Api(endpoint, patience=0), origin.repository)
