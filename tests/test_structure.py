"""What docs/architecture.md says of the package, where import-linter cannot see it."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "bot/autoresearch"


@pytest.fixture(scope="module")
def modules():
    return {
        path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")
    }


def having(modules, matches):
    return {path for path, tree in modules.items() if any(map(matches, ast.walk(tree)))}


def test_no_two_classes_share_a_name(modules):
    homes = defaultdict(list)
    for path, tree in modules.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path)
    assert {name: paths for name, paths in homes.items() if paths[1:]} == {}


def test_only_tracking_changes_a_findings_status(modules):
    def sets_status(node):
        names = (getattr(inner, "id", "") for inner in ast.walk(node))
        return isinstance(node, ast.keyword) and node.arg == "status" and "Status" in names

    assert {path.rpartition("/")[0] for path in having(modules, sets_status)} == {"review/tracking"}


def test_only_tracking_compares_findings(modules):
    comparing = having(modules, lambda node: getattr(node, "attr", "") == "near")
    assert comparing == {"review/tracking/sameness.py"}


def test_every_folder_of_tests_mirrors_a_package():
    tests, others = PACKAGE.parents[1] / "tests", ("benchmarks", "contracts", "docs", "fakes", "release")
    folders = {
        path.parent.relative_to(tests)
        for top in tests.iterdir()
        if top.name not in (*others, "runners")
        for path in top.glob("**/test_*.py")
    }
    assert folders and [folder for folder in folders if not (PACKAGE / folder).is_dir()] == []
