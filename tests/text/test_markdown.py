import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autoresearch.text.markdown import code, fenced, inline, prose
from autoresearch.text.plaintext import loggable, printable, table_cell

GITHUB_LIKE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`*_[]()<>!#|~\\&$-+=:@ \n\r\t\x1b\u2028a1.",
    *(
        "```",
        "~~~",
        "<!--",
        "-->",
        "<b>",
        "http://a.b/c",
        "www.a.b",
        "@user",
        "#12",
        "&#64;",
        "    ",
        "::",
        "##[",
    ),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def tags(markdown):
    return set(re.findall(r"<([\w!]+)", GITHUB_LIKE.render(markdown)))


@given(hostile)
def test_prose_yields_only_paragraphs_and_code(text):
    html = GITHUB_LIKE.render(f"{prose(text)}\n\n# End")
    assert tags(prose(text)) <= {"p", "code", "pre"}
    assert html.endswith("<h1>End</h1>\n")
    assert not re.search(r"@\w|#\d|http://a|language-", re.sub(r"<code>.*?</code>", "", html, flags=re.S))


@given(hostile, st.sampled_from([inline, code]))
def test_a_cell_stays_one_cell(text, escape):
    html = GITHUB_LIKE.render(f"| a | b |\n|---|---|\n| {escape(text, cell=True)} | end |")
    assert "<td>end</td>" in html
    assert set(re.findall(r"<([\w!]+)", html)) <= {"table", "thead", "tbody", "tr", "th", "td", "code"}


@given(hostile)
def test_a_fence_holds_all_of_its_text(text):
    (token,) = GITHUB_LIKE.parse(fenced(text))
    assert token.content == printable(text) + "\n"


def test_code_survives_and_reads_as_written():
    html = GITHUB_LIKE.render(inline("`a < b` breaks __init__ for x[0] & *p"))
    assert html == "<p><code>a &lt; b</code> breaks __init__ for x[0] &amp; *p</p>\n"


def test_a_model_cannot_write_its_own_suggestion():
    assert prose("Try:\n```suggestion\nx = 1\n```") == "Try:\n\n```\nx = 1\n```"


@given(hostile)
def test_a_log_line_is_never_a_command(text):
    lines = loggable(text).splitlines()
    assert not any(line.lstrip().startswith("::") or "##[" in line or "\x1b" in line for line in lines)


@pytest.mark.parametrize(
    ("value", "cell"), [("=1+1", "'=1+1"), (" @a", "'@a"), ("a\tb\nc", "a b c"), (-1, "-1")]
)
def test_a_table_cell_is_never_a_formula(value, cell):
    assert table_cell(value) == cell
