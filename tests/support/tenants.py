"""Repositories with an installation each, so that tests can share one server."""

import itertools
import re
import threading
from collections import Counter

from tests.fakes.model.request import fingerprint
from tests.support.panel import ScriptedPanel, task
from tests.support.repository import Repository
from tests.support.shop import BEFORE, PAGING

SHIP = "autoresearch / ship"
_numbers = itertools.count(1)


def orders(branch):
    return (
        f"def page(rows, number):\n    start = number * 20\n    return rows[start:]\n\n\nMARK = '{branch}'\n"
    )


class Tenant:
    """The shop. Each pull request adds the same bug, and a mark by which the model's script knows it."""

    def __init__(self, hub, folder):
        self._hub, self.name = hub, f"org{next(_numbers)}"
        self.repository = hub.add_repository(f"{self.name}/shop")
        self.installation = hub.app.install(self.repository)
        self.work = Repository(folder / self.name)
        self.work.commit(BEFORE)

    def open_pull(self, **about):
        branch = f"change-{next(_numbers)}"
        self.work.git("checkout", "-b", branch, "main")
        self.work.commit({"shop/orders.py": orders(branch)})
        self.work.git("push", self.repository.git_dir, "main", branch)
        return self._hub.open_pull(head=branch, repository=self.repository, **about)

    def push(self, pull, files):
        self.work.git("checkout", pull.head)
        self.work.commit(files)
        self.work.git("push", self.repository.git_dir, pull.head)

    def ship(self, pull):
        """The ship checks on its head, oldest first."""
        head = pull.head_sha
        return [run for run in self.repository.check_runs if run.name == SHIP and run.head_sha == head]


def branch_of(request):
    return re.search(r"MARK = '(change-\d+)'", request.text)[1]


def repeats(requests):
    """The requests that had been sent before, once for each repeat."""
    seen = Counter()
    for request in requests:
        key = fingerprint(request.text)
        seen[key] += 1
        if seen[key] > 1:
            yield request


class Pause:
    def __init__(self):
        self.reached, self.over = threading.Event(), threading.Event()

    def __call__(self):
        self.reached.set()
        self.over.wait()


class PausingPanel(ScriptedPanel):
    """Finds the bug. The verifier, who speaks last and alone, can be held up."""

    def __init__(self):
        super().__init__([PAGING | {"severity": "HIGH"}])
        self.before_verifying = {}

    def pause(self, pull):
        self.before_verifying[pull.head] = pause = Pause()
        return pause

    def __call__(self, request):
        if task(request) == "verify" and (hook := self.before_verifying.get(branch_of(request))):
            hook()
        return super().__call__(request)
