"""The dismiss command. It imports its work late, for the sake of `--help`."""

from pathlib import Path
from typing import Annotated

import typer

from autoresearch.errors import UsageError

_HOW = "Write `autoresearch dismiss ID REASON`, with an ID from your latest review."


def dismiss(
    words: Annotated[
        list[str], typer.Argument(help="The finding's ID, and why it is wrong.", metavar="ID REASON")
    ],
) -> None:
    """Dismiss a wrong finding of your latest review, on this machine only."""
    import os

    from autoresearch.folders import cache_folder
    from autoresearch.repo.user_repository import UserRepository
    from autoresearch.review.tracking.dismissals import dismiss_named
    from autoresearch.state.local import LocalReviewStore

    with UserRepository.containing(Path.cwd()) as git:
        store = LocalReviewStore.latest(cache_folder(os.environ), git.folder)
        name = git.text("config", "user.name", ok=(0, 1)) or "you"
    if store is None:
        raise UsageError(
            "No change of this repository has been reviewed on this machine.",
            "Run `autoresearch review` first. On a pull request, comment `/autoresearch dismiss ID REASON`.",
        )
    store.save(dismiss_named(store.load(), " ".join(words), name, _HOW))
    print("Dismissed. Run the review again. On a pull request, a maintainer has to dismiss it there too.")
