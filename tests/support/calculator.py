"""A project with tests, for the regression gate."""

# This environment's plugins would double the time of each run, and these of pytest's own add half as much.
_UNUSED = """cacheprovider doctest faulthandler legacypath logging pastebin setuponly setupplan stepwise
    threadexception unraisableexception"""
QUICKLY = " ".join(["--disable-plugin-autoload", *(f"-p no:{name}" for name in _UNUSED.split())])
PYTEST = f"python -m pytest {QUICKLY} --junitxml={{report}}"
SETTINGS = f"regression:\n  test: {PYTEST}\n  reruns: 1\n"
CALCULATOR = {
    "src/calc/__init__.py": "def add(a, b):\n    return a + b\n\n\ndef half(a):\n    return a / 2\n",
    "tests/test_calc.py": """\
from calc import add, half


def test_add():
    assert add(2, 3) == 5


def test_half():
    assert half(3) == 1.5
""",
}
SOURCE, TESTS = CALCULATOR
ADD, HALF = f"{TESTS}::test_add", f"{TESTS}::test_half"


def gate(run):
    return run.json["gates"]["regression"]


def shifts(run):
    return {test["id"]: test["shift"] for test in gate(run)["tests"]}


def break_add(repo):
    repo.write({SOURCE: repo.read(SOURCE).replace("a + b", "a - b")})


def outcome(run):
    """The exit status, the verdict, and each class with the last parts of its tests' ids."""
    classes = {}
    for test in gate(run).get("tests", ()):
        classes.setdefault(test["shift"], []).append(test["id"].rpartition("::")[2])
    return run.status, gate(run)["verdict"], classes


STABLE = (0, "STABLE", {})
