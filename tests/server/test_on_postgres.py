"""Two real processes that share nothing but a real Postgres."""

from contextlib import ExitStack

import pytest

from tests.support.panel import task
from tests.support.tenants import repeats


@pytest.fixture(scope="module")
def pair(world, postgres):
    url = postgres.create_database()
    one, two = (world.server(name, database_url=url, lease_seconds=4) for name in ("one", "two"))
    # Together, so that both find the database empty.
    two.launch()
    with ExitStack() as running:
        running.push(two)
        running.enter_context(one)
        yield one, two
    assert "a-database-password" not in one.output + two.output


@pytest.fixture
def workers(pair):
    return [worker.start() for worker in pair]


def test_while_the_database_is_down_nothing_is_acknowledged_and_no_job_is_lost(world, workers, postgres):
    one, _ = workers
    pull = world.tenant().open_pull()
    pause = world.panel.pause(pull)
    one.deliver(pull.event())
    one.wait_until(pause.reached.is_set)

    postgres.stop()
    try:
        refused = world.hub.app.send(pull.event("edited"))
        health = one.request("GET", "/healthz")
        pause.over.set()
        # The job ends, and that cannot be recorded.
        one.wait_until(lambda: not any(worker.job_processes for worker in workers))
    finally:
        postgres.start()
    assert refused.status_code == 503
    assert health[0] == 503 and "database" in health[1]

    one.start().wait_idle()
    assert len(pull.threads) == len(pull.reviews) == 1


def test_a_pull_request_has_one_job_at_a_time_and_a_dead_workers_job_is_taken_over(world, workers):
    tenant = world.tenant()
    pull, marker = tenant.open_pull(), tenant.open_pull(draft=True)
    pause = world.panel.pause(pull)
    first = workers[0].deliver(pull.event())
    workers[0].wait_until(pause.reached.is_set)
    doomed, heir = workers if workers[0].logged(delivery=first.guid, task="review") else reversed(workers)

    second = heir.deliver(pull.event("edited"))
    # It is behind the second in the same queue, so that has come up by the time this is done.
    heir.deliver(marker.event())
    heir.wait_until(lambda: tenant.ship(marker))
    assert not any(worker.logged(delivery=second.guid, task="review") for worker in workers)

    doomed.kill()
    pause.over.set()
    heir.wait_until(lambda: heir.logged(delivery=second.guid, outcome="done"))

    assert [line["delivery"] for line in heir.logged(outcome="done")[-2:]] == [first.guid, second.guid]
    assert len(pull.threads) == len(pull.reviews) == len(tenant.ship(pull)) == 1
    assert [task(request) for request in repeats(world.asked(pull))] == ["verify"]
    assert {run.status for run in tenant.repository.check_runs} == {"completed"}
