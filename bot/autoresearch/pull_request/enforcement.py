"""Finds the pull requests whose checks are outdated by the end of shadow or advisory mode."""

from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull
from autoresearch.github.workflows import pulls_into
from autoresearch.pull_request.fetching import mode_at

_BRANCH = "refs/heads/"


def passed_on_trial(api: Api, repository: str, ref: str, before: str, after: str) -> list[Pull]:
    """The branch's open pull requests, if the push from `before` to `after` has made its check block."""
    # A branch that is new or deleted has zeros at one end.
    if not (ref.startswith(_BRANCH) and before.strip("0") and after.strip("0")):
        return []
    if not (pulls := pulls_into(api, repository, ref.removeprefix(_BRANCH))):
        return []
    url = pulls[0].clone_url
    return pulls if not mode_at(api, url, before).blocks and mode_at(api, url, after).blocks else []
