"""Who may clear a finding, in whatever way, and who may override a verdict."""

from dataclasses import dataclass, field

from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.overrides import THREAD_RESOLVED, Dismissal
from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation
from autoresearch.github.people import is_in_team, role_of
from autoresearch.github.pulls import Pull
from autoresearch.model.errors import setting
from autoresearch.review.tracking.status import reinstate, reopen
from autoresearch.settings.people import roles_among, teams_among
from autoresearch.settings.schema import Settings
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import list_names
from autoresearch.values import digest

_MOST_NAMED = 10
_HIDDEN_TEAMS = (
    "Check the name. Reading a team needs the organisation permission Members: read, "
    "which an App can be given and a workflow's own token cannot."
)


def _who_may(settings: Settings) -> tuple[object, ...]:
    return settings.self_dismiss, settings.may_dismiss, settings.overriders


@dataclass(frozen=True)
class Rights:
    """A command's author is known to have write access. GitHub is asked only if more is needed."""

    api: Api
    pull: Pull
    settings: Settings
    _known: dict[tuple[str, str], str] = field(default_factory=dict)

    def is_barred_author(self, login: str) -> bool:
        return not self.settings.self_dismiss and login.lower() == self.pull.author.lower()

    def why_unlisted(self, login: str, act: str = "dismiss") -> str:
        """Empty if the settings name them for that."""
        if (login, act) not in self._known:
            self._known[login, act] = self._look_up(login, act)
        return self._known[login, act]

    def _look_up(self, login: str, act: str) -> str:
        own_key = act == "override" and self.settings.may_override is not None
        key = "may_override" if own_key else "may_dismiss"
        people = self.settings.overriders if own_key else self.settings.may_dismiss
        roles = roles_among(people)
        if "write" in roles or f"@{login.lower()}" in people:
            return ""
        if roles and role_of(self.api, self.pull.address, login) in roles:
            return ""
        hidden = []
        for team in teams_among(people):
            if member := is_in_team(self.api, team, login):
                return ""
            hidden += [team] if member is None else []
        named = list_names([f"`{name}`" for name in people], _MOST_NAMED) if people else "nobody"
        if hidden:
            return (
                f"`{key}` names {named}, and this token cannot read `{hidden[0]}`, "
                f"so {login} does not count as a member. {_HIDDEN_TEAMS}"
            )
        return f"`{key}` names {named}, which does not include {login}."

    def refusal(self, login: str, act: str) -> str:
        """Why they may not dismiss, object or override. Empty if they may."""
        if self.is_barred_author(login):
            return f"The author may not {act} here, since {setting('self_dismiss')} is off."
        why = self.why_unlisted(login, act)
        return why and f"{login} may not {act} here: {why}"

    def resolved(self, conversation: Conversation, state: ReviewState) -> tuple[frozenset[str], list[str]]:
        """The findings whose thread was resolved by someone who may dismiss, and notes on the others."""
        still_open = {finding.fingerprint for finding in state.findings if finding.is_open}
        # A deleted account is GitHub's `ghost`.
        by = {key: conversation.threads[key].resolved_by or "ghost" for key in conversation.resolved}
        refused = {key: why for key in sorted(by.keys() & still_open) if (why := self.why_unlisted(by[key]))}
        notes = (f"A resolved thread's finding stays open: {why}" for why in refused.values())
        return conversation.resolved.difference(refused), list(dict.fromkeys(notes))

    def rechecked(self, state: ReviewState, *, broken: bool) -> tuple[ReviewState, list[str]]:
        """Without the rulings that other settings allowed and these do not, and with notes on those.

        Otherwise a writer could rule while the pull request is aimed at a branch of their own making.
        Settings that are `broken` pass nothing anyway, so dismissals wait until they are mended.
        """
        who = _who_may(self.settings)
        now = "" if who == _who_may(Settings()) else digest(who, broken, length=12)
        if now == state.rights:
            return state, []
        notes = []

        def lapsed(dismissal: Dismissal | None) -> bool:
            if why := dismissal and not broken and self.refusal(dismissal.by, "dismiss"):
                notes.append(f"An earlier dismissal no longer counts. {why}")
            return bool(why)

        def withdrawal_lapsed(finding: Finding) -> bool:
            by = finding.objector or finding.tester if finding.status is Status.WITHDRAWN else ""
            if why := by and not broken and self.refusal(by, "have a finding withdrawn"):
                notes.append(f"An earlier withdrawal no longer counts. {why}")
            return bool(why)

        if why := state.override and self.refusal(state.override.by, "override"):
            notes.append(f"An earlier override no longer counts. {why}")
        # The review closes these again, if whoever resolved the thread still may.
        resolved = [] if broken else [f for f in state.findings if f.verification == THREAD_RESOLVED]
        findings = tuple(
            reopen(f) if (lapsed(f.dismissal) if f.dismissal else f in resolved) else f
            for f in state.findings
        )
        findings = tuple(reinstate(f) if withdrawal_lapsed(f) else f for f in findings)
        checks = tuple(
            record.but(
                breaches=tuple(b.but(dismissal=None) if lapsed(b.dismissal) else b for b in record.breaches)
            )
            for record in state.checks
        )
        state = state.but(rights=now, override=None if why else state.override)
        return state.but(findings=findings, checks=checks), list(dict.fromkeys(notes))
