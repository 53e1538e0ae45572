"""Tells values that could be real from placeholders, references and documented examples."""

import re
from operator import sub
from urllib.parse import unquote

_PLACEHOLDER = re.compile(
    r"example|sample|placeholder|change[_-]?(?:me|this|it)|replace|redacted|not[_-]?a?[_-]?real"
    r"|[_-]insert|x{8}|\*\*\*|\.\.\.|00000000"
)
# A random token spells a short word now and then, but hardly ever in the case that a person would use.
_SHORT_PLACEHOLDER = re.compile(
    r"[Dd]ummy|DUMMY|(?:[Yy]our|YOUR)[_-]|[_-](?:[Ff]ake|FAKE|[Mm]ock|MOCK|[Tt]odo|TODO)|xxxxx|XXXXX|[\W_]1234567"
)
DJANGO_KEY = re.compile(r"[a-z0-9!@#$%^&*()_=+-]{50,}")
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
_RESPELLED = str.maketrans("@430$", "aaeos")
# Whatever is reported is also masked, so nothing that could be code or refer to a variable may be.
_REFERENCE = re.compile(
    r"""^[$%<{\[/@~!*&^]|^\.|\$[({]|\#\{|\{[\w.:!()\[\]-]*+\}|\{\{|%[s(]|[\s`"'\\]|://|^[\w.]+[(\[]"""
    r"|^__[A-Z\d_]+__$"
)
_WORDS = re.compile(
    r"(?:[A-Z]?[a-z]+|[A-Z]+)\d{0,3}(?:[-_./:]+(?:[A-Z]?[a-z]+\d{0,3}|[A-Z]+\d{0,3}|v?\d{1,2}))+"
)
_VERSION = re.compile(r"[=<>v]*\d+\.\d\S*")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|q[^ul]|^[^aeiouy]{3,}$|j[^aeiou]")
_SHORT_WORDS = frozenset({"to", "of", "in", "on", "by", "as", "is", "or", "id", "hf", "at", "if", "db"})


def reads_as_name(value: str) -> bool:
    """Whether it is words joined as in code, like `hf_convertCheckpointToOriginalFormat`."""
    parts = _PART.findall(value)
    if len(parts) * 3 > len(value):
        return False
    # Short runs of capitals fill a random token, so they count only in a name that has no other words.
    is_snake_case = value.count("_") >= 3 and not re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]", value)
    words = [
        word
        for part, word in zip(parts[1:], map(str.lower, parts[1:]), strict=True)
        if word in _SHORT_WORDS
        or (
            3 <= len(word) <= 15
            and word.isalpha()
            and (is_snake_case or not part.isupper())
            and not _UNSPEAKABLE.search(word)
        )
    ]
    letters = "".join(words)
    vowels, rare = (sum(map(letters.count, kind)) for kind in ("aeiouy", "jkqvwxyz"))
    # The first part is a provider's prefix, which need not be a word.
    others = sum(map(len, parts[1:])) - len(letters)
    is_mostly_words = others <= 0.12 * len(letters) and len(letters) >= 4 * len(words)
    return (
        len(words) >= 3 and is_mostly_words and vowels >= 0.28 * len(letters) and rare <= 0.16 * len(letters)
    )


def is_placeholder(value: str) -> bool:
    codes = list(map(ord, value))
    steps = list(map(sub, codes[1:], codes))
    in_order = steps.count(0) + steps.count(1)
    return bool(
        _PLACEHOLDER.search(f"_{value}".lower())
        or _SHORT_PLACEHOLDER.search(f"_{value}")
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


def could_be_url_password(value: str) -> bool:
    """Only a password stands there, so random letters count too. Guides write `p%40ssw0rd` and `s3cr3t`."""
    if _STOCK_WORD.fullmatch(unquote(value).translate(_RESPELLED)):
        return False
    is_random = value.isalpha() and len(value) >= 20 and 0.2 < sum(map(str.isupper, value)) / len(value) < 0.9
    return could_be_password(value) or (is_random and not (is_placeholder(value) or reads_as_name(value)))
