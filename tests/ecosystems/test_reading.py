import os

import pytest

from autoresearch.ecosystems import files
from autoresearch.sandbox.commands import Ending

# As Jest and Vitest wrote them, less the fields that are not read.
JEST = r"""{"success":false,"testResults":[{"assertionResults":[
{"ancestorTitles":["sum"],"failureMessages":[],"status":"passed","title":"adds (1)"},
{"ancestorTitles":["sum"],"failureMessages":["Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 2\nReceived: 1\n    at Object.toBe (TREE/t/a.test.js:1:71)\n    at Promise.finally.completed (TREE/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)\n    at new Promise (<anonymous>)"],"status":"failed","title":"bad"},
{"ancestorTitles":["sum"],"failureMessages":[],"status":"pending","title":"s"}],"name":"TREE/t/a.test.js","status":"failed"},
{"assertionResults":[],"message":"  ● Test suite failed to run\n\n    Cannot find module './nope' from 't/b.test.js'\n\n      at Object.require (t/b.test.js:1:1)\n","name":"TREE/t/b.test.js","status":"failed"}],"wasInterrupted":false}"""
VITEST = r"""{"success":false,"testResults":[{"assertionResults":[
{"ancestorTitles":["sum"],"status":"passed","title":"adds (1)","failureMessages":[]},
{"ancestorTitles":["sum"],"status":"failed","title":"bad","failureMessages":["AssertionError: expected 1 to be 2 // Object.is equality\n    at TREE/t/a.test.js:1:71\n    at file://TREE/node_modules/@vitest/runner/dist/chunk-hooks.js:155:11"]},
{"ancestorTitles":["sum"],"status":"skipped","title":"s","failureMessages":[]}],"status":"failed","message":"","name":"TREE/t/a.test.js"},
{"assertionResults":[],"status":"failed","message":"Cannot find module './nope'\nRequire stack:\n- TREE/t/b.test.js","name":"TREE/t/b.test.js"}]}"""
VITEST_XML = """<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests"><testsuite name="t/a.test.js">
<testcase classname="t/a.test.js" name="sum &gt; adds (1)"></testcase>
<testcase classname="t/a.test.js" name="sum &gt; bad"><failure message="expected 1 to be 2 // Object.is equality" type="AssertionError">
 \u276f t/a.test.js:1:71
</failure></testcase>
<testcase classname="t/a.test.js" name="sum &gt; s"><skipped/></testcase></testsuite>
<testsuite name="t/b.test.js"><testcase classname="t/b.test.js" name="t/b.test.js"><failure message="Cannot find module" type="Error">
Error: Cannot find module &apos;./nope&apos;
</failure></testcase></testsuite></testsuites>"""
ONE = '<testsuite><testcase classname="c" name="a"/></testsuite>'


@pytest.mark.parametrize("text", [JEST, VITEST, VITEST_XML], ids=["jest", "vitest", "vitest-xml"])
def test_javascript_reports(project, text):
    project.write({"t/a.test.js": "", "t/b.test.js": ""})
    results = project.reported(text)
    good, bad, skipped = results.cases.values()
    assert (good.outcome, bad.outcome, skipped.outcome) == ("pass", "fail", "skip")
    assert (bad.file, bad.names, bad.at) == ("t/a.test.js", ("sum", "bad"), ("t/a.test.js", 1))
    assert "Object.is" in bad.message
    assert "node_modules" not in bad.message
    assert str(project.tree) not in results.model_dump_json()
    assert ([error.file for error in results.errors], results.problem) == (["t/b.test.js"], "")

    cut = project.reported(text[:-60])
    assert (cut.cases, bool(cut.problem)) == (results.cases, True)


def test_repeated_ids_never_hide_a_failure(project):
    results = project.printed("x", "ok 1 a # SKIP\nnot ok 2 a\nok 3 a\nok 4 a \\#2\n1..4")
    assert project.outcomes(results) == {"a": "skip", "a #3": "fail", "a #4": "pass", "a #2": "pass"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html/>",
        "{}",
        '{"testResults": 1}',
        '{"testResults": [], "wasInterrupted": true}',
        '<!DOCTYPE a [<!ENTITY b "c">]><testsuite><testcase name="&b;"/></testsuite>',
    ],
)
def test_bad_reports(project, text):
    results = project.reported(text)
    assert results.problem
    assert not results.cases


