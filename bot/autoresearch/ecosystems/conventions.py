"""Where projects keep their tests."""

import re
from dataclasses import dataclass

PYTHON_TEST = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
JAVASCRIPT_TEST = re.compile(r"(?:^|/)(?:test|test-[^/]*|[^/]*[._-]test|[^/]*\.spec)\.[cm]?[jt]sx?$")
OTHER_TEST = re.compile(r"(?:^|/)(?:conftest\.py|tests\.py|tests\.rs)$|_test\.go$|\.snap$")
TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata)/")


@dataclass(frozen=True)
class Detected:
    runner: str
    setup: str
    """Installs dependencies into a fresh checkout. Empty if there is nothing to do."""
    test: str
    """May hold `{report}`."""


def is_test_file(path: str) -> bool:
    """Whether it is a test, or a fixture, snapshot or helper for tests."""
    return any(pattern.search(path) for pattern in (TEST_FOLDER, PYTHON_TEST, JAVASCRIPT_TEST, OTHER_TEST))
