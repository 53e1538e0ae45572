"""Random histories of a pull request, with a forgetful model and runs that die between two writes."""

import random
import re

import pytest

from autoresearch.github.api import Api
from tests.support.panel import ScriptedPanel, analysed, answer, claim, task

BUG = re.compile(r"^(\d+)[+=]\|\s*(bug_(\d+)\(.*\))$", re.MULTILINE)


class Crash(BaseException):
    pass


class ForgetfulPanel(ScriptedPanel):
    """Words each bug anew, and mentions one that has had a thread only now and then."""

    def __init__(self, seed, history, workflow):
        super().__init__()
        self._random, self._history, self._workflow = random.Random(seed), history, workflow
        self.recheck = self._judge
        self.same = lambda *titles: len({title.split("#")[1] for title in titles}) == 1

    def _analyse(self, request):
        claims = []
        for section in request.context.split("\n## ")[1:]:
            for line, code, number in BUG.findall(section):
                if not threads_about(self._workflow, number) or self._random.random() < 0.2:
                    title = f"{self._random.choice(['Crash in', 'Wrong value from', 'Leak at'])} #{number}#"
                    claims.append(claim(section.partition(" (")[0], code, title, line=int(line)))
        return answer(findings=claims)

    def _judge(self, title):
        code = self._history.bugs().get(title.split("#")[1])
        return {"quote": code} if code else {"outcome": "refuted"}


def threads_about(workflow, number):
    return [t for t in workflow.pull.threads if f"#\u200b{number}\\#" in t.comment.body]


class History:
    def __init__(self, repo, seed):
        self.repo, self.random, self.count = repo, random.Random(seed), 0
        repo.on_main({f"old{n}.py": "".join(self.function() for _ in range(6)) for n in range(2)})

    def function(self, call="step"):
        self.count += 1
        return f"def f{self.count}(x):\n    {call}_{self.count}(x)\n    return {self.count}\n\n\n"

    def files(self):
        return sorted(path.name for path in self.repo.folder.glob("*.py") if not path.name.startswith("base"))

    def bugs(self):
        text = "".join(map(self.repo.read, self.files()))
        return {number: code for code, number in re.findall(r"(bug_(\d+)\(.*\))", text)}

    def _rewrite(self, change, *options):
        name = self.random.choice(self.files())
        self.repo.commit({name: change(self.repo.read(name))}, *options)

    def add_bug(self):
        self._rewrite(lambda text: text + self.function("bug"))

    def add_file(self):
        self.repo.commit({f"new{self.count}.py": self.function("bug") + self.function()})

    def shift(self):
        self._rewrite(lambda text: self.function() + text)

    def reword(self):
        self._rewrite(lambda text: re.sub(r"(bug_\d+\(x)", r"\1, 0", text))

    def fix(self):
        self._rewrite(lambda text: text.replace("bug_", "fine_", 1))

    def amend(self):
        self._rewrite(lambda text: text + self.function(), "--amend")

    def rename(self):
        self.count += 1
        self.repo.git("mv", self.random.choice(self.files()), f"moved{self.count}.py")
        self.repo.commit()

    def revert(self):
        self.repo.git("read-tree", "-u", "--reset", "HEAD~1")
        self.repo.commit()

    def rebase(self):
        self.repo.on_main({f"base{self.count}.py": self.function()})

    def step(self):
        moves = [
            self.add_bug,
            self.add_file,
            self.shift,
            self.reword,
            self.fix,
            self.amend,
            self.rename,
            self.revert,
            self.rebase,
        ]
        move = self.random.choice(moves)
        move()
        return move.__name__


@pytest.mark.parametrize("seed", (0, 4, 51))
def test_no_duplicate_thread_no_lost_blocker_and_no_line_unreviewed(workflow, repo, model, monkeypatch, seed):
    repo.configure("depth: shallow\nmax_comments: 50")
    history = History(repo, seed)
    model.script = ForgetfulPanel(seed, history, workflow)
    write, writes_left, story = Api.write, None, []

    def mortal_write(*args, **kwargs):
        nonlocal writes_left
        if writes_left == 0:
            raise Crash
        writes_left = writes_left and writes_left - 1
        write(*args, **kwargs)

    monkeypatch.setattr(Api, "write", mortal_write)
    history.add_bug()
    for _ in range(12):
        story.append(history.step())
        writes_left = history.random.choice([None, None, None, 0, 1, 1, 2, 3])
        try:
            run = workflow.run()
        except Crash:
            story.append("crash")
            continue
        blocking = sorted(
            finding["title"].split("#")[1] for finding in run.json["findings"] if finding["blocking"]
        )
        assert blocking == sorted(history.bugs()), story
        assert all(len(threads_about(workflow, number)) == 1 for number in blocking), story
        assert all(len(threads_about(workflow, number)) <= 1 for number in range(history.count + 1)), story
        seen = "".join(request.context for request in model.requests if task(request) == "analyse")
        patch = repo.git("diff", "-M", "main...feature").split("\n")
        assert all(f"+|{line[1:]}\n" in seen for line in patch if re.match(r"\+[^+]", line)), story
    assert analysed(model.requests)
