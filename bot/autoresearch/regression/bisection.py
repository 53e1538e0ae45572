"""Finds the commit that broke each test."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from autoresearch.domain.stability import Commit
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.progress import say
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.trials import Trial
from autoresearch.repo.merging import ConflictError, merge
from autoresearch.repo.target import ReviewTarget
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


def _commits(target: ReviewTarget) -> list[Commit]:
    change, head, git = target.change, target.head, target.head.git
    order = ("--no-show-signature", "--first-parent", "--reverse", "--format=%H %s")
    log = git.text("log", *order, f"{change.base}..{target.merged_head or change.head}", "--")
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
    candidate: Suite, base: SuiteRun, last: Mapping[str, CaseResult], tests: Sequence[CaseResult], alone: bool
) -> Iterator[tuple[str, Commit]]:
    """`last` has the candidate's own results. Each commit that is tried runs all of `tests` at once."""
    workspace = candidate.checkout.workspace
    target, git = workspace.target, workspace.target.head.git
    commits = _commits(target)

    @cache
    def results_at(number: int) -> dict[str, CaseResult] | None:
        sha = name = commits[number].sha
        say(f"Bisecting: trying {name[:7]}")
        try:
            sha = merge(git, target.change.base, sha, "") if target.merged_head else sha
        except ConflictError:
            return None
        files = target.head.at(sha) if sha in git.made_from else Tree(git, sha)
        suite = candidate.on(Checkout(workspace, name[:7], sha, files, candidate.checkout.plan))
        edits = TestEdits(target.base, files)
        # A test that was renamed on the way has no one name by which to select it.
        return Trial(suite, base, edits).run(tests, alone and not any(map(edits.is_gone, tests)))[1]

    for test in tests:

        def is_bad(number: int, test: str = test.id) -> bool | None:
            if (results := results_at(number)) is None:
                return None
            if test not in results:
                # A commit that cannot run the test is to blame only if that is what is wrong at the head.
                return True if test not in last else None
            return results[test].outcome is not CaseOutcome.PASS

        if commits and (found := first_bad(len(commits), is_bad)) is not None:
            yield test.id, commits[found]
