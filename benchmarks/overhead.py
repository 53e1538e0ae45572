"""What the regression gate adds to one run of the tests, when the base is cached and nothing is wrong."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.measure import Row
from tests.support.harness import PROGRAM
from tests.support.repository import Repository

TEST = "python -m pytest -q -p no:cacheprovider --junitxml={report}"


def seconds(command, folder, environment):
    started = time.monotonic()
    subprocess.run(command, shell=True, cwd=folder, env=environment, check=True, capture_output=True)
    return time.monotonic() - started


def rows(folder):
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "AUTORESEARCH_CACHE_DIR": str(folder / "cache"),
    }
    for each in (0, 0.02):
        repo = Repository(folder / f"repo{each}")
        tests = "import app\n" + "".join(
            f"def test_{n}():\n    assert app.work({n}) == {n}\n" for n in range(25)
        )
        app = f"import time\ndef work(n):\n    time.sleep({each})\n    return n\n"
        files = {
            "app.py": app,
            ".gitignore": "__pycache__\n",
            ".github/autoresearch.yml": f"regression:\n  test: {TEST}\n",
        }
        repo.commit(files | {f"tests/test_{n}.py": tests for n in range(20)})
        repo.git("checkout", "-b", "feature")
        repo.commit({"app.py": app + "# A comment.\n"})
        commands = (TEST.format(report=folder / "report.xml"), f"{PROGRAM} regression")
        # The first pair fills the caches.
        _, *pairs = ([seconds(command, repo.folder, environment) for command in commands] for _ in range(4))
        plain, gate = (median(times) for times in zip(*pairs, strict=True))
        limit = 1.1 * plain + 1
        yield Row(
            f"500 tests that take {plain:.1f} s by themselves",
            f"{gate:.1f} s",
            f"{limit:.1f} s",
            gate <= limit,
        )
