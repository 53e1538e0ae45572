"""Real git repositories for tests."""

import os
import subprocess

IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0")
# Otherwise each commit starts a second git, to see whether there is anything to tidy.
NO_MAINTENANCE = ("-c", "maintenance.auto=false")


class Repository:
    def __init__(self, folder, create=True):
        self.folder = folder
        if create:
            folder.mkdir(parents=True)
            self.git("init", "--template=", "-b", "main")

    def git(self, *args):
        command = ["git", *IDENTITY, *NO_MAINTENANCE, *map(str, args)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.folder / os.fsdecode(name)
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def commit(self, files=None, *options, message="Change things"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, *options)
        return self.head

    def edit(self, name, old, new, *options):
        assert old in self.read(name)
        return self.commit({name: self.read(name).replace(old, new)}, *options)

    def on_main(self, files, then="rebase"):
        """Commits to main, and brings the current branch up to date by `rebase` or `merge`."""
        branch = self.git("branch", "--show-current")
        self.git("checkout", "main")
        self.commit(files)
        self.git("checkout", branch)
        if then:
            self.git(then, "main")

    def configure(self, settings):
        self.on_main({".github/autoresearch.yml": settings})

    def tip(self, branch):
        file = self.folder / ".git/refs/heads" / branch
        return file.read_text().strip() if file.is_file() else self.git("rev-parse", branch)

    @property
    def head(self):
        file = self.folder / ".git/HEAD"
        branch = file.is_file() and file.read_text().strip().partition("refs/heads/")[2]
        return self.tip(branch) if branch else self.git("rev-parse", "HEAD")
