import shutil

import pytest

from tests.support.junit import TESTS, junit

WORKFLOW = (
    'jobs:\n  test:\n    strategy:\n      matrix:\n        python: ["3.10", "3.11"]\n        shard: [1, 2]\n'
)


@pytest.fixture
def compare(repo, cli, tmp_path):
    """Each side is reports by their folder's name, or by their own if that ends in `.xml`."""
    repo.on_main(TESTS | {".github/workflows/ci.yml": WORKFLOW})
    repo.commit({"shop/new.py": "x = 1\n"})

    def run(base, head, *flags):
        shutil.rmtree(tmp_path / "reports", ignore_errors=True)
        for side, reports in (("base", base), ("head", head)):
            for name, tests in reports.items():
                path = tmp_path / "reports" / side / (name if name.endswith(".xml") else f"{name}/junit.xml")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(tests and junit(tests))
        folders = ("--base-reports", tmp_path / "reports/base", "--head-reports", tmp_path / "reports/head")
        return cli("regression", *folders, *flags)

    return run
