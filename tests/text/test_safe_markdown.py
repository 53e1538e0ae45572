import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autoresearch.text.markdown import inline
from autoresearch.text.safe_markdown import safe_markdown

GITHUB_LIKE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HARMLESS = {
    *("p", "br", "hr", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li", "h3", "h4", "h5", "h6"),
    *("table", "thead", "tbody", "tr", "th", "td"),
}
PIECES = [
    *"`*_[]()<>!#|~\\&$-+=:@ \n\t\x1ba1.",
    *("\n", "\n\n", "\n- ", "\n  - ", "\n2. ", "\n> ", "\n# ", "    ", "**", "` `", "`<img>`", "`a|<img>`"),
    *("```", "\n```suggestion\n", "\n~~~mermaid\n", "\n```\n", "a|b\n-|-\n", "\n:-:\n", "\n===\n"),
    *(
        "<!--",
        "<img>",
        "</details>",
        "[a](http://a.b)",
        "![a](b)",
        "[](",
        "[a]: b",
        "<http://a.b>",
        "www.a.b",
    ),
    *("@user", "#12", "&#64;", "&#10;", "&#x202e;", "&lt;img>", "&#96;"),
]
DOCUMENT = """\
### Use a *queue*

It is **simple**, and `a < b` holds.
A second line.

1. First
   - nested
   - more
2. Second

> Quoted

| Option | Cost |
| :-- | --: |
| `a\\|b` | 3 |

```python
print("<b>@user</b>")
```"""


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=24).map("".join))
def test_nothing_in_a_document_acts_or_outlasts_it(text):
    html = GITHUB_LIKE.render(f"{safe_markdown(text)}\n\n# End")
    assert html.endswith("<h1>End</h1>\n")
    assert set(re.findall(r"</?([\w!]+)", html.removesuffix("<h1>End</h1>\n"))) <= HARMLESS
    assert not re.search("[\x1b\u202e]|language-", html)
    assert not re.search(r"@\w|#\d|http://a|www\.a", re.sub(r"<code>.*?</code>", " ", html, flags=re.S))


def test_a_document_keeps_its_form():
    assert safe_markdown(DOCUMENT) == DOCUMENT


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("See [the docs](https://a.example/b).", "See the docs (`https://a.example/b`)."),
        ("![chart](https://a.example/c.png)", "chart (`https://a.example/c.png`)"),
        ("www.*a.b*", "www\\.*a.b*"),
        ("@[user]()", "@\u200buser"),
        ("```suggestion\nx = 1\n```", "```\nx = 1\n```"),
        ("# One\n## Two", "### One\n\n#### Two"),
    ],
)
def test_what_would_act_can_still_be_read(text, shown):
    assert safe_markdown(text) == shown


@pytest.mark.parametrize("escape", [safe_markdown, inline])
def test_a_blank_code_span_does_not_join_a_mention(escape):
    assert "@user" not in escape("@` `user")
