"""The App's real process under a stream of deliveries, killed five times along the way."""

import random
import sqlite3
import threading
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import pairwise
from statistics import median, quantiles
from typing import NamedTuple

import psutil

from benchmarks.measure import Row
from tests.fakes.github import FakeGitHub, events
from tests.fakes.model import FakeModel
from tests.support.server import Server
from tests.support.tenants import PausingPanel, Tenant, orders

INSTALLATIONS, PULLS_EACH, KILLS = 10, 10, 5
PER_SECOND = 50
BEFORE_EACH_KILL, WHILE_DEAD = 180, 10
CALL_SECONDS = 0.3
# An answer that the model has just sent is still in flight: it has yet to be read and stored.
LANDING_SECONDS = 1
LIMIT_SECONDS = 600


class Planned(NamedTuple):
    moment: float
    guid: str
    event: dict
    push: tuple = ()
    """The repository, branch and commit that must be in place first."""


def plan(tenant, chance):
    """Twenty deliveries: fifteen about two heads, which overlap in time, one command, and four duplicates."""
    pull = tenant.open_pull()
    first, early = pull.head_sha, [pull.event(action) for action in ["opened", *["edited"] * 6]]
    tenant.push(pull, {"shop/orders.py": f"{orders(pull.head)}LIMIT = 20\n"})
    push = (tenant.repository, f"refs/heads/{pull.head}", pull.head_sha)
    late = [pull.event(action) for action in ["synchronize", *["edited"] * 7]]
    tenant.repository.git("update-ref", push[1], first)
    early.append(events.issue_comment(pull, pull.comment("/autoresearch help", "maintainer")))
    planned = [Planned(chance.uniform(0, 0.7), str(uuid.uuid4()), event) for event in early]
    planned += [Planned(chance.uniform(0.4, 1), str(uuid.uuid4()), event, push) for event in late]
    return planned + [p._replace(moment=chance.uniform(p.moment, 1)) for p in chance.sample(planned, 4)]


class Stream:
    """Sends on schedule whatever the answers, and times each from when it was due."""

    def __init__(self, app, planned):
        self._app, self._left, self._pushed, self._pushing = (
            app,
            sorted(planned, key=lambda p: p.moment),
            set(),
            threading.Lock(),
        )
        self.seconds = []

    def send(self, count=None, then=lambda: None):
        batch, self._left = self._left[:count], self._left[count:] if count else []
        with ThreadPoolExecutor(64) as pool:
            started, sending = time.monotonic(), []
            for index, planned in enumerate(batch):
                due = started + index / PER_SECOND
                time.sleep(max(due - time.monotonic(), 0))
                sending.append(pool.submit(self._one, planned, due))
            then()
        for future in sending:
            future.result()

    def _one(self, planned, due):
        late = time.monotonic() - due
        if planned.push and planned.push not in self._pushed:
            with self._pushing:
                planned.push[0].git("update-ref", *planned.push[1:])
                self._pushed.add(planned.push)
        if (delivery := self._app.send(planned.event, guid=planned.guid)).ok:
            self.seconds.append(late + delivery.duration)


def megabytes(server):
    """Of the processes that last: the server, and the one that it forks jobs from."""
    process = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children())) / 2**20


def total_megabytes(server):
    """With every job, counting shared pages once."""
    total = 0
    for process in (psutil.Process(server.process.pid), *server.offspring):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def paid_again(requests, kills):
    """How many calls were repeated, and how many of those had not been in flight at a kill."""
    same = defaultdict(list)
    for request in requests:
        same[request.text].append(request)
    lost = [
        any(
            one.started <= dead and one.ended >= killed - LANDING_SECONDS and dead <= again.started
            for killed, dead in kills
        )
        for sent in same.values()
        for one, again in pairwise(sent)
    ]
    return len(lost), lost.count(False)


def unfinished(server, guids):
    with closing(sqlite3.connect(server.data_dir / "autoresearch.sqlite")) as database:
        done = database.execute(
            "SELECT deliveries.id FROM deliveries JOIN jobs USING (origin)"
            " GROUP BY deliveries.id HAVING sum(state != 'done') = 0"
        )
        return guids - {guid for (guid,) in done}


