import os
import subprocess

import pytest

from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.sandbox.commands import Completed, Ending


@pytest.fixture
def sides(tmp_path):
    """Two checkouts with the given files, in which commands really run."""

    def side(name, files):
        tree = tmp_path / name
        tree.mkdir()
        for path, content in files.items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_bytes(content if isinstance(content, bytes) else content.encode())

        def run(script, **environment):
            done = subprocess.run(
                script,
                shell=True,
                cwd=tree,
                env=os.environ | environment,
                capture_output=True,
                text=True,
                timeout=30,
            )
            return Completed(Ending.EXITED, done.returncode, done.stdout, done.stderr, 1, 1)

        return SideRunner(tree, run)

    return lambda base, candidate: (side("base", base), side("candidate", candidate))


@pytest.fixture
def calls():
    return []


@pytest.fixture
def scripted(tmp_path, calls):
    """A side whose runs give these figures in turn, as both seconds and megabytes. None is a failure."""

    def side(name, *figures):
        remaining = list(figures)

        def run(script, **environment):
            calls.append(name)
            figure = remaining.pop(0)
            if figure is None:
                return Completed(Ending.EXITED, 3, "", "it broke", 0, 0)
            return Completed(Ending.EXITED, 0, "", "", figure, figure)

        return SideRunner(tmp_path, run)

    return side
