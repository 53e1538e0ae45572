import pytest

from autoresearch.text.globs import globs_of


def test_braces_are_expanded_and_escapes_are_kept():
    assert globs_of([r"\[id\].{js,{c,m}ts}", "{a}"]) == (r"\[id\].js", r"\[id\].cts", r"\[id\].mts", "{a}")


@pytest.mark.parametrize("patterns", [["{a,b}" * 200], ["{1..999999999}"], ["{a,b}" * 13] * 2, ["{" * 1000]])
def test_expansion_is_bounded(patterns):
    with pytest.raises(ValueError, match="more than 10,000 patterns"):
        globs_of(patterns)
