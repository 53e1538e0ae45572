"""How long the keyless security gate takes."""

from benchmarks.measure import Row, run
from benchmarks.samples import module
from tests.support.repository import Repository

SCRIPT = (
    "const { exec } = require('child_process');\n" + "function list%d(cb) {\n  exec('ls -l', cb);\n}\n" * 20
)
WORKFLOW = (
    "on: push\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n"
)


def rows(folder):
    seconds = {}
    for size in (20, 200, 2_000):
        repo = Repository(folder / str(size))
        repo.commit({"README.md": "A project.\n"})
        repo.git("checkout", "-b", "feature")
        python = {f"src/m{n}.py": module(f"m{n}", 8) for n in range(size // 2)}
        scripts = {f"web/s{n}.js": SCRIPT % tuple(range(n, n + 20)) for n in range(size // 2 - 1)}
        repo.commit(python | scripts | {".github/workflows/ci.yml": WORKFLOW})
        runs = [run(repo.folder, "security", "--no-model") for _ in range(3 if size == 20 else 1)]
        seconds[size] = sorted(measured.seconds for measured in runs)[len(runs) // 2]
        if size == 20:
            met = seconds[size] < 3 and not any(measured.status for measured in runs)
            yield Row("20 files of Python, JavaScript and workflows", f"{seconds[size]:.1f} s", "3 s", met)
    growth = seconds[2_000] / seconds[200]
    measured = f"{seconds[200]:.1f} s, {seconds[2_000]:.1f} s: {growth:.1f}x"
    yield Row("200 files, then 2,000", measured, "10x", growth <= 10 and not runs[0].status)
