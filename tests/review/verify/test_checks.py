"""The quote check, and the check on suggestions."""

import pytest

from autoresearch.review.verify.quotes import spans_of
from tests.support.panel import claim

LINES = ["def f(x):", "\tif x:", "", "\t\treturn g(x)", "\treturn g(x)"]


@pytest.mark.parametrize(
    ("quote", "spans"),
    [
        ("g( x )", [(4, 4), (5, 5)]),
        ("if x:\n    return g(x)\n", [(2, 4)]),
        ("return h(x)", []),
        (":", []),
        ("", []),
    ],
)
def test_quotes_ignore_white_space_and_nothing_else(quote, spans):
    assert spans_of(quote, LINES) == spans


def test_the_nearest_occurrence_is_taken_and_twins_stay_apart(cli, repo, panel, model):
    repo.commit({"a.py": "def f():\n    close(x)\n" + "    pass\n" * 9 + "    close(x)\n"})
    panel.claims = [
        claim("./a.py", "12+|    close(x)", "Closed twice", line=10, because_of="a.py"),
        claim("a.py", "close(x)", "Closed early"),
    ]
    findings = cli("review").json["findings"]
    assert sorted((f["line"], f["symbol"]) for f in findings) == [(2, "f"), (12, "f")]
    assert len({f["fingerprint"] for f in findings}) == 2


PYTHON = "def f(x):\n    y = x + 1\n    z = y / x\n    return z\n"
GO = "package a\n\nfunc f(x int) {\n\tif x > 0 {\n\t\tuse(x)\n\t}\n}\n"


@pytest.mark.parametrize(
    ("path", "text", "quote", "replacement", "committable"),
    [
        ("a.py", PYTHON, "z = y / x", "    z = y / (x or 1)", True),
        ("a.py", PYTHON.replace("\n", "\r\n"), "z = y / x", "    z = y / (x or 1)\r\n", True),
        ("a.py", PYTHON, "z = y / x", "    z = y / (x or 1", False),
        ("a.py", PYTHON, "z = y / x", "      z = y / (x or 1)", False),
        ("a.py", PYTHON, "z = y / x", "    z = y / x", False),
        ("a.py", PYTHON, "z = y / x", "    y = x + 1\n    z = y / (x or 1)", False),
        ("a.py", PYTHON, "z = y / x", "    z = y / (x or 1)\n    return z", False),
        ("a.py", PYTHON, "z = y / x", "    z = mail('ann@corp.com')", False),
        ("a.go", GO, "use(x)", "\t\tif x < 9 {\n\t\t\tuse(x)\n\t\t}", True),
        ("a.go", GO, "use(x)", "\t\tuse(x)\n\t}", False),
        ("a.go", GO, "use(x)", "use(x + 1)", False),
        ("a.json", '{\n "a": 1,\n "b": 2\n}\n', '"b": 2', ' "b": 3,', False),
        ("a.txt", "one\ntwo\n", "two", "```\nthree", True),
    ],
)
def test_a_suggestion_is_applied_in_memory_first(
    cli, repo, panel, model, path, text, quote, replacement, committable
):
    repo.commit({path: text})
    panel.claims = [claim(path, quote, "It breaks", replacement=replacement)]
    (finding,) = cli("review", "--depth", "shallow").json["findings"]
    assert bool(finding["suggestion"]) is committable
