"""Replays the last 100 commits of each repository through the keyless security gate, and lists what it finds.

python -m benchmarks.replay CLONE...
"""

import sys
from pathlib import Path

from autoresearch.commands.review.local import change_target
from autoresearch.domain.results import Result
from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.git import Git
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.severity import Severity
from autoresearch.state.review import ReviewState

OPTIONS = ReviewOptions(gates=("security",), command="security", model_off="Keyless.")


def replay(folder):
    blocked = unfinished = findings = 0
    with Git(folder) as git:
        lines = git.text(
            "rev-list", "--first-parent", "--min-parents=1", "--parents", "-100", "HEAD"
        ).splitlines()
        for commit, parent, *_ in map(str.split, lines):
            target = change_target(git, parent, commit, None)
            review = run_gates(target, ReviewState(), OPTIONS, ModelFactory(Access()), Executors({})).review
            findings += len(review.findings)
            blocked += review.verdict is Result.FAIL
            unfinished += review.verdict is Result.INCOMPLETE
            for finding in (f for f in review.findings if f.severity.reaches(Severity.MEDIUM)):
                print(f"  {commit[:10]} {finding.severity}: {finding.place} {finding.title}")
            if review.verdict is not Result.PASS:
                blockers = [f"{f.place} {f.title}" for f in review.findings if review.blocks(f)]
                print(f"  {commit[:10]} {review.verdict}: {blockers or review.gates['security'].reason}")
    print(f"{folder}: {len(lines)} commits, {blocked} blocked, {unfinished} incomplete, {findings} findings")


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        replay(Path(path))
