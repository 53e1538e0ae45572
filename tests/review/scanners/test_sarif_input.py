import codecs
import json
import subprocess
from dataclasses import replace

import pytest

from autoresearch.repo.changes import read_files
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.review.scanners.sarif_input import read_sarif
from autoresearch.settings.schema import PathSettings

OLD = "import subprocess\nsubprocess.run(input(), shell=True)\n"
PATH = "src/my app.py"
WORKFLOW = """on: issues
permissions: {}
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ github.event.issue.title }}"
"""


def at(line=3, uri="src/my%20app.py", end=None, **address):
    region = {"startLine": line, "endLine": end or line} if line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri, **address}, "region": region}}


def log(rule=(), /, run=(), **result):
    result = {"ruleId": "R1", "message": {"text": "Unsafe"}, "locations": [at()]} | result
    tool = {"driver": {"name": "Lint", "rules": [{"id": "R0"}, {"id": "R1", **dict(rule)}]}}
    return json.dumps(
        {"version": "2.1.0", "runs": [{"tool": tool, "results": [result], **dict(run)}]}
    ).encode()


@pytest.fixture
def change(repo):
    """Adds line 3 of PATH, and a workflow."""
    with Git(repo.folder) as git:
        base = Tree(git, repo.commit({PATH: OLD}))
        head = Tree(git, repo.commit({PATH: OLD + "eval(input())\n", ".github/workflows/a.yml": WORKFLOW}))
        return Change(base.oid, head.oid, read_files(base, head, base, PathSettings()))


@pytest.fixture
def read(repo, change, tmp_path):
    def run(*contents, scope=()):
        files = [tmp_path / f"{number}.sarif" for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        return read_sarif(files, replace(change, scope=scope), repo.folder)

    return run


def test_real_output_of_ruff_and_zizmor(repo, read):
    commands = (
        "ruff check --isolated --no-cache --select S --output-format sarif src",
        "zizmor --offline --format sarif .",
    )
    scan = read(*(subprocess.run(c.split(), cwd=repo.folder, capture_output=True).stdout for c in commands))
    assert [(hit.rule, hit.path, hit.line, hit.severity) for hit in scan.hits] == [
        ("S307", PATH, 3, "MEDIUM"),
        ("zizmor/template-injection", ".github/workflows/a.yml", 7, "MEDIUM"),
    ]
    assert (scan.finished, scan.problems, scan.notes) == ({"sarif:ruff", "sarif:zizmor"}, (), ())


def test_severity(read):
    def scored(score):
        return {"properties": {"security-severity": score}}

    for severity, content in [
        ("CRITICAL", log(scored("2.0"), **scored(9))),
        ("HIGH", log(scored("7.0"), level="note")),
        ("LOW", log(scored("3.9"), level="error")),
        ("MEDIUM", log(scored("n/a"), level="error")),
        ("MEDIUM", log({"defaultConfiguration": {"level": "error"}})),
        ("LOW", log()),
    ]:
        assert read(content).hits[0].severity == severity, content


def test_cwe(read):
    for cwe, rule in [
        (79, {"properties": {"tags": ["security", "external/cwe/cwe-079"]}}),
        (89, {"properties": {"tags": ["CWE-89: SQL Injection"]}}),
        (22, {"relationships": [{"target": {"id": "22", "toolComponent": {"name": "CWE"}}}]}),
        (None, {"relationships": [{"target": {"id": "22", "toolComponent": {"name": "OWASP"}}}]}),
    ]:
        assert read(log(rule)).hits[0].cwe == cwe


def test_a_rule_by_index_with_its_message_string(read):
    rule = {"messageStrings": {"m": {"text": r"[{{{0}}}](1) reaches a\[0\] {7}"}}}
    (hit,) = read(log(rule, ruleId=None, ruleIndex=1, message={"id": "m", "arguments": ["x"]})).hits
    assert (hit.source, hit.rule, hit.title) == ("sarif:Lint", "R1", "{x} reaches a[0] {7}")


def test_a_rule_of_an_extension(read):
    tool = {"driver": {"name": "QL"}, "extensions": [{"name": "pack", "rules": [{"id": "py/eval"}]}]}
    content = log(run={"tool": tool}, ruleId=None, rule={"index": 0, "toolComponent": {"index": 0}})
    assert read(content).hits[0].rule == "py/eval"


def test_ways_to_name_a_file(repo, read):
    run = {
        "artifacts": [{"location": {"uri": PATH}}],
        "originalUriBaseIds": {
            "HERE": {"uri": (repo.folder / "src").as_uri() + "/"},
            "ELSEWHERE": {"uri": "file:///build/"},
            "SRC": {"uri": "src/", "uriBaseId": "ELSEWHERE"},
            "LOOP": {"uriBaseId": "LOOP"},
        },
    }
    for location in [
        *(at(uri=uri) for uri in (f"./{PATH}", str(repo.folder / PATH), (repo.folder / PATH).as_uri())),
        *(at(uri="my%20app.py", uriBaseId=base) for base in ("HERE", "SRC")),
        *(at(uriBaseId=base) for base in ("%SRCROOT%", "ELSEWHERE", "LOOP")),
        at(uri="", index=0),
    ]:
        assert [hit.path for hit in read(log(run=run, locations=[location])).hits] == [PATH], location


def test_results_outside_the_repository_are_counted(read):
    for locations in ([at(uri="/build/a.py")], [at(uri="../a.py")], []):
        scan = read(log(locations=locations))
        assert not scan.hits and "Left out 1 result of Lint" in scan.notes[0]


def test_only_new_failures_on_added_lines_are_kept(read):
    for kept, result in [
        (True, {"locations": [at(1, end=3)], "baselineState": "updated"}),
        (True, {"locations": [at(None, ".github/workflows/a.yml")]}),
        (False, {"locations": [at(None)]}),
        (False, {"locations": [at(1, end=2)]}),
        (False, {"locations": [at(uri="other.py")]}),
        (False, {"kind": "pass"}),
        (False, {"baselineState": "absent"}),
        (False, {"baselineState": "unchanged"}),
    ]:
        assert len(read(log(**result)).hits) == kept, result


def test_a_suppression_that_the_change_adds_hides_nothing(read):
    for expected, suppression in [
        ([True], {"kind": "inSource"}),
        ([True], {"kind": "inSource", "location": at(3)}),
        ([], {"kind": "inSource", "location": at(2)}),
        ([], {"kind": "external"}),
        ([False], {"kind": "external", "status": "rejected"}),
    ]:
        assert [hit.suppressed for hit in read(log(suppressions=[suppression])).hits] == expected
    assert not read(log(suppressions=[{"kind": "inSource"}]), scope=("src",)).hits


def test_a_file_that_cannot_be_trusted_is_a_problem_and_spares_the_others(read):
    for content in [
        *(b"", b"[]", b"\xff\xfe", b"[" * 5000, b'{"version": "1.0.0", "runs": []}'),
        log(locations="here"),
        log(run={"results": None}),
        log(run={"invocations": [{"executionSuccessful": False}]}),
    ]:
        scan = read(codecs.BOM_UTF8 + log(), content)
        assert (len(scan.hits), len(scan.problems), scan.finished) == (1, 1, set()), content
        assert "1.sarif" in scan.problems[0]


def test_a_missing_file_is_a_problem(repo, change):
    assert "cannot be read" in read_sarif([repo.folder / "no.sarif"], change, repo.folder).problems[0]
