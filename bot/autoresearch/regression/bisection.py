"""Finds the commit that broke each test."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from autoresearch.domain.stability import Commit
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.progress import say
from autoresearch.repo.diff import Change
from autoresearch.repo.tree import Tree
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.suite import Suite, SuiteRun


def first_bad(count: int, is_bad: Callable[[int], bool | None]) -> int | None:
    """The first bad one of `count` commits, the last of which is bad. None stands for "cannot tell"."""
    open_, good, bad = list(range(count - 1)), -1, count - 1
    while open_:
        middle = open_[len(open_) // 2]
        verdict = is_bad(middle)
        good, bad = (good, middle) if verdict else (middle, bad) if verdict is False else (good, bad)
        open_ = [number for number in open_ if good < number < bad and number != middle]
    return bad if bad == good + 1 else None


def _commits(change: Change, head: Tree) -> list[Commit]:
    git = head.git
    log = git.text(
        "log",
        "--no-show-signature",
        "--first-parent",
        "--reverse",
        "--format=%H %s",
        f"{change.base}..{change.head}",
        "--",
    )
    commits = [
        Commit(sha=sha, subject=redact(text))
        for sha, _, text in (line.partition(" ") for line in log.split("\n") if line)
    ]
    if change.head in git.made_from:
        return commits
    committed, reviewed = git.text(
        "rev-parse", f"{change.head}^{{tree}}", f"{head.runnable}^{{tree}}"
    ).split()
    return commits if committed == reviewed else [*commits, Commit(sha="", subject="uncommitted work")]


def bisect(
    change: Change, candidate: Suite, last: SuiteRun, tests: Sequence[CaseResult], alone: bool
) -> Iterator[tuple[str, Commit]]:
    """`last` is the candidate's own run. Each commit that is tried runs all of `tests` at once."""
    workspace, head = candidate.checkout.workspace, candidate.checkout.files
    commits = _commits(change, head)

    @cache
    def run_at(number: int) -> SuiteRun:
        sha = commits[number].sha
        say(f"Bisecting: trying {sha[:7]}")
        files = head.at(sha) if sha in head.git.made_from else Tree(head.git, sha)
        return candidate.on(Checkout(workspace, sha[:7], sha, files)).run(tests if alone else ())

    for test in tests:

        def is_bad(number: int, test: str = test.id) -> bool | None:
            outcome = run_at(number).outcome(test)
            if outcome is None:
                # A commit that cannot run the test is to blame only if that is what is wrong at the head.
                return True if last.outcome(test) is None else None
            return outcome is CaseOutcome.FAIL

        if commits and (found := first_bad(len(commits), is_bad)) is not None:
            yield test.id, commits[found]
