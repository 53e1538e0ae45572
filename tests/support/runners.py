"""Real test runners that are not on PATH."""

import shutil
from pathlib import Path

import pytest

MODULES = Path(__file__).parents[1] / "runners/node_modules"
JEST_JUNIT = f"JEST_JUNIT_OUTPUT_FILE={{report}} {MODULES}/.bin/jest -i --reporters={MODULES}/jest-junit"
needs_modules = pytest.mark.skipif(not MODULES.exists(), reason="run `npm ci --prefix tests/runners`")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")
