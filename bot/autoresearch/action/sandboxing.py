"""Makes the sandbox possible on GitHub's own runners, when it is first needed."""

import subprocess
from collections.abc import Mapping

_PREPARE = (
    "command -v bwrap && command -v slirp4netns ||\n"
    "  { sudo -n apt-get update -qq && sudo -n apt-get install -qq -y bubblewrap slirp4netns; }\n"
    "sudo -n sysctl -q -e -w kernel.apparmor_restrict_unprivileged_userns=0"
)


def prepare_sandbox(env: Mapping[str, str]) -> None:
    """A runner of the user's own is never changed. If this fails, the sandbox says what it lacks."""
    if (env.get("RUNNER_ENVIRONMENT"), env.get("RUNNER_OS")) == ("github-hosted", "Linux"):
        subprocess.run(["sh", "-c", _PREPARE], env={"PATH": env.get("PATH", "")}, capture_output=True)
