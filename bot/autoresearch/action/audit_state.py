"""Carries an audit's records from one run to the next, sealed, in an artifact.

The Actions cache would not do: it drops an entry after a week without use.
"""

from dataclasses import dataclass, field
from pathlib import Path

from autoresearch.action.runner import Runner
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.artifacts import UnreadableArtifactError, read_artifact
from autoresearch.github.errors import ForbiddenError
from autoresearch.github.trusted_runs import scheduled_artifact
from autoresearch.model.access import Access
from autoresearch.state.sealed import seal, unseal
from autoresearch.text.masking import hide

_FILE = "audit.sealed"
_MOST_BYTES = 300 * 2**20
_SHORTEST_KEY = 32


@dataclass(frozen=True)
class CarriedState:
    runner: Runner
    name: str
    """Of the artifact."""
    secrets: list[str] = field(repr=False)
    """Any may open it, and the first seals it."""

    @classmethod
    def of(cls, runner: Runner, name: str, *, public: bool) -> "CarriedState":
        own = runner.env.get("AUTORESEARCH_STATE_KEY", "").strip()
        if 0 < len(own) < _SHORTEST_KEY:
            raise UsageError(
                f"`state-key` has fewer than {_SHORTEST_KEY} characters, so it could be guessed.",
                "Make one with `openssl rand -hex 32`.",
            )
        secrets = list(filter(None, (own, Access.from_environment(runner.env).secret)))
        hide(secrets)
        if public:
            # For a gateway, the model's key is often a word such as `unused`.
            return cls(runner, name, [secret for secret in secrets if len(secret) >= _SHORTEST_KEY])
        # Whoever can read a private repository's artifacts may read its findings too.
        return cls(runner, name, [*secrets, ""])

    @property
    def folder(self) -> Path:
        return self.runner.scratch / "state"

    def restore(self, api: Api, root: str, branch: str) -> None:
        self.folder.mkdir(mode=0o700)
        if why := self._download(api, root, branch):
            self.runner.log(f"The audit starts from scratch. {why}")

    def _download(self, api: Api, root: str, branch: str) -> str:
        """Why there is none, if so."""
        if not self.secrets:
            return (
                "In a public repository the saved state must be encrypted: set the input `state-key` to a "
                "long secret."
            )
        try:
            if not (artifact := scheduled_artifact(api, root, self.name, branch)):
                return "No earlier run has saved its state."
            data = read_artifact(api, root, artifact, _FILE.__eq__, _MOST_BYTES).get(_FILE, b"")
        except ForbiddenError:
            return "Give this job `actions: read`, so that it can resume from the last run."
        except UnreadableArtifactError as why:
            return f"The last run's artifact {why}."
        if unseal(data, self.secrets, self.folder):
            return ""
        return "The last run's state is damaged, or was encrypted with another key."

    def keep(self) -> None:
        """For the workflow's next step to upload."""
        if self.secrets:
            (file := self.runner.scratch / _FILE).write_bytes(seal(self.folder, self.secrets[0]))
            self.runner.set_outputs({"state-file": file, "state-name": self.name})