def outcome_rows(tenants):
    pulls = [(tenant, pull) for tenant in tenants for pull in tenant.repository.pulls.values()]
    # The person's command, our reply to it, and the summary.
    posts = [(len(pull.threads), len(pull.reviews), len(pull.comments) - 2) for _, pull in pulls]
    judged = sum(
        [run.conclusion for run in tenant.ship(pull)][-1:] == ["failure"] and min(counts) > 0
        for (tenant, pull), counts in zip(pulls, posts, strict=True)
    )
    yield Row(
        "Pull requests answered, and judged at their last head",
        str(judged),
        str(len(pulls)),
        judged == len(pulls),
    )
    runs = [run for tenant in tenants for run in tenant.repository.check_runs]
    checks = Counter((run.name, run.head_sha, run.conclusion, run.title) for run in runs)
    twice = sum(max(n - 1, 0) for counts in (*posts, checks.values()) for n in counts)
    yield Row("Reviews, threads, comments or checks posted twice", str(twice), "0", twice == 0)
    hanging = sum(run.status != "completed" for run in runs)
    yield Row("Checks left in progress", f"{hanging} of {len(runs)}", "0", hanging == 0)


def rows(folder):
    with FakeGitHub(folder / "hub") as hub, FakeModel(PausingPanel(), delay=CALL_SECONDS) as model:
        app, chance = hub.create_app(), random.Random(1)
        tenants = [Tenant(hub, folder) for _ in range(INSTALLATIONS)]
        planned = [each for tenant in tenants for _ in range(PULLS_EACH) for each in plan(tenant, chance)]
        stream, guids, kills, memory, totals = Stream(app, planned), {p.guid for p in planned}, [], [], []

        def kill_in_mid_call():
            server.wait_until(lambda: any(request.ended is None for request in model.requests[-50:]))
            killed = time.monotonic()
            server.kill()
            kills.append((killed, time.monotonic()))

        def measure():
            memory.append(megabytes(server))
            totals.append(total_megabytes(server))

        with Server(app, model, folder / "app", slots=3, daily_cap=1000) as server:
            started = time.monotonic()
            for _ in range(KILLS):
                stream.send(BEFORE_EACH_KILL, then=kill_in_mid_call)
                stream.send(WHILE_DEAD)
                server.start().wait_until(lambda: server.metric("attempts_total"))
            stream.send(100, then=measure)
            stream.send()
            while unfinished(server, guids) and time.monotonic() < started + LIMIT_SECONDS:
                time.sleep(1)
                measure()
            seconds, attempts = time.monotonic() - started, server.metric("attempts_total")
            missing, jobs = unfinished(server, guids), len(server.logged(outcome="done"))

    what = (
        f"Unfinished of {len(planned):,} deliveries ({len(guids):,} distinct, {jobs} jobs, {seconds:.0f} s)"
    )
    yield Row(what, str(len(missing)), "0", not missing)
    yield from outcome_rows(tenants)
    repeated, needless = paid_again(model.requests, kills)
    what = f"Calls paid again though not in flight, of {repeated} repeats in {len(model.requests):,}"
    yield Row(what, str(needless), "0", needless == 0)
    slow = quantiles(stream.seconds, n=100)[-1] * 1000
    what = f"99th-percentile acknowledgement (median {median(stream.seconds) * 1000:.0f} ms)"
    yield Row(what, f"{slow:.0f} ms", "500 ms", slow < 500)
    what = f"Memory over the last life's {attempts:.0f} jobs ({max(totals):.0f} MB at most with the jobs)"
    yield Row(what, f"{memory[0]:.0f} MB to {memory[-1]:.0f} MB", "10% more", memory[-1] <= 1.1 * memory[0])
    broken = hub.violations + model.violations
    yield Row(f"Requests that break an API's rules {broken[:1] or ''}", str(len(broken)), "0", not broken)
