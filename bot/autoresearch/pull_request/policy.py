"""Which pull requests go without the model, and why."""

from autoresearch.github.conversation import Conversation
from autoresearch.github.pulls import Pull
from autoresearch.github.replies import progress_in
from autoresearch.model.access import Access
from autoresearch.model.errors import Cause, ModelError, setting
from autoresearch.pull_request.comments.command import ASKS_MODEL
from autoresearch.pull_request.version_bumps import only_bumps_versions
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.model import Provider
from autoresearch.settings.schema import Forks
from autoresearch.state.review import ReviewState

_ASK = "A maintainer can comment `/autoresearch review`."
_DEPENDABOT = "dependabot[bot]"


def _lacks_key(target: ReviewTarget, access: Access) -> bool:
    return not access.secret and target.settings.model.provider is Provider.ANTHROPIC


def model_waiver(pull: Pull, target: ReviewTarget) -> str:
    """Why the settings let this pull request pass without the model gates, if they do."""
    settings = target.settings
    listed = pull.author.lower() in map(str.lower, settings.keyless_authors)
    if listed and only_bumps_versions(target):
        return f"`{pull.author}` is in `keyless_authors`, and only dependency versions change."
    if pull.from_fork and settings.forks is Forks.KEYLESS:
        return "It comes from a fork, and `forks` is `keyless`."
    return ""


def _cancelled_by(pull: Pull, conversation: Conversation) -> str:
    orders = [p for p in progress_in(conversation.replies) if p.command in ("cancel", *ASKS_MODEL)]
    return next((p.author for p in orders[-1:] if (p.command, p.head) == ("cancel", pull.head)), "")


def is_held_back(
    pull: Pull, target: ReviewTarget, state: ReviewState, conversation: Conversation, *, commanded: bool
) -> bool:
    """Whether it is someone's doing, and no failure, that the model may not look in this run."""
    if _cancelled_by(pull, conversation) or (pull.draft and not target.settings.drafts):
        return True
    # A command's run repeats the last review's result. With none, it must not pass ahead of the first.
    gates = state.verdicts.gates if state.verdicts and state.judged(target.change) else {}
    return commanded and (not gates or any(gate.stopped for gate in gates.values()))


def why_model_cannot_run(
    pull: Pull, target: ReviewTarget, access: Access, conversation: Conversation, *, commanded: bool
) -> ModelError | None:
    """Why the model gates, though needed, cannot run. A command runs them only if it asks for them."""
    if by := _cancelled_by(pull, conversation):
        return ModelError(Cause.BARRED, f"{by} cancelled the review of this commit.", _ASK)
    if pull.draft and not target.settings.drafts:
        remedy = f"Mark it ready for review, or turn on {setting('drafts')}."
        return ModelError(Cause.BARRED, "This pull request is a draft.", remedy)
    if pull.from_fork and _lacks_key(target, access):
        remedy = f"{_ASK} Or set `forks: keyless` on the base branch, to let the scanners and tests decide."
        return ModelError(Cause.NO_KEY, "A fork's run has no key, so only the scanners looked.", remedy)
    if pull.author.lower() == _DEPENDABOT and _lacks_key(target, access) and not commanded:
        return ModelError(
            Cause.NO_KEY,
            "This change needs the model, and this run has no key.",
            "In GitHub Actions, a run that Dependabot starts sees only Dependabot secrets: add "
            "ANTHROPIC_API_KEY under Settings, Secrets and variables, Dependabot. "
            "Or a maintainer can comment `/autoresearch review`.",
        )
    return (
        ModelError(Cause.BARRED, "The model has not finished with this commit.", _ASK) if commanded else None
    )
