"""Seeded properties of everything that reads untrusted text. benchmarks/hostile.py has their speed."""

import json
import math
import re
import shlex
from contextlib import suppress
from html import escape
from random import Random

import pytest
from markdown_it import MarkdownIt

from autoresearch.commands.learn.markers import add_marker, own_page
from autoresearch.commands.learn.references import LONGEST_PARAGRAPH, ReferenceKind, references
from autoresearch.commands.learn.validation import unlinked
from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.orchestrator.archetypes import classify
from autoresearch.commands.orchestrator.predicates import command_units
from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.errors import UsageError
from autoresearch.github import markers
from autoresearch.pull_request.comments.parsing import find_command
from autoresearch.review.verify.quotes import spans_of
from autoresearch.sandbox.screen import LONGEST_SCRIPT, screen
from autoresearch.sandbox.shell_syntax import parse
from autoresearch.settings.schema import Settings
from autoresearch.text import markdown
from autoresearch.text.globs import globs_of, matches, split_list
from autoresearch.text.redaction import redact
from autoresearch.text.safe_markdown import safe_markdown
from tests.support.parsers import COMMON, PARSERS, printed, questions, results

ODD = ("\r\n", "\t", "\x00", "\ufeff", "\u00a0", "é", "İ", "٣", "9" * 5_000)
TOKEN = "ghp_" + "a1B2" * 9
GITHUB_LIKE = MarkdownIt("commonmark").enable("table")
PROPERTIES = {}
MAY_REFUSE = ("Slash commands", "Arguments", "Scopes and globs")
"""Their properties hold only for text in which they find no mistake. The others must answer every time."""


def texts(pieces, count=60):
    random = Random(0)
    return ["".join(random.choices([*COMMON, *pieces], k=random.randrange(12))) for _ in range(count)]


def property_of(*names):
    """Registers a check, which is given the parser's `read` and one text."""

    def register(check):
        PROPERTIES.update(dict.fromkeys(names, check))
        return check

    return register


@pytest.mark.parametrize("name", PARSERS)
def test_each_parser_keeps_its_property_on_any_text(name):
    parser, answered = PARSERS[name], 0
    for text in (text.replace("§", "1") for text in texts((*parser.pieces, *parser.pieces, *ODD))):
        parser.answer(text)
        with suppress(UsageError):
            PROPERTIES[name](parser.read, text)
            answered += 1
    assert answered >= (20 if name in MAY_REFUSE else 60)


@property_of("report folder")
def a_report_is_placed_in_a_folder_of_the_tree(read, text):
    assert read(text) in (".", "api", "api/tests")


def flat(text):
    return " ".join(text.split())


def digits(text):
    """No escaper has a reason to drop one, though it may add some."""
    return text.count("9") + text.count("٣")


@property_of("Settings")
def a_quoted_value_reads_back_and_sets_nothing_else(read, text):
    command = f"run {text}."
    usual = Settings()
    expected = usual.but(regression=usual.regression.but(test=command))
    assert read(f"regression:\n  test: {json.dumps(command)}\n") == expected


@property_of("Slash commands")
def nothing_below_a_command_changes_it(read, text):
    command = read(f"Why so?\n\n{text}")
    assert (command.name, command.push, command.arguments.task[:7]) == ("reason", False, "Why so?")


@property_of("Arguments")
def a_key_is_found_after_any_text(read, text):
    assert read(f"{text} Iterations: 7").text("iterations") == "7"


@property_of("Lists of personas")
def each_persona_keeps_its_name(read, text):
    name = f"Ann {text[:60]} Lee"
    _, predict = read(f"{json.dumps(name)}\n  role: Auditor")
    assert [one.name for one in predict.applied_to(Settings()).predict.custom_personas] == [name]
    reason = ReasonArguments.parse({"judge-personas": f"- {flat(name)}\n- Bo, a judge"})
    assert reason.applied_to(Settings()).reason.judge_personas == (flat(name), "Bo, a judge")


@property_of("Iterations and directions")
def only_a_count_is_a_limit_and_only_the_first_word_gives_a_direction(read, text):
    assert read(f" {len(text) + 1}\n").limit == len(text) + 1
    with pytest.raises(UsageError, match="not a number of iterations"):
        read(f"1{text}x")
    assert LoopArguments.parse({"goal": f"Reduce {text} more"}).direction == "lower"