@pytest.mark.parametrize("kind", ["missing", "link", "fifo", "large", "empty folder", "link in folder"])
def test_reports_that_are_not_read(project, monkeypatch, kind):
    project.write({"real.xml": ONE})
    if "folder" in kind:
        project.report.mkdir()
    if "link" in kind:
        link = project.report / "a.xml" if "folder" in kind else project.report
        link.symlink_to(project.tree / "real.xml")
    elif kind == "fifo":
        os.mkfifo(project.report)
    elif kind == "large":
        monkeypatch.setattr(files, "MAX_BYTES", 10)
        project.report.write_text(ONE)
    results = project.printed("run {report}")
    assert results.problem
    assert not results.cases


def test_a_folder_of_reports(project):
    (project.report / "sub").mkdir(parents=True)
    (project.report / "a.xml").write_text(ONE)
    (project.report / "sub/b.xml").write_text(ONE.replace("/>", "><error/></testcase>"))
    assert project.outcomes(project.printed("run {report}")) == {"c::a": "pass", "c::a #2": "fail"}


def test_messages_are_whole_lines(project):
    text = "x" * 2000 + "\n" + "a line\n" * 1000
    results = project.reported(ONE.replace("/>", f"><failure>{text}</failure></testcase>"))
    message = results.cases["c::a"].message
    assert set(message.split("\n")) == {"[a line of 2,000 characters]", "a line"}
    assert len(message) <= 1500


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("ok 1 - a", {"a": "pass"}),
        ("1..2\nok 1 - a # time=3ms", {"a": "pass"}),
        ("1..1\nok 1 - a\nBail out! no database", {"a": "pass"}),
        ("1..1\n    1..2\n    ok 1 - b\nok 1 - a", {"a::b": "pass", "a": "pass"}),
        ("TAP version 13\n# Subtest: a\n    # Subtest: b", {"a::b": "fail", "a": "fail"}),
    ],
)
def test_tap_that_is_not_whole(project, text, outcomes):
    results = project.printed("x", text)
    assert results.problem
    assert project.outcomes(results) == outcomes


@pytest.mark.parametrize(
    ("template", "format"),
    [
        ("go test -json ./...", "go"),
        ("cargo test 2>&1", "cargo"),
        ("node --test", "tap"),
        ("mocha --reporter tap", "tap"),
        ("go test ./...", "status"),
        ("cargo test -q", "status"),
        ("make test", "status"),
    ],
)
def test_silence(project, template, format):
    results = project.printed(template)
    assert (results.format, bool(results.problem)) == (format, format != "status")


def test_a_run_that_was_ended_is_not_whole(project):
    assert "time limit" in project.printed("x", "1..1\nok 1", ending=Ending.TIMED_OUT).problem


def test_a_build_failure_in_older_go(project):
    project.write({"b/b.go": ""})
    results = project.printed("go test -json", "FAIL\tm/b [build failed]\n", "b/b.go:2:10: undefined: x")
    assert ([(error.id, error.at) for error in results.errors], results.problem) == (
        [("m/b", ("b/b.go", 2))],
        "",
    )


def test_deep_nesting(project):
    assert project.reported("<testsuite>" * 100_000).problem
    assert project.reported('{"testResults":' + "[" * 100_000).problem
    assert project.printed("x", "".join(f"{' ' * depth}ok 1\n" for depth in range(1400, -1, -1))).problem


@pytest.mark.parametrize(
    "text",
    [
        "1..3\nnot ok 1 a\n# first\nok 2 b\nnot ok 3 c\n# second\n",
        "1..3\n# first\nnot ok 1 a\nok 2 b\n# second\nnot ok 3 c\n",
        "1..2\nnot ok 1 a\n# first\nnot ok 2 c\n# second\n",
        "1..2\n# first\nnot ok 1 a\n# second\nnot ok 2 c\n",
    ],
)
def test_a_tap_failure_has_its_own_comments_whether_they_come_before_or_after(project, text):
    cases = project.printed("x", text).cases
    assert (cases["a"].message, cases["c"].message) == ("first", "second")
