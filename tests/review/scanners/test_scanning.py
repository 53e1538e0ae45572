"""What is reported of a change, and what happens when a scanner fails."""

import pytest

from autoresearch.review.scanners import tools
from autoresearch.review.scanners.syntax import parsing

ALL = {"lock-files", "secrets", "ruff", "zizmor", "ast-grep"}
LOAD = "import pickle\n\n\ndef load(data):\n    return pickle.loads(data)%s\n"
VIEW = 'import os\n\n\ndef view():\n    host = request.args["h"]\n%s    os.system("ping " + host)\n'
CI = ".github/workflows/ci.yml"
WORKFLOW = "on: %s\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - %s\n"
ECHO_TITLE = WORKFLOW % ("issues", 'run: echo "${{ github.event.issue.title }}"%s')


def listed(scan):
    assert scan.problems == ()
    return [(hit.rule, hit.severity, hit.line) for hit in scan.hits]


def test_scanners_with_nothing_to_look_at_have_finished(scanned):
    scan = scanned({"notes.md": "Hello\n"})
    assert (listed(scan), scan.finished, scan.notes) == ([], ALL, ())


def test_moved_reformatted_and_renamed_code_is_not_new(repo, scanned):
    repo.on_main({"a.py": LOAD % "" + VIEW % ""})
    assert listed(scanned({"a.py": None, "b.py": VIEW.replace('"', "'") % "" + LOAD % ""})) == []


def test_a_repeat_of_an_old_problem_is_reported_on_the_new_line(repo, scanned):
    repo.on_main({"a.js": "a();\nb();\neval(x);\n"})
    assert listed(scanned({"a.js": "eval(x);\na();\nb();\neval(x);\n"})) == [("code-injection", "MEDIUM", 1)]


@pytest.mark.parametrize(
    "guard", ["    host = shlex.quote(host)\n", "    if not host.isalnum():\n        return\n"]
)
def test_removing_a_guard_introduces_one_hit(repo, scanned, guard):
    repo.on_main({"a.py": VIEW % guard})
    assert listed(scanned({"a.py": VIEW % ""})) == [("command-injection", "CRITICAL", 6)]


def test_adding_a_guard_introduces_nothing(repo, scanned):
    repo.on_main({"a.py": VIEW % ""})
    assert listed(scanned({"a.py": VIEW % "    validate(host)\n"})) == []


def test_a_query_built_on_one_line_and_run_on_another_is_one_hit(scanned):
    code = "def a():\n    q = f\"SELECT a FROM t WHERE b = {request.args['b']}\"\n    db.execute(q)\n"
    assert listed(scanned({"a.py": code})) == [("sql-injection", "HIGH", 3)]


def test_noise_is_left_out(scanned):
    quiet = (
        'import os, random, subprocess\nassert random.random()\nsubprocess.run(["ls", x])\nos.system("ls")\n'
    )
    assert listed(scanned({"a.py": quiet, "tests/a.py": quiet})) == []


def test_code_that_moves_out_of_the_tests_is_new(repo, scanned):
    repo.on_main({"tests/a.py": LOAD % ""})
    assert listed(scanned({"tests/a.py": None, "a.py": LOAD % ""})) == [("S301", "MEDIUM", 5)]


@pytest.mark.parametrize(
    ("path", "code", "comment"),
    [
        ("a.py", LOAD, "  # noqa: E501, S301"),
        ("a.py", LOAD, "  # nosec B301"),
        ("a.py", LOAD, "\n# ruff: noqa"),
        ("a.py", "eval(data)%s\n", "  # noqa: S307"),
        ("a.js", "%seval(data);\n", "// autoresearch: ignore\n"),
        (CI, ECHO_TITLE, " # zizmor: ignore[template-injection]"),
    ],
)
def test_only_a_suppression_from_the_base_is_honoured(repo, scanned, path, code, comment):
    assert [hit.suppressed for hit in scanned({path: code % comment}).hits] == [True]
    repo.on_main({path: code % comment})
    assert (
        listed(scanned({path: (code % comment).replace("(data)", "(text)").replace("echo", "printf")})) == []
    )
    assert [hit.suppressed for hit in scanned({path: code % ""}).hits] == [False]


