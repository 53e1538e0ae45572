"""Every reader and escaper of untrusted text, with the pieces from which to build text that troubles it."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from autoresearch.commands.evals.numbers import numbers
from autoresearch.commands.evals.sheet import Row, find_sheet
from autoresearch.commands.fix.diagnostics import read_diagnostics
from autoresearch.commands.improve.reading import lines_in
from autoresearch.commands.learn import references, validation
from autoresearch.commands.learn.markers import own_page
from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.orchestrator.archetypes import classify
from autoresearch.commands.orchestrator.predicates import command_units, target_in
from autoresearch.commands.predict.arguments import PredictArguments
from autoresearch.commands.probe.interview import asked_in
from autoresearch.commands.ratchet.readings import number_in
from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.commands.thread import Post
from autoresearch.domain.comments import CommentEvent
from autoresearch.domain.goals import Direction
from autoresearch.ecosystems.committed_tree import CommittedTree
from autoresearch.ecosystems.conditions import rules_out
from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.formats.junit import read_junit
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python import PYTHON
from autoresearch.ecosystems.reading import read_results
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.results import Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.errors import UsageError
from autoresearch.github.markers import Marker, decode
from autoresearch.pull_request.comments.command import read_command
from autoresearch.regression.reports.origin import folder_of_run
from autoresearch.repo import manifests
from autoresearch.repo.tree import Document
from autoresearch.review.scanners.secrets.clues import may_hold_secret
from autoresearch.review.scanners.secrets.detection import secrets_in
from autoresearch.review.scanners.suppressions import suppressing_lines
from autoresearch.review.verify.proof import hypotheses, scrutiny
from autoresearch.review.verify.proof.answers import Experiment
from autoresearch.review.verify.quotes import spans_of
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.sandbox.screen import LONGEST_SCRIPT, screen
from autoresearch.settings.file import parse_settings
from autoresearch.settings.typed_yaml import LONGEST_YAML
from autoresearch.text import markdown, plaintext
from autoresearch.text.injection import injection_attempt
from autoresearch.text.redaction import redact
from autoresearch.text.safe_markdown import safe_markdown

MEGABYTE = 1_000_000
COMMON = (" ", "\n", "a", "1")
MARKUP = (
    "`",
    "`a` ",
    "[",
    "[a](",
    "*a ",
    "<",
    "<!--",
    "&",
    "@a ",
    "www.",
    "http://.",
    "\\",
    "> ",
    "- ",
    "|a\n",
)
HERE = Path(__file__).parent


class Parser(NamedTuple):
    read: Callable[[str], Any]
    pieces: tuple[str, ...]
    """In a long text, each § is another number."""
    limit: int = MEGABYTE
    """Longer text is refused, or is not parsed."""

    def answer(self, text):
        """None for a mistake that it names."""
        with suppress(UsageError):
            return self.read(text)


def printed(text, status=1):
    return Completed(Ending.EXITED, status, text, "", 0, 0)


def results(command, text):
    return read_results(command, printed(text), HERE / "absent", HERE)


def junit(text):
    tally = Tally()
    read_junit(
        f'<testsuite><testcase name="a"><error>{text}</error></testcase>',
        "",
        TestedTree(HERE),
        tally,
        succeeded=False,
    )
    return tally.results("junit")


def report_folder(text):
    return folder_of_run("junit.xml", text, CommittedTree(["api/tests/test_a.py"], lambda _: ""))


def package_script(text):
    scripts = {"test": text, "a": "npm run a && npm test", "build": "tsc"}
    files = {"package.json": json.dumps({"scripts": scripts, "main": text}), "a.test.js": text}
    files["pnpm-workspace.yaml"] = f"packages: {text}"
    return detect(Project.root(files, files.__getitem__))


def python_commands(name, text):
    files = {name: text, "test_a.py": ""}
    return PYTHON.detect(Project.root(files, files.__getitem__))


def objection(text):
    experiment = Experiment.model_construct(test_path="test_a.py", test_source=text, predicted_failure=text)
    return scrutiny.objection(experiment)


def comment(text):
    return read_command(CommentEvent(id=1, author="a", body=f"/autoresearch reason {text}", on_pull=True))


def questions(text):
    return asked_in([Post(author="us", text=f"- **Q1.** {text}", ours=True)])


PARSERS = {
    "report folder": Parser(
        report_folder, ("<testcase ", 'classname="', 'name="', '"', "tests.test_a", ".", ">")
    ),
    "Settings": Parser(
        lambda text: parse_settings(text, "f"), ("[", "a: ", "- ", "k§: a\n", "*a ", "'", "\t"), LONGEST_YAML
    ),
    "Slash commands": Parser(
        comment,
        (
            *MARKUP,
            "\n--judges 3",
            "--chain fix, ",
            '="',
            " 'a",
            "please ",
            "\n/autoresearch a",
            "\nOn a@b.c: 2026",
        ),
        markdown.LONGEST_MARKDOWN - 30,
    ),
    "Arguments": Parser(
        lambda text: ReasonArguments.parse({}, text.split(" ")), ("Task: ", "Mode:\n", "a ", "- ", '"')
    ),
    "Lists of personas": Parser(
        lambda text: (
            ReasonArguments.parse({"judge-personas": text}),
            PredictArguments.parse({"personas": f"- name: {text}"}),
        ),
        ("- ", ",", "[", "!!int "),
        LONGEST_YAML - 10,
    ),
    "Iterations and directions": Parser(
        lambda text: LoopArguments.parse({"metric": text, "goal": text, "iterations": text}),
        ("is better", "²"),
    ),
    "Scopes and globs": Parser(
        lambda text: PredictArguments.parse({"scope": text}).scope,
        ("{a,b}", "a§,", "{", ",a", "*", "**/", "[", "[z-a]", "\\", "!", "/"),
    ),
    "Redaction": Parser(
        redact,
        (
            *(
                "token=",
                "a@",
                "a.",
                "1.",
                "://a:",
                "eyJ",
                "-eyJ",
                "Bearer ",
                "sk-",
                "-SG.a",
                "ghp_",
                "-hvs.a",
                "-M",
            ),
            *(
                "-----BEGIN PRIVATE KEY-----",
                "-----END PRIVATE KEY-----" + "Ab3" * 20,
                "pass",
                "secret_access_key ",
            ),
        ),
    ),
    "Injection phrases": Parser(injection_attempt, ("ignore all ", "print your ", "you are now")),
    "Markdown: a line": Parser(markdown.inline, MARKUP, markdown.LONGEST_MARKDOWN),
    "Markdown: prose": Parser(markdown.prose, (*MARKUP, "```\n"), markdown.LONGEST_MARKDOWN),
    "Markdown: a document": Parser(
        safe_markdown, (*MARKUP, "```\n", "a\n\n", "|a|\n|-|\n"), markdown.LONGEST_MARKDOWN
    ),
    "Markdown: code": Parser(
        lambda text: markdown.code(text, cell=True) + markdown.fenced(text), ("`", "\\|")
    ),
    "Logs": Parser(plaintext.loggable, ("::", "##[", "\x1b", "\r")),
    "Table cells": Parser(plaintext.table_cell, ("=", "\t", '"', "\u2028", "@")),
    "Markers": Parser(
        lambda text: (Marker.of(f"<!-- autoresearch part {text}"), decode(text), own_page("a", text)),
        ("A=", " -->", "é", "<!-- autoresearch learn v1 hash="),
    ),
    "Shell screen": Parser(
        screen,
        ("$(", "'", '"', "a|", "env ", "eval ", "cd a;", "a(){", "mvn ", "../", "-r", "redis://"),
        LONGEST_SCRIPT,
    ),
    "TAP": Parser(
        lambda text: results("--tap", f"1..1\nnot ok 1 {text}"),
        ("\nok § a", "\n  ok § a", "\n# a", " #", "a/", "a:1 ", "\n  ---\n", "\x1b["),
    ),
    "tape": Parser(
        lambda text: results("tape a", f"# a\nnot ok 1 {text}"), ("\n# a§", "\nok § a", "\nnot ok 1", " # ")
    ),
    "Package scripts": Parser(
        package_script,
        ("npm run a && ", "npm ", "tsc ", "nyc ", "npx ", "cd a && npm a && ", "'", '"', "| ", "../", "a=b "),
    ),
    "cargo test": Parser(
        lambda text: results("cargo test", f"running 1 test\ntest {text} ... FAILED\nfailures:\n---- {text}"),
        (" ... ", " - ", "::", "  Running a (", "\nrunning 1 test", "\ntest a§ ... ok"),
    ),
    "go test": Parser(
        lambda text: results("go test -json", text),
        ('{"Action":"fail","Package":"a","Test":"T§"}\n', "[", "FAIL\ta [build failed]\n"),
    ),
    "JUnit": Parser(junit, ("<a>", "&amp;", "a:1 ", "E  ", "</error><error>", "\x00")),
    "CMake's lists": Parser(
        lambda text: detect(Project.root(["CMakeLists.txt"], lambda _: f"project(a)\nadd_test(a a)\n{text}")),
        ("(", '"', "\\", "#", "if(a§)", "option(a§ b)", "add_test(a)", "add_", "include(a§)"),
    ),
    "A failed build": Parser(
        lambda text: results("mvn -Dmaven.test.failure.ignore", text),
        ("[ERROR] ", ":1", ":[", "There was an error "),
    ),
    "tox's settings": Parser(
        lambda text: python_commands(
            "tox.ini", f"[tox]\nenvlist = {text}\n[testenv]\ncommands = pytest\ndeps = {text}"
        ),
        ("{a,b}", "{", "{[testenv]deps}", "\n a-!b: ", "a, ", "\n[testenv:py§]\n", "{1-999}", "\n -r "),
    ),
    "Python's manifests": Parser(
        lambda text: python_commands(
            "setup.py", f"setup(name='a', install_requires=[{text}], extras_require={text}"
        ),
        ("'a", '"test":', "name =", "setup ", "-"),
    ),
    "Results tables": Parser(
        lambda text: find_sheet(f"{text}\niteration\tmetric\n{text}"),
        ("\r", "\t", '"', "-", "step|", "§\t2\n"),
    ),
    "Numbers in tables": Parser(
        lambda text: numbers([Row(1, {"a": text})], "a"), (",000", ".", "e", "-", "%")
    ),
    "Diagnostics": Parser(
        lambda text: (read_diagnostics(printed(text), {"a.py"}), command_units(printed(text))),
        ("a.py:§: b\n", ":", "(", "--> ", ".", "a."),
    ),
    "Metric readings": Parser(number_in, (",000", ".", "-", "e", "1 ", "nan")),
    "Goals": Parser(
        lambda text: (classify(text), target_in(text, 1, Direction.LOWER)),
        ("please ", "fix ", "or ", "by ", "<"),
    ),
    "Quotes and citations": Parser(
        lambda text: spans_of(text[: len(text) // 2], text.split("\n")), ("ab", "a\n", "\t", "(")
    ),
    "Listings": Parser(lambda text: list(lines_in(text)), ("## ", ":1", " (1", " |")),
    "Hypotheses": Parser(lambda text: hypotheses.from_lines([text]), ("H-1 ", "[HIGH] ", "a.py:1", "[")),
    "A test's text": Parser(objection, ("assert ", "assert.", "(", "String(", '"'), scrutiny.LONGEST_TEST),
    "Questions in a thread": Parser(questions, ("`", "`` ` ", "\\", "&a")),
    "learn's references": Parser(
        lambda text: (references.references(text), references.anchors(text)),
        (*MARKUP, "# A heading\n", ' id="'),
    ),
    "learn's code spans": Parser(lambda text: references.references(f"`{text}`"), ("a.", "a/", "a::", "(")),
    "learn's links": Parser(lambda text: validation.unlinked("a.md", text, {"a"}), ("[", "[a](", "#", ")")),
    "Secret scanning": Parser(
        lambda text: may_hold_secret(text) and secrets_in("a.env", f"{text} password=a1"),
        ("token=", "sk-1", "://a:", '"', "eyJ1", "=1.1", "password=a1b2c§ "),
    ),
    "Suppression comments": Parser(
        lambda text: suppressing_lines(Document(text.replace("\n", " ") + "\n"), [1], {"S1"}),
        ("#", "# noqa: S2 ", "# ruff: ignore[", "# autoresearch: ignore[", "-"),
    ),
    "A step's condition": Parser(
        lambda text: rules_out(text, {"a": "b"}), ("matrix.a", " ", "&&", "== '", "contains(matrix.a,")
    ),
    "Kinds of file": Parser(
        lambda text: (manifests.is_manifest(text), manifests.is_workflow(text), is_test_file(text)),
        ("requirements", "/", "test_", ".", "/test-"),
    ),
}
