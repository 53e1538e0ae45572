"""Fetches shared settings from another repository on the same server."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from autoresearch.errors import UnavailableError, UsageError
from autoresearch.folders import cache_folder, scratch_folder, write_cache_file
from autoresearch.progress import say
from autoresearch.repo.git import Blob, Git, GitError
from autoresearch.repo.remote import NoSuchRefError, Remote, RemoteOutageError
from autoresearch.repo.tree import Tree
from autoresearch.settings.source import SHARED_PATH, shared_source
from autoresearch.values import digest

_FRESH_SECONDS = 600
_REPOSITORY = re.compile(r"(.*[/:])[^/:]+/[^/:]+?(\.git)?/?")
_IN_A_JOB = (
    "A workflow's token cannot read another private repository, and the App can read only those that it is "
    f"installed on. Make it public, install the App there, or commit a copy as {SHARED_PATH} and extend "
    "that."
)
_LOCALLY = "Check `extends`, and sign in so that `git fetch` of that repository works with no prompt."


class SharedSettingsError(UsageError, UnavailableError):
    """They cannot be read until someone acts. That is INCOMPLETE, and new settings can mend it."""


@contextmanager
def remote_tree(remote: Remote, ref: str, paths: Collection[str]) -> Iterator[Tree]:
    """Only the files at `paths` are fetched, and can be read."""
    with scratch_folder() as folder, Git.bare(folder) as git:
        git.run("init", "--quiet", "--bare", "--template=")
        remote.fetch(git, "--depth=1", "--filter=blob:none", f"+{ref}:refs/fetched")
        tree = Tree(git, "refs/fetched")
        if wanted := [tree.blobs[path] for path in paths if path in tree.blobs]:
            remote.fetch(git, "--filter=blob:none", objects=wanted)
        yield tree


def _unread(extends: str, cause: str) -> str:
    return f"The shared settings `{extends}` could not be read. {cause}"


def _url(beside: str, extends: str) -> str:
    if not (found := _REPOSITORY.fullmatch(beside)):
        raise SharedSettingsError(
            _unread(extends, "They are looked for on the server of the remote `origin`, and there is none."),
            f"Add that remote, or commit a copy as {SHARED_PATH} and extend that.",
        )
    return f"{found[1]}{shared_source(extends).repository}{found[2] or ''}"


def _fetch(remote: Remote, extends: str, remedy: str) -> Blob:
    source = shared_source(extends)
    try:
        with remote_tree(remote, source.ref, [source.path]) as tree:
            if source.path in tree.blobs:
                return tree.git.blob(tree.blobs[source.path])
    except RemoteOutageError as error:
        raise RemoteOutageError(_unread(extends, error.problem), error.remedy) from error
    except NoSuchRefError as error:
        cause = f"{source.repository} has no branch, tag or full commit id `{source.ref}`."
        raise SharedSettingsError(_unread(extends, cause), "Correct `extends`.") from error
    except GitError as error:
        raise SharedSettingsError(_unread(extends, error.problem), remedy) from error
    cause = f"{source.repository} has no file {source.path}."
    raise SharedSettingsError(_unread(extends, cause), "Add it, or correct `extends`.")


def with_token(beside: str, token_for: Callable[[str], str]) -> Callable[[str], Blob]:
    """For a job on the repository whose address is `beside`. It keeps nothing for the next run."""

    @cache
    def read(extends: str) -> Blob:
        remote = Remote(_url(beside, extends), token_for(shared_source(extends).repository))
        return _fetch(remote, extends, _IN_A_JOB)

    return read


def beside_origin(git: Git, *, cached: bool = True) -> Callable[[str], Blob]:
    """For the user's own repository, with git's own credentials. A cached copy keeps a hook quick."""

    @cache
    def read(extends: str) -> Blob:
        url = _url(git.text("remote", "get-url", "origin", ok=(0, 2)), extends)
        file, kept, age = cache_folder(os.environ) / "shared-settings" / digest(url, extends), None, 0.0
        with suppress(OSError):
            age, kept = time.time() - file.stat().st_mtime, file.read_bytes() if cached else None
        if kept is not None and 0 <= age < _FRESH_SECONDS:
            return Blob(len(kept), kept)
        try:
            blob = _fetch(Remote(url, patient=False), extends, _LOCALLY)
        except RemoteOutageError as error:
            if kept is None:
                raise
            say(f"{error.problem} Using the copy that was fetched {age / 3600:,.1f} hours ago.")
            return Blob(len(kept), kept)
        write_cache_file(file, blob.data)
        return blob

    return read