def test_a_comment_about_another_rule_suppresses_nothing(scanned):
    assert [hit.suppressed for hit in scanned({"a.py": LOAD % "  # noqa: E501"}).hits] == [False]


@pytest.mark.parametrize(
    ("trigger", "step", "expected"),
    [
        ("issues", 'run: echo "${{ github.event.issue.title }}"', [("template-injection", "HIGH", 7)]),
        ("push", 'run: echo "${{ github.ref_name }}"', [("template-injection", "MEDIUM", 7)]),
        ("issues", 'run: echo "$T"\n        env:\n          T: ${{ github.event.issue.title }}', []),
        ("push", "uses: someone/thing@v1", [("unpinned-uses", "LOW", 7)]),
    ],
)
def test_workflows(scanned, trigger, step, expected):
    assert listed(scanned({CI: WORKFLOW % (trigger, step)})) == expected


def test_actions_are_audited(scanned):
    action = "name: a\ndescription: b\nruns:\n  using: composite\n  steps:\n    - run: echo ${{ github.head_ref }}\n      shell: bash\n"
    assert listed(scanned({"tools/a/action.yml": action})) == [("template-injection", "HIGH", 6)]


def test_the_change_cannot_configure_a_scanner_or_load_a_plug_in(repo, scanned, tmp_path, monkeypatch):
    marker = tmp_path / "loaded"
    plug_in = f"open({str(marker)!r}, 'w')\n"
    monkeypatch.chdir(repo.folder)
    monkeypatch.setenv("ZIZMOR_CONFIG", str(repo.folder / ".github/zizmor.yml"))
    files = {
        "plug.py": plug_in,
        "sitecustomize.py": plug_in,
        ".flake8": "[flake8:local-plugins]\nextension = X = plug:X\npaths = .\n",
        ".secrets.baseline": '{"plugins_used": [{"name": "X", "path": "file://plug.py"}]}',
        "sgconfig.yml": "customLanguages:\n  x: {libraryPath: plug.so, extensions: [py]}\n",
        "ruff.toml": 'exclude = ["*.py"]\n[lint.per-file-ignores]\n"*" = ["S"]\n',
        ".github/zizmor.yml": "rules:\n  template-injection:\n    disable: true\n",
        "a.py": LOAD % "",
        CI: ECHO_TITLE % "",
    }
    assert listed(scanned(files)) == [("template-injection", "HIGH", 7), ("S301", "MEDIUM", 5)]
    assert not marker.exists()


def test_a_lone_carriage_return_does_not_shift_lines(scanned):
    assert listed(scanned({"a.py": "a = 1\rb = 2\n" + LOAD % ""})) == [("S301", "MEDIUM", 6)]


@pytest.mark.parametrize("script", ["exit 101", "echo nonsense", "echo '[{}]'", "exec /bin/sleep 5", None])
def test_a_failing_program_is_a_problem_and_the_rest_carry_on(scanned, monkeypatch, tmp_path, script):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setattr(tools, "which", lambda _: script and program)
    monkeypatch.setattr(tools, "TIMEOUT_SECONDS", 0.3)
    scan = scanned({"a.py": VIEW % "", CI: ECHO_TITLE % ""})
    assert (len(scan.problems), scan.finished) == (2, {"secrets", "ast-grep", "lock-files"})
    assert [hit.rule for hit in scan.hits] == ["command-injection"]


def test_a_crash_in_a_library_is_a_problem(scanned, monkeypatch):
    def crash(*_):
        raise RuntimeError("some code")

    monkeypatch.setattr(parsing, "SgRoot", crash)
    scan = scanned({"a.py": VIEW % ""})
    assert scan.finished == ALL - {"ast-grep"}
    assert "RuntimeError" in scan.problems[0]
    assert [hit.rule for hit in scan.hits] == ["S605"]
