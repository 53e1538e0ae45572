"""The bare git repository behind the fake."""

import os
import subprocess

# Taken once and kept bare, so that neither a test's environment nor the user's git settings reach the fake.
GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
}
DEFAULT_BRANCH = "main"


class Repository:
    def __init__(self, folder, full_name, host_url):
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.host_url = host_url
        self.api_url = f"{host_url}/repos/{full_name}"
        self.html_url = f"{host_url}/{full_name}"
        self.git_dir = folder.resolve() / f"{self.name}.git"
        self.git_dir.mkdir(parents=True)
        self.git("init", "--bare", "--template=", f"--initial-branch={DEFAULT_BRANCH}")

    def git(self, *arguments, check=True):
        command = ["git", f"--git-dir={self.git_dir}", *arguments]
        done = subprocess.run(command, env=GIT_ENVIRONMENT, capture_output=True, check=check)
        return done.stdout.decode(errors="surrogateescape").removesuffix("\n")

    def commit(self, revision):
        """The SHA of the commit that a revision names, or None."""
        options = ["--verify", "--quiet", "--end-of-options"]
        return self.git("rev-parse", *options, f"{revision}^{{commit}}", check=False) or None

    def patch(self, old, new, path, context):
        """The lines of one file's diff, following a rename. Empty when the file did not change."""
        fields = iter(self.git("diff-tree", "-r", "-M", "-z", "--name-status", old, new).split("\0")[:-1])
        for status in fields:
            names = [next(fields), next(fields)] if status.startswith("R") else [next(fields)]
            if names[-1] == path:
                return self.git("diff-tree", "-p", "-M", f"-U{context}", old, new, "--", *names).split("\n")
        return []
