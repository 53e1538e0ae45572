"""No call is paid for where no edit could make the tests load, and a fault in the code is still fixed."""

import pytest

from autoresearch.ecosystems.missing_imports import missing_imports
from tests.support.calculator import CALCULATOR, PYTEST, SETTINGS, SOURCE
from tests.support.debuggers import ScriptedDebuggers, experiment, idea
from tests.support.editors import ScriptedEditors, needs_sandbox, revision

VERSIONED = {
    SOURCE: f"from ._version import version\n\n\n{CALCULATOR[SOURCE]}",
    ".gitignore": "_version.py\n",
}
BROKEN = CALCULATOR[SOURCE].replace("a / 2", "a // 2")
COMMANDS = [
    ("fix",),
    ("fix", "half(3) gives 1"),
    ("debug", "half(3) gives 1"),
    ("plan", "Make it faster"),
    ("loop", "--verify", "echo 1", "--direction", "lower"),
    ("run", "add a quarter function and document it"),
]


@pytest.fixture
def run(cli, repo):
    repo.on_main(
        {**CALCULATOR, "shop/cart.py": None, "shop/tax.py": None, ".github/autoresearch.yml": SETTINGS}
    )

    def run(*words):
        done = cli(*words, *([] if "--mount" in words else ["--no-sandbox"]))
        return done.status, " ".join(f"{done.out} {done.err}".split())

    return run


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_generated_module_is_named_before_the_first_call(run, repo, model, words):
    repo.on_main(VERSIONED)
    status, said = run(*words)
    assert (status, model.requests) == (3, []), said
    assert "Git ignores src/calc/_version.py" in said.replace("`", "")
    assert "regression.setup" in said


@needs_sandbox
@pytest.mark.parametrize("remedy", ["setup", "mount"])
def test_either_remedy_for_a_generated_module_works(run, repo, model, remedy):
    repo.on_main(VERSIONED | {SOURCE: VERSIONED[SOURCE].replace("a / 2", "a // 2")})
    flags = ()
    if remedy == "setup":
        repo.on_main(
            {".github/autoresearch.yml": f"{SETTINGS}  setup: echo version=1 > src/calc/_version.py\n"}
        )
    else:
        repo.write({"src/calc/_version.py": "version = 1\n"})
        assert "--mount src/calc/_version.py" in run("fix")[1]
        flags = ("--mount", "src/calc/_version.py")
    model.script = ScriptedEditors(revision(SOURCE, "a // 2", "a / 2"))
    status, said = run("fix", *flags)
    assert (status, len(model.requests)) == (0, 1), said


@pytest.mark.parametrize(
    ("files", "words", "named"),
    [
        ({SOURCE: f"import attrdict\n{BROKEN}"}, ("fix",), "attrdict"),
        ({".github/autoresearch.yml": "regression: {test: no-such-runner}"}, ("fix",), "no-such-runner"),
        ({".github/autoresearch.yml": f"{SETTINGS}  setup: exit 7\n"}, ("fix",), "status 7"),
        (
            {".github/autoresearch.yml": f"regression:\n  test: {PYTEST} --no-such-flag\n"},
            ("debug", "half(3) gives 1"),
            "regression.test",
        ),
        ({}, ("fix", "--check", "no-such-checker src"), "no-such-checker"),
    ],
)
def test_what_is_not_set_up_is_named_before_the_first_call(run, repo, model, files, words, named):
    repo.on_main({"README.md": "A calculator.\n"} | files)
    status, said = run(*words)
    assert (status, model.requests, named in said, "regression.setup" in said) == (3, [], True, True), said


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("def (:\n", ()),
        ("import jsno\n", ()),
        ("from .tools import x\n", ()),
        ("import attrdict\n", ("Drop attrdict",)),
    ],
)
def test_a_fault_in_the_code_is_fixed_though_nothing_loads(run, repo, model, fault, words):
    repo.on_main({SOURCE: fault + CALCULATOR[SOURCE]})
    model.script = ScriptedEditors(revision(SOURCE, fault, ""))
    status, said = run("fix", *words)
    assert (status, len(model.requests)) == (0, 1), said


