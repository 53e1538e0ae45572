"""Turns the bytes of a file into text, whatever its encoding.

`decode_text` is for a file that a user or a tool hands us, and holds the only guess. A pull request could
steer that guess, so its code goes through `decode_source`, and settings through `decode_unicode`.
"""

import codecs
import re

# chardet takes short ASCII text with one stray byte for one of these, and then no character survives.
_EBCDIC = ["cp273", "cp424", "cp500", "cp875", "cp1026", "cp1140"]
# No encoding of ordinary text uses these bytes within a character.
_CODE = re.compile(r"""["'();=]""")
_ASCII_RUN = re.compile(rb"[ -~]{16}")


def decode_text(data: bytes) -> str:
    """Valid UTF-8 is read as that. Anything else is a guess, which the file itself can steer."""
    if data.isascii():
        return data.decode()
    from bs4 import UnicodeDammit  # slow to import

    return UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_EBCDIC).unicode_markup or ""


def is_utf_16(data: bytes) -> bool:
    """Not the byte-order mark alone: PHP, for one, runs plain code that follows it."""
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not _ASCII_RUN.search(data)


def is_utf_8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def decode_unicode(data: bytes) -> str:
    """What is neither UTF-8 nor marked as UTF-16 becomes the replacement character."""
    return data.decode("utf-16" if is_utf_16(data) else "utf-8-sig", "replace")


def decode_source(data: bytes) -> str:
    """A guess that alters plain ASCII is not taken: with a false mark, a change could hide its code."""
    if is_utf_16(data) or is_utf_8(data):
        return decode_unicode(data)
    plain, guess = decode_unicode(data), decode_text(data)
    lines, guessed = plain.split("\n"), guess.split("\n")
    agrees = len(lines) == len(guessed) and all(
        a == b for a, b in zip(lines, guessed, strict=True) if a.isascii()
    )
    return guess if agrees and _CODE.findall(plain) == _CODE.findall(guess) else plain
