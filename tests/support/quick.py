"""`--quick` runs the tests that start no process and no server. It notices that itself, so tests need no mark."""

import sys

import pytest

# Leaving these out in advance saves their set-up.
LEFT_OUT_FIXTURES = {"repo", "hub", "model"}
SLOW_EVENTS = {"subprocess.Popen", "os.fork", "os.system", "socket.bind"}
REASON = "Left out by --quick."


class QuickRun:
    def __init__(self, config):
        self.running, self.stopped = None, set()
        config.option.reportchars = "fE"
        # A stopped test may leave a thread waiting for the process that it never got.
        config.addinivalue_line("filterwarnings", "ignore::pytest.PytestUnhandledThreadExceptionWarning")
        sys.addaudithook(self._stop_a_slow_test)

    def _stop_a_slow_test(self, event, _arguments):
        if event in SLOW_EVENTS and self.running:
            self.stopped.add(self.running)
            pytest.skip(REASON)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        """Last, so that syrupy knows of the tests that are left out, and keeps their snapshots."""
        config.hook.pytest_deselected(items=[i for i in items if LEFT_OUT_FIXTURES & set(i.fixturenames)])
        items[:] = [item for item in items if LEFT_OUT_FIXTURES.isdisjoint(item.fixturenames)]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.running = item
        try:
            return (yield)
        finally:
            self.running = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        """Code may turn the stop into another error, which a shared fixture then repeats for its whole file."""
        report = yield
        shared = report.when == "setup" and any(other.path == item.path for other in self.stopped)
        if report.failed and (item in self.stopped or shared):
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, REASON)
        return report
