import pytest

from autoresearch.repo.symbols.outline import syntax_errors
from autoresearch.review.verify.proof.tripwires import with_tripwire

PYTHON = """\
LIMIT = 3
def grade(
    n,
):
    # a comment
    if n < 0: return "é"
    elif n == 0:
        return max(
            n,
            1,
        )
    else:
        return (
            1 if n > 5 else
            2
        )
"""


@pytest.mark.parametrize(
    ("line", "tripped_by"),
    [(2, [-1, 0, 1]), (3, [-1, 0, 1]), (6, [-1, 0, 1]), (7, [0]), (10, [0]), (12, [1]), (13, [1])],
)
def test_a_tripwire_goes_off_only_if_its_line_runs(line, tripped_by, tmp_path):
    marker, names, tripped = tmp_path / "marker", {}, []
    exec(with_tripwire("a.py", PYTHON.encode(), line, str(marker)), names)
    assert not marker.exists()
    for n in (-1, 0, 1):
        try:
            names["grade"](n)
        except RuntimeError:
            marker.rmdir()
            tripped.append(n)
    assert tripped == tripped_by


@pytest.mark.parametrize("line", [0, 1, 5, 15, 99])
def test_there_is_none_outside_a_function_or_within_a_branch_of_an_expression(line):
    assert with_tripwire("a.py", PYTHON.encode(), line, "m") is None


@pytest.mark.parametrize(
    ("path", "source", "line", "before"),
    [
        ("a.ts", "function f(a: number) {\n if (a) {\n  a++\n } else {\n  a--\n }\n}", 4, "a--"),
        ("a.js", "function f(a) {\n switch (a) {\n case 1:\n  return 2\n }\n}", 4, "return 2"),
        ("a.js", "export const f = (a) =>\n  a + 1", 2, "a + 1"),
        ("a.js", "function f(a) {\n if (a)\n  return 1\n}", 3, None),
        ("a.go", "package a\nfunc F(a int) {\n switch a {\n case 1:\n  a++\n }\n}\n", 4, "a++"),
        ("a.rs", "fn f(a: u8) -> u8 {\n let b = a;\n b / 2\n}", 3, "b / 2"),
        ("a.rs", "fn f(a: u8) -> u8 {\n match a {\n  0 => 1,\n  _ => 2,\n }\n}", 3, None),
        ("a.rb", "def f\n 1\nend", 2, None),
    ],
)
def test_where_it_goes_in_other_languages(path, source, line, before):
    wired = with_tripwire(path, source.encode(), line, "m")
    if before is None:
        assert wired is None
    else:
        assert syntax_errors(path, wired.decode()) == 0
        assert "tripwire" in wired.decode().partition(before)[0].rpartition("\n")[2]
