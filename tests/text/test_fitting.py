import pytest

from autoresearch.text.fitting import cut_to


@pytest.mark.parametrize(("limit", "text"), [(9, "日本語"), (8, "日本"), (0, ""), (-1, "")])
def test_a_cut_counts_bytes_and_splits_no_character(limit, text):
    assert cut_to("日本語", limit) == text
