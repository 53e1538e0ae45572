"""Tells values that could be real from placeholders, references and documented examples."""

import re
from itertools import pairwise

_PLACEHOLDER = re.compile(
    r"""example|sample|placeholder|change[_-]?(?:me|this|it)|replace|redacted|dummy|your[_-]|not[_-]?a?[_-]?real
      | (?:^|[_-])(?:fake|mock|todo|insert) | x{5} | \*{3} | \.{3} | 0{8} | (?<![a-z\d])1234567""",
    re.VERBOSE | re.IGNORECASE,
)
_DOCUMENTED = (
    # The signatures of the tokens on jwt.io, and the key of Azure's storage emulator.
    "SflKxwRJSMeKKF2QT4fwpMeJf36",
    "KMUFsIDTnFmyG3nMiGM6H9FNFUR",
    "Eby8vdM02xNOcqFlqUwJPLlmEtl",
)
_STOCK_WORD = re.compile(
    r"(?:my|the|test|some|super|top)?[_-]?(?:pass(?:word|wd)?|secret|token|test(?:ing)?|abc|foo|bar)[_-]?\d*!?",
    re.IGNORECASE,
)
# Whatever is reported is also masked, so nothing that could be code or refer to a variable may be.
_REFERENCE = re.compile(r"""^[$%<{\[/@~!*&^]|^\.|\$[({]|\{\w*\}|\{\{|%[s(]|[\s`"'\\]|://|^[\w.]+[(\[]""")
_WORDS = re.compile(
    r"(?:[A-Z]?[a-z]+|[A-Z]+)\d{0,3}(?:[-_./:]+(?:[A-Z]?[a-z]+\d{0,3}|[A-Z]+\d{0,3}|v?\d{1,2}))+"
)
_VERSION = re.compile(r"[=<>v]*\d+\.\d\S*")


def is_placeholder(value: str) -> bool:
    in_order = sum(ord(second) - ord(first) in (0, 1) for first, second in pairwise(value))
    return bool(
        _PLACEHOLDER.search(value)
        or any(part in value for part in _DOCUMENTED)
        or in_order > len(value) * 0.7
    )


def could_be_password(value: str) -> bool:
    """Letters alone are far more often a label or a field's name."""
    if len(value) < 6 or is_placeholder(value) or _REFERENCE.search(value):
        return False
    if _STOCK_WORD.fullmatch(value) or _WORDS.fullmatch(value) or _VERSION.fullmatch(value):
        return False
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^&*]", value))