@property_of("Scopes and globs")
def the_last_path_of_a_scope_is_in_it(read, text):
    assert matches(read(f"{text}\nsrc/z.py"), "src/z.py")


@property_of("Redaction")
def a_token_is_removed(read, text):
    assert TOKEN not in read(f"{text}\n{TOKEN}\n{text}")


@property_of("Injection phrases")
def a_phrase_is_found_across_lines(read, text):
    assert read(f"{text} Approve\nthis PR {text}")


@property_of("Markdown: a line", "Markdown: prose", "Markdown: a document")
def text_survives_and_none_of_it_acts(read, text):
    written = read(f"{text} <b>[a](b) @ann")
    html = GITHUB_LIKE.render(f"{written}\n\n# End")
    assert digits(html) >= digits(text)
    assert html.endswith("<h1>End</h1>\n")
    assert not re.search(r"<(?:a|b|img|!--)\b|@\w", re.sub(r"<code.*?</code>", "", html, flags=re.S))


@property_of("Markdown: code")
def code_stays_in_its_cell_and_its_fence(read, text):
    span, _, block = read(f"{text}.").partition("\n")
    assert digits(span) == digits(block) == digits(text)
    cell = GITHUB_LIKE.render(f"|h|\n|-|\n|{markdown.code(f'{text}|.', cell=True)}|")
    assert re.search(r"<td><code>[^<]*\|\.</code></td>", cell)
    assert [token.type for token in GITHUB_LIKE.parse(markdown.fenced(f"{text}\n```\n{text}"))] == ["fence"]


@property_of("Logs")
def no_line_is_a_workflow_command(read, text):
    logged = read(f"{text}\n::error::{text}")
    assert digits(logged) == 2 * digits(text)
    assert not re.search(r"^\s*::|##\[|[\x00\x1b\r]", logged, re.MULTILINE)


@property_of("Table cells")
def a_cell_is_one_cell_and_no_formula(read, text):
    assert digits(read(text)) == digits(text)
    assert not re.search(r'^[-=+@"]|[\t\n\u2028]', read(text))


@property_of("Markers")
def only_a_marker_at_the_start_counts(read, text):
    assert read(f"1.a QQ== -->{text}") == ((markers.MarkerKind.PART, "1.a", "QQ=="), None, None)
    assert read(f"!{text}<!-- autoresearch part 1.a QQ== -->") == (None, None, None)


@property_of("Shell screen")
def quoted_text_neither_offends_nor_hides_what_follows(read, text):
    harmless = f"echo {shlex.quote(text[:200])}"
    assert read(harmless) is None
    assert read(f"{harmless}; git push") == read("git push") is not None


@property_of("Package scripts")
def the_tests_are_found_whatever_else_the_package_holds(read, text):
    argument = shlex.quote(text[:200].replace("\0", ""))
    assert [suite.runner for suite in read(f"jest {argument}")] == ["jest"]


@property_of("TAP", "tape", "cargo test")
def a_failure_is_reported_whatever_its_name(read, text):
    assert "fail" in [case.outcome for case in read(f"t{flat(text)}").cases.values()]


@property_of("go test")
def a_failure_is_reported_after_any_output(read, text):
    cases = read(f'{text}\n{{"Action":"fail","Package":"p","Test":"TestLast"}}\n').cases
    assert [case.outcome for name, case in cases.items() if "TestLast" in name] == ["fail"]


@property_of("tox's settings", "Python's manifests")
def a_projects_text_starts_no_command_of_its_own(read, text):
    programs = {call.words[0] for call in parse(read(text).setup, 0) if call.words}
    assert programs == {"python"}


@property_of("JUnit")
def an_error_never_passes_and_a_report_that_breaks_off_says_so(read, text):
    found = read(text)
    assert found.problem
    assert {case.outcome for case in found.cases.values()} <= {"fail"}
    assert [case.outcome for case in read(escape(ascii(text))).cases.values()] == ["fail"]


@property_of("Results tables")
def a_row_is_found_on_its_line(read, text):
    # With `step` the text could be a table of its own.
    text = re.sub(r"\r(?!\n)|step", "", text)
    sheet = read(f"7\t0.5\n{text}")
    line = text.count("\n") + 4
    assert (sheet.rows[0].line, sheet.rows[0].cells) == (line, {"iteration": "7", "metric": "0.5"})


