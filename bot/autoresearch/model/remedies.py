"""What to do about a missing key or a spent cap, which depends on where Autoresearch runs."""

from enum import Enum, auto

from autoresearch.model.errors import setting

MAX_COST_VARIABLE = "AUTORESEARCH_MAX_COST"
_COMMENT = "a maintainer can comment `/autoresearch review`"


class Host(Enum):
    TERMINAL = auto()
    ACTION = auto()
    APP = auto()


NO_KEY_REMEDIES = {
    Host.TERMINAL: (
        "Set ANTHROPIC_API_KEY in your environment, to an API key from the Claude Console. "
        "`autoresearch review --no-model` needs none."
    ),
    Host.ACTION: (
        "Add the repository secret ANTHROPIC_API_KEY (Settings > Secrets and variables > Actions), "
        "then re-run all jobs."
    ),
    Host.APP: f"Ask the App's operator to set ANTHROPIC_API_KEY on the server. Then {_COMMENT}.",
}


def budget_remedy(host: Host, cap_setting: str, *, is_enough_for_a_step: bool) -> str:
    lasting = f"{setting(cap_setting)} on the base branch"
    if cap_setting != "max_cost":
        return f"To renew this pull request's allowance, {_COMMENT}. Or raise {lasting}."
    if host is Host.TERMINAL:
        start = "Run it again to continue, or raise" if is_enough_for_a_step else "Raise"
        return f"{start} the cap with `export {MAX_COST_VARIABLE}=DOLLARS`, or with {lasting}."
    again = f"on a pull request, {_COMMENT}"
    if is_enough_for_a_step:
        return f"Run it again to continue ({again}), or raise {lasting}."
    return f"Raise {lasting}, then run it again ({again})."
