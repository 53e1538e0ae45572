"""Talks to a remote repository: waits out trouble that will pass, and names what will not."""

import base64
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from autoresearch.progress import say
from autoresearch.repo.git import Git, GitError
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact

T = TypeVar("T")
PATIENCE_SECONDS = 60.0
FIRST_BACKOFF_SECONDS = 1.0
_LONGEST_BACKOFF_SECONDS = 15
# For each attempt, how long a server may be silent. A large repository's pack takes it a while to prepare.
STALL_SECONDS = (20, 60, 240)
_QUIETLY = (
    *("--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"),
    *("--no-auto-gc", "--no-write-fetch-head"),
)
_STATUS = r"(?:returned error:|HTTP) "
_NO_REF = re.compile(r"couldn't find remote ref|no such remote ref|not our ref|unadvertised object")
_REFUSALS = (
    (
        rf"Authentication failed|could not read (?:Username|Password)|Permission denied \(|{_STATUS}40[13]",
        "{} needs credentials, and got none that it accepts.",
        "Sign in so that `git fetch` works with no prompt, or give a token with `contents: read`.",
    ),
    (
        rf"[Rr]epository (?:'.*' )?not found|does not appear to be a git repository|{_STATUS}4(?:04|10)",
        "{} was not found, or these credentials may not see it.",
        "Check its address, and that the token or account has access to it.",
    ),
    (
        r"certificate (?:problem|verif|subject|signer)|Host key verification failed",
        "{} is on a server whose identity git could not verify.",
        "Name your certificate authority in GIT_SSL_CAINFO, or add the server to SSH's known hosts.",
    ),
)
_PASSING = re.compile(
    rf"{_STATUS}(?:5\d\d|408|429)|unable to access 'http[^']*': (?!The requested URL returned)"
    r"|RPC failed; curl|early EOF|unexpected disconnect|hung up unexpectedly|bytes of .* still expected"
    r"|expected (?:flush|response end|'?packfile|'?acknowledgments)|bad line length|Internal Server Error"
    r"|Connection (?:refused|reset|timed out|closed)|Could not resolve host|Network is unreachable"
    r"|Operation timed out|No route to host|aborting due to possible repository corruption on the remote"
)


class RemoteOutageError(GitError):
    temporary = True


class RemoteRefusedError(GitError):
    """Asking again would not help."""


class NoSuchRefError(GitError):
    pass


@dataclass(frozen=True)
class Remote:
    url: str
    """Or the name of one of the repository's remotes."""
    token: str = field(default="", repr=False)
    patient: bool = True
    """Whether to wait out an outage."""

    def fetch(self, git: Git, *args: str, objects: Iterable[str] = ()) -> None:
        """`args` are options, then what to fetch. `objects` are further ids, of any number."""
        listed = "".join(f"{oid}\n" for oid in objects).encode()
        options = [arg for arg in args if arg.startswith("--")] + ["--stdin"] * bool(listed)
        words = (*_QUIETLY, *options, "--end-of-options", self.url, *(a for a in args if a not in options))
        # Having a commit says nothing about having its files, so there is nothing to negotiate.
        settings = {"fetch.negotiationAlgorithm": "noop"} if listed else {}
        self._ask(lambda env: git.fetch(*words, env=env, stdin=listed), settings)

    def refs(self, git: Git, *names: str) -> dict[str, str]:
        """The ids of those that exist, by their full names."""
        listing = self._ask(lambda env: git.text("ls-remote", "--end-of-options", self.url, *names, env=env))
        found = (line.split("\t") for line in listing.split("\n") if line)
        return {name: oid for oid, name in found if name in names}

    def has(self, git: Git, ref: str) -> bool:
        return bool(self.refs(git, ref))

    def tagged(self, git: Git, name: str) -> list[str]:
        """The ids of that tag and of its commit, if there is such a tag."""
        return list(self.refs(git, f"refs/tags/{name}", f"refs/tags/{name}^{{}}").values())

    def push(self, git: Git, commit: str, ref: str) -> None:
        options = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--end-of-options")
        git.run("push", *options, self.url, f"{commit}:{ref}", env=self.credentials())

    def credentials(self, settings: Mapping[str, str] | None = None) -> dict[str, str]:
        """In the environment, so that the token is neither on a command line nor left in .git."""
        pairs = list((settings or {}).items())
        if self.token:
            basic = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
            key = f"http.{self.url}.extraheader"
            # The empty value drops a header that the user has set: GitHub refuses a request with two.
            pairs += [(key, ""), (key, f"Authorization: basic {basic}")]
        theirs = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_CONFIG_COUNT": str(theirs + len(pairs))}
        for number, (key, value) in enumerate(pairs, theirs):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return env

    def _ask(self, request: Callable[[dict[str, str]], T], settings: Mapping[str, str] | None = None) -> T:
        stalls = list(STALL_SECONDS)

        def attempt() -> T:
            stall = stalls.pop(0) if stalls[1:] else stalls[0]
            limits = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": str(stall)}
            try:
                return request(limits | self.credentials(settings))
            except GitError as error:
                raise self._explained(error) from None

        try:
            return attempt()
        except RemoteOutageError as error:
            if not self.patient:
                raise
            say(f"{error.problem} Trying again.")
        import tenacity  # most runs never need it

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RemoteOutageError),
            wait=tenacity.wait_random_exponential(FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS),
            stop=tenacity.stop_after_delay(PATIENCE_SECONDS) & tenacity.stop_after_attempt(2),
            reraise=True,
        )(attempt)

    def _explained(self, error: GitError) -> GitError:
        name = f"The remote `{re.sub(r'//[^/]*@', '//', self.url)}`"
        said = clip(redact(one_line(error.said)), 300).rstrip(".")
        for pattern, problem, remedy in _REFUSALS:
            if re.search(pattern, error.said):
                return RemoteRefusedError(problem.format(name), remedy)
        if _NO_REF.search(error.said):
            return NoSuchRefError(
                f"{name} no longer has a branch or commit that is needed ({said}).",
                "If it was deleted or force-pushed, push again.",
            )
        if _PASSING.search(error.said):
            return RemoteOutageError(
                f"{name} could not be reached ({said}).", "Check the network, or try again later."
            )
        return error
