"""Turns the bytes of a file into text, whatever its encoding."""

# chardet takes short ASCII text with one stray byte for one of these, and then no character survives.
_EBCDIC = ["cp273", "cp424", "cp500", "cp875", "cp1026", "cp1140"]


def decode_text(data: bytes) -> str:
    """Valid UTF-8 is read as that. Anything else is a guess, which the file itself can steer."""
    if data.isascii():
        return data.decode()
    from bs4 import UnicodeDammit  # slow to import

    return UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_EBCDIC).unicode_markup or ""