def test_a_warning_of_a_missing_module_does_not_hide_a_test_that_fails(run, repo, model):
    script = (
        "print(\"Warning: No module named 'matplotlib'\")\nfrom calc import half\nassert half(5) == 2.5\n"
    )
    settings = "regression: {test: PYTHONPATH=src python check.py}"
    repo.on_main({SOURCE: BROKEN, "check.py": script, ".github/autoresearch.yml": settings})
    model.script = ScriptedEditors(revision(SOURCE, "a // 2", "a / 2"))
    status, said = run("fix")
    assert (status, len(model.requests)) == (0, 1), said


@pytest.mark.parametrize("target", ["the failing calculator tests", "test_calc", "everything in tests/"])
def test_a_target_that_speaks_of_the_failing_tests_is_no_symptom(run, repo, model, target):
    repo.on_main({SOURCE: BROKEN})
    model.script = ScriptedEditors(revision(SOURCE, "a // 2", "a / 2"))
    status, said = run("fix", target)
    assert (status, len(model.requests)) == (0, 1), said


@needs_sandbox
def test_debug_proves_a_fault_once_the_generated_module_is_mounted(run, repo, model):
    source = f"{BROKEN}\n\nfrom ._version import version\n"
    passing = "from calc import add\n\n\ndef test_add():\n    assert add(1, 1) == 2\n"
    repo.on_main(VERSIONED | {SOURCE: source, "tests/test_calc.py": passing})
    repo.write({"src/calc/_version.py": "version = 1\n"})
    model.script = ScriptedDebuggers({"Half": [experiment()]}, [idea("Half rounds down")])
    assert "PROVEN." in run("debug", "half(5) gives 2", "--mount", "src/calc/_version.py")[1]


def test_no_attempt_goes_to_a_test_that_lacks_ignored_data(run, repo, model):
    reads = "def test_rows():\n    assert open('data/rows.csv').read()\n"
    repo.on_main({SOURCE: BROKEN, "tests/test_a.py": reads, ".gitignore": "data/\n"})
    repo.write({"data/rows.csv": "1\n"})
    model.script = ScriptedEditors(revision(SOURCE, "a // 2", "a / 2"))
    status, said = run("fix")
    assert (status, len(model.requests), "--mount data" in said) == (1, 1, True), said


@pytest.mark.parametrize(
    ("message", "name", "is_external", "place"),
    [
        ("Error: Cannot find module 'left-pad'\n- lib/a.js", "left-pad", True, None),
        ("Error: Cannot find module './gen/api'\n- lib/a.js", "./gen/api", False, "lib/gen/api.js"),
        ("Cannot find module 'dist/a.js' imported from lib/a.js", "dist/a.js", False, "dist/a.js"),
        ("Cannot find package '@acme/ui' imported from lib/a.js", "@acme/ui", True, None),
        ("LoadError: cannot load such file -- rack/test", "rack/test", True, None),
        ("cannot import name '_v' from partially initialized module 'app'", "app._v", False, "app/_v.py"),
        ("bash: line 1: jest: command not found", "jest", True, None),
        ("sh: 1: mocha: not found", "mocha", True, None),
    ],
)
def test_what_is_missing_is_read_from_each_languages_message(message, name, is_external, place):
    (found,) = missing_imports(message, {"lib/a.js", "app/__init__.py"})
    assert (found.name, found.is_external) == (name, is_external)
    assert place in found.paths if place else not found.paths


@pytest.mark.parametrize(
    "message",
    [
        "ModuleNotFoundError: No module named 'tools'",
        "LoadError: cannot load such file -- shop/crat",
        "LoadError: cannot load such file -- lib/shop/crat",
        "Error: Cannot find module 'utils'",
        "Failed to resolve import '@/crat' from 'web/utils.js'",
    ],
)
def test_a_wrong_path_to_the_projects_own_code_is_not_for_installing(message):
    paths = {"app/__init__.py", "app/tools.py", "lib/shop/cart.rb", "web/utils.js"}
    assert [each.is_external for each in missing_imports(message, paths)] == [False]
