import subprocess
import sys

import pytest

from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.symbols.outline import outline_of, syntax_errors
from autoresearch.repo.symbols.values import Outline

NESTED = """\
import os
class Cart:
    @property
    def total(self):
        local = 1
        return local

    size = 3
print(Cart)
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [(1, None), (2, "Cart"), (3, "Cart.total"), (5, "Cart.total"), (7, "Cart"), (8, "Cart"), (9, None)],
)
def test_the_innermost_definition_encloses_a_line(line, expected):
    outline = outline_of("cart.py", NESTED)
    found = outline.enclosing(line)
    assert outline.by_line().get(line) == found
    assert (found and found.qualified) == expected


@pytest.mark.parametrize("path", ["README.md", "Makefile", "a.py/notes", "a.pyc", ""])
def test_other_files_are_not_read(path):
    assert not is_source(path)
    assert outline_of(path, NESTED) == Outline()
    assert syntax_errors(path, NESTED) is None


def test_only_a_newline_ends_a_line():
    text = "\ufeff# a\x0cb\u2028c\x85d \ud800\ndef café(): pass\n"
    assert [(d.name, d.start) for d in outline_of("a.py", text).definitions] == [("café", 2)]


def test_a_long_signature_is_cut():
    (definition,) = outline_of("a.py", "def f(\n" + "    argument,\n" * 100 + "): pass").definitions
    assert definition.signature == ("def f( " + "argument, " * 100)[:200]


def test_missing_tokens_and_errors_are_counted():
    assert syntax_errors("a.c", "int a = 1\nint b = 2;\nint c = 3\nint d;\n") == 2


@pytest.mark.parametrize(
    "body", ["(" * 20_000 + "1" + ")" * 20_000, "f(" * 20_000 + ")" * 20_000, "a" + ".get()" * 20_000]
)
def test_deep_nesting_does_not_hide_what_follows(body):
    text = f"run({body});\nfunction after() {{}}\n"
    assert [d.name for d in outline_of("a.js", text).definitions] == ["after"]
    assert syntax_errors("a.js", text) == 0


def test_a_file_of_stray_tokens_is_given_up_on():
    assert outline_of("a.js", "(" * 200_000) == Outline()


def test_a_grammar_is_loaded_only_when_needed():
    program = (
        "import sys; from autoresearch.repo.symbols.outline import outline_of; outline_of('a.go', '');"
        "print(*(m for m in sys.modules if m.startswith('tree_sitter_') and '.' not in m))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["tree_sitter_go"]