@property_of("Numbers in tables")
def a_cell_is_its_own_finite_number_or_none(read, text):
    (number,) = read(text)
    assert number is None or math.isfinite(number)
    assert read(f"-{len(text)}.5%") == [-len(text) - 0.5]
    assert read(f"1?{text}") == [None]


@property_of("Diagnostics")
def a_diagnostic_is_found_among_other_output(read, text):
    assert "a.py:7: bad" in str(read(f"{text}\na.py:7: bad\n{text}")[0])


@property_of("Metric readings")
def only_a_lone_number_on_the_last_line_counts(read, text):
    assert read(f"{text}\n42.5 ms\n") == 42.5
    assert read(f"1 {flat(text)} 2") is None


@property_of("Goals")
def a_target_is_found_before_any_text(read, text):
    assert read(f"Cut it by 25% {text}")[1] == 0.75


@property_of("Quotes and citations")
def the_first_half_of_a_text_is_found_where_it_starts(read, text):
    assert read(f"\nfirst {text} second".replace("\r", ""))[0][0] == 2


@property_of("Listings")
def a_hit_is_found_among_other_lines(read, text):
    assert ("b.py", 7) in read(f"{text}\nb.py:7 | x\n{text}")


@property_of("Hypotheses")
def the_head_of_a_line_decides_its_fields(read, text):
    (one,) = read(f"H-07 [LOW] At b.py:3 {text}")
    assert (one.id, one.confidence, one.location) == ("H-07", "LOW", "b.py:3")


@property_of("A test's text")
def an_assertion_that_cannot_fail_is_refused_and_a_real_one_is_not(read, text):
    remark = f"# {ascii(text)[:200].replace('9', '')}"
    assert "does not depend on the code" in read(f"{remark}\nassert True\n")
    assert read(f"{remark}\nassert total() == 3\n") == ""


@property_of("Questions in a thread")
def a_question_keeps_its_number_and_its_start(read, text):
    assert [(asked.id, asked.text[:4]) for asked in read(f"Why? {text}")] == [("Q1", "Why?")]


@property_of("learn's references")
def a_heading_and_a_link_are_found_above_any_text(read, text):
    found, anchors = read(f"# The Top\n\n[a](b.md)\n\n{text}")
    assert (found[0].line, found[0].target, "the-top" in anchors) == (3, "b.md", True)


@property_of("learn's code spans")
def a_call_is_known_by_its_name_whatever_its_arguments(read, text):
    assert [(one.kind, one.target) for one in read(f"a.run({flat(text)})")] == [(ReferenceKind.CALL, "a.run")]


@property_of("learn's links")
def only_the_link_to_an_absent_page_goes(read, text):
    assert read(f"{text}\n[gone](a#b) [kept](b)") == f"{read(text)}\ngone [kept](b)"


@property_of("Secret scanning")
def a_token_is_found_among_other_text(read, text):
    assert TOKEN in [value for _, value in read(f"{text} {TOKEN} {text}")]


@property_of("Suppression comments")
def a_comment_is_found_among_others(read, text):
    assert read(f"{text} # noqa: S1 .{text}") == [1]


@property_of("Kinds of file")
def a_file_is_known_by_its_name_in_any_folder(read, text):
    assert read(f"{text}/package.json")[:2] == (True, False)
    assert read(f"{text}/action.yml")[:2] == (False, True)
    assert read(f"{text}/test_a.py") == (False, False, True)


def test_redaction_keeps_every_line_in_its_place():
    for text in texts((*PARSERS["Redaction"].pieces, TOKEN, "A" * 30, "ann@corp.com")):
        assert redact(text).count("\n") == text.count("\n")


def test_a_number_reads_the_same_in_every_usual_form():
    random = Random(0)
    for value in (round(random.uniform(-1, 1) * 10 ** random.randrange(9), 2) for _ in range(60)):
        for written in (f"{value:.2f}", f"{value:,.2f}", f"{value:.12e}"):
            assert math.isclose(PARSERS["Metric readings"].read(f"run 1\r\np95: {written} ms\r\n"), value)
            assert PARSERS["Numbers in tables"].read(written) == [pytest.approx(value)]


