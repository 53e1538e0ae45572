"""Talks to the Actions runner: workflow commands, outputs and the job summary."""

import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path

from autoresearch.settings.schema import Mode
from autoresearch.text.masking import mask_known, mask_secrets
from autoresearch.text.plaintext import escape_controls, loggable

# The runner drops a job summary over 1 MiB whole, and keeps ten annotations of each level from a step.
SUMMARY_BYTES = 1_000_000
ANNOTATIONS_PER_LEVEL = 10
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


class Runner:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.mode: Mode | None = None
        """Set once the job has read the base's settings, in case it breaks down later."""
        self.workspace = Path(env.get("GITHUB_WORKSPACE") or ".").absolute()
        # Never a folder that outlives the job: a pull request's own code could have written to it.
        self.scratch = Path(tempfile.mkdtemp(prefix="autoresearch-", dir=env.get("RUNNER_TEMP") or None))

    def log(self, text: str) -> None:
        print(loggable(text), flush=True)

    def log_folded(self, title: str, packed: str) -> None:
        print(f"::group::{title}\n{packed}\n::endgroup::", flush=True)

    def annotate(self, level: str, message: str, **properties: object) -> None:
        listed = ",".join(
            f"{name}={loggable(str(value)).translate(_PROPERTY)}" for name, value in properties.items()
        )
        print(f"::{level} {listed}::{loggable(message).translate(_DATA)}", flush=True)

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        end = uuid.uuid4().hex
        entries = (f"{name}<<{end}\n{mask_known(str(value))}\n{end}\n" for name, value in outputs.items())
        self._append("GITHUB_OUTPUT", "".join(entries))

    def summarise(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", escape_controls(mask_secrets(markdown)))

    def _append(self, variable: str, text: str) -> None:
        if path := self.env.get(variable):
            with Path(path).open("a", encoding="utf-8", newline="\n") as file:
                file.write(text)
