import pytest

from autoresearch.text.decoding import decode_text

FRENCH = "# Le café est très bon, à côté de l'hôtel où nous étions cet été.\nx = 1\n"
JAPANESE = "# 日本語のコメントです。合計を計算します。\nx = 1\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FRENCH, "latin-1"),
        (JAPANESE, "shift-jis"),
        *((FRENCH + JAPANESE, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ('<?xml version="1.0" encoding="latin-1"?><a>é</a>', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_is_read_as_it_was_written(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("stray", [b"\xe9", b"\xff", b"\x81"])
def test_a_stray_byte_in_short_text_spoils_nothing_else(stray):
    line = 'key = "AKIAIOSFODNN7EXAMPLE"'
    assert decode_text(b"# caf%b\n%b\n" % (stray, line.encode())).split("\n")[1:] == [line, ""]