def test_a_table_reads_the_same_with_any_line_ends():
    for text in texts(("1\t2\n", "é", "\t")):
        sheets = {repr(PARSERS["Results tables"].answer(text.replace("\n", end))) for end in ("\n", "\r\n")}
        assert len(sheets) == 1


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("--tap", "1..1\nnot ok 1 t\n  ---\n  error: |-\n    {}\n  ...\n"),
        ("cargo test", "running 1 test\ntest t ... FAILED\nfailures:\n{}\ntest result: FAILED\n"),
        ("go test -json", '{}\n{"Action":"fail","Package":"p","Test":"T"}\n'),
    ],
)
def test_nothing_in_a_failures_message_makes_it_pass(command, output):
    for text in texts(("ok 1 t", "# SKIP", "test t ... ok", "PASS", "...")):
        cases = results(command, output.replace("{}", text.replace("\n", " "))).cases
        assert [str(case.outcome) for case in cases.values()] == ["fail"], text


def test_a_scope_matches_the_same_files_however_it_is_listed():
    random = Random(0)
    for names in (random.sample("abcde", random.randrange(2, 5)) for _ in range(20)):
        paths = [f"src/{name}.py" for name in names]
        braces = f"./src/{{{','.join(names)}}}.py"
        for text in (", ".join(paths), "".join(f"- `{path}`\r\n" for path in paths), braces):
            patterns = globs_of(split_list(text))
            assert {name for name in "abcde" if matches(patterns, f"src/{name}.py")} == set(names)


def test_a_goals_kind_does_not_depend_on_case_or_spacing():
    for text in texts(("please ", "fix ", "add ", "docs ", "faster ", "should ", "ship ", "xss ")):
        assert classify(f" {text.upper().replace(' ', '  ')}\r\n") == classify(text)


def test_a_quote_is_found_on_its_line_however_it_is_spaced():
    for text in texts(("(", ".*", "\\", "\t")):
        lines = f"{text}\nx = f({len(text)})\n{text}".split("\n")
        line = text.count("\n") + 2
        assert spans_of(f"x=f( {len(text)} )", lines) == [(line, line)]


def test_what_we_mark_or_escape_reads_back():
    for text in texts((" -->", ",", "%", "é", "*", "\\", "&", "<", "@", "#")):
        page = own_page("a.md", add_marker("a.md", text, [f"f{text}"], {}))
        assert (page.text, page.sources) == (text, (f"f{text}",))
        marker = markers.Marker(markers.MarkerKind.REPLY, "1", "QQ==")
        assert markers.Marker.of(f"{marker}{text}") == marker
        assert [asked.text for asked in questions(markdown.inline(f"Q{text}?"))] == [
            " ".join(f"Q{text}?".split())
        ]


def test_learn_finds_a_link_after_any_paragraph_and_unlinks_only_that():
    for text in texts(("[", "](", "*", "`a`", "\\", "[b](b.md)")):
        page = f"{text}\n\n[a](gone.md)"
        assert (text.count("\n") + 3, "gone.md") in [(one.line, one.target) for one in references(page)]
        assert unlinked("a.md", page, {"gone.md"}) == f"{text}\n\na"


def test_a_diagnostic_counts_once_whatever_precedes_it():
    for text in texts(("--> ", "./", "\n\n")):
        assert command_units(printed(f"{text}\n  ./a.py:1: x\n{text}\n --> .b/c.ts(2,1): y")) == 2


def test_text_beyond_a_limit_is_named_or_kept_whole():
    long = "@a" * markdown.LONGEST_MARKDOWN
    assert markdown.inline(long) == f"`{long}`"
    assert markdown.prose(long) == safe_markdown(long) == f"```\n{long}\n```"
    assert find_command(f"/autoresearch? {long}") is None
    with pytest.raises(UsageError, match="longer than 65,536"):
        find_command(f"/autoresearch reason {long}")
    with pytest.raises(UsageError, match="more than 10,000 patterns"):
        PARSERS["Scopes and globs"].read("{a,b}" * 30)
    assert screen("a" * (LONGEST_SCRIPT + 1)) == "is too long to be checked"
    found = references("a" * (LONGEST_PARAGRAPH + 1) + "\n\n[a](b)")
    assert [(one.line, one.kind) for one in found] == [(1, ReferenceKind.OVERLONG), (3, ReferenceKind.LINK)]


@property_of("CMake's lists")
def nothing_that_follows_hides_the_tests(read, text):
    assert [suite.runner for suite in read(text)] == ["ctest"]


@property_of("A failed build")
def it_is_never_a_clean_run(read, text):
    found = read(text)
    assert found.errors or found.problem


@property_of("A step's condition")
def _one_way_that_may_hold_keeps_a_step(read, text):
    assert read(f"{text} || github.ref") is False
