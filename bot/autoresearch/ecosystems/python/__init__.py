"""Python, with pytest, unittest or Django's runner. environment.py keeps the two sides' code apart."""

import re

from tree_sitter import Node

from autoresearch.ecosystems.interface import TRIPWIRE, Ecosystem, Toolchain, insert, version_file
from autoresearch.ecosystems.python.docstrings import with_new_doctests
from autoresearch.ecosystems.python.layout import TEST_MODULES
from autoresearch.ecosystems.python.linters import linters
from autoresearch.ecosystems.python.manifest import PYTHON_ROOTS
from autoresearch.ecosystems.python.programs import PROGRAMS
from autoresearch.ecosystems.python.pytest_runner import PYTEST_RUNNER
from autoresearch.ecosystems.python.suite import detect, reaches
from autoresearch.ecosystems.python.unittest_runner import UNITTEST_RUNNER

_SKIPPED_EXAMPLE = re.compile(r"# *doctest: *\+SKIP\b.*")


def _with_old_tests(old: str, new: str) -> str:
    known = set(old.split("\n"))
    return "\n".join(line if line in known else _SKIPPED_EXAMPLE.sub("", line) for line in new.split("\n"))


def _tripwire(data: bytes, node: Node, marker: str) -> bytes:
    lead = data[node.start_byte - node.start_point.column : node.start_byte]
    wire = f'__import__("os").makedirs({marker}, exist_ok=True); raise RuntimeError("{TRIPWIRE}")'
    return insert(data, node.start_byte, wire + ("; " if lead.strip() else f"\n{lead.decode()}"))


_TOOLCHAIN = Toolchain(
    "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    version_file("python-version-file", ".python-version"),
    version_input="python-version",
    version_command="python --version",
    usual_version="3.13",
)
PYTHON = Ecosystem(
    "Python",
    suffixes=(".py",),
    test_modules=TEST_MODULES,
    test_support=r"(?:^|/)(?:conftest|tests)\.py$",
    detect=detect,
    reaches=reaches,
    programs=PROGRAMS,
    toolchains=(_TOOLCHAIN,),
    with_old_tests=_with_old_tests,
    with_new_tests=with_new_doctests,
    manifests=PYTHON_ROOTS,
    runners=(PYTEST_RUNNER, UNITTEST_RUNNER),
    probe="python3 -c pass || python -c pass",
    linters=linters,
    tripwire=_tripwire,
)
