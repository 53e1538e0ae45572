"""Reviews the last 200 commits of each repository with default settings, and counts those that finish.

python -m benchmarks.spending CLONE...

The model is scripted. It writes 6,000 tokens a call, uses the tools once for each reading, and raises a
blocker in the first of every ten files that it is shown.
"""

import re
import sys
from pathlib import Path
from statistics import median

from autoresearch.commands.review.local import change_target
from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.git import Git
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.sandbox.executors import Executors
from autoresearch.state.review import ReviewState
from benchmarks.quality.clones import Commits
from tests.fakes.model import FakeModel, ToolCall
from tests.support.panel import ScriptedPanel, answer, claim, shown

OPTIONS = ReviewOptions(gates=("predict", "security"))


class BusyLead(ScriptedPanel):
    def _lead(self, request):
        if request.turns == 1:
            return ToolCall("read_lines", {"path": shown(request)[0], "start": 1, "end": 200})
        sections = [part for part in request.context.split("\n## ") if re.search(r"(?m)^\d+\+\|", part)]
        added = (
            (part.partition(" (")[0], re.search(r"(?m)^(\d+)\+\|(.*\w.*)", part)) for part in sections[::10]
        )
        return answer(
            findings=[
                claim(path, line[2], f"Fault in {path}", line=int(line[1])) for path, line in added if line
            ]
        )


def replay(folder):
    costs, unfinished = [], 0
    with Git(folder) as source:
        words = ("rev-list", "--first-parent", "--min-parents=1", "--parents", "-200", "HEAD")
        pairs = [line.split()[:2] for line in source.text(*words).splitlines()]
    with FakeModel(BusyLead(), output_tokens=6_000) as model:
        models = ModelFactory(Access(model.key, base_url=model.url))
        for commit, parent in pairs:
            model.requests.clear()
            with Commits(folder, parent, commit).borrowed() as git:
                run = run_gates(
                    change_target(git, parent, commit, None), ReviewState(), OPTIONS, models, Executors({})
                )
                costs.append(run.review.usage.cost_usd)
            if problems := [problem for gate in run.runs.values() for problem in gate.problems]:
                unfinished += 1
                print(f"  {commit[:10]}, {len(run.target.change.files)} files: {problems[0]}", flush=True)
    if model.violations:
        sys.exit(model.violations[0])
    print(
        f"{folder}: {len(pairs) - unfinished} of {len(pairs)} finished; "
        f"median ${median(costs):.2f}, most ${max(costs):.2f}"
    )


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        replay(Path(path).absolute())
