"""A sketch is what we know of a string: its constant text, with marks for the rest."""

import re

REQUEST = "\x01"
UNKNOWN = "\x02"
NEXT = "\x03"
"""Between the items of a list."""
OR = "\x04"
"""Between the values that different branches give."""

_LONGEST = 1_000
_MARKS = re.compile("[\x01-\x04]")
_STATEMENT = re.compile(
    r"""\b(?:select\b.{0,800}\bfrom|\Aselect\s.{800}\w*+|insert\s+into|update\s.{0,200}\bset|delete\s+from|order\s+by
          |(?:drop|alter|create|truncate)\s+table|where\s.{0,200}(?:=|\blike|\bin))(?!\w)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_SHELL = re.compile(
    rf"\b(?:(?:ba|z|da)?sh|cmd|powershell|pwsh)(?:\.exe)?{NEXT}(?:-\w?c|/c|-command){NEXT}([^{NEXT}]*)",
    re.IGNORECASE,
)
_XPATH = re.compile(
    r"(?:^|[(|\x04])\.{0,2}//?[\w*]{1,80}+[/\[]|\[\s?(?:@|[\w/().:]{1,80}+\s?=|contains\()|^\.?//"
)
_LDAP = re.compile(r"(?:^|[(,\x04])[a-zA-Z][\w.:-]{0,80}+[~<>]?=")
_OPEN_HOST = re.compile(rf"(?:^|{OR})(?:\w+://|//)?(?:{REQUEST}|(?:\{{\w*\}}|%s)[^{UNKNOWN}]*{REQUEST})")


def constant(text: str) -> str:
    return _MARKS.sub("", text)


def doubted(sketch: str) -> str:
    """For request data that passed through something which may have made it safe."""
    return sketch.replace(REQUEST, UNKNOWN)


def bounded(sketch: str) -> str:
    """A string that is doubled on every line would otherwise fill the memory."""
    if len(sketch) <= 2 * _LONGEST:
        return sketch
    middle = "".join(mark for mark in (REQUEST, UNKNOWN) if mark in sketch[_LONGEST:-_LONGEST])
    return sketch[:_LONGEST] + middle + sketch[-_LONGEST:]


def is_constant(sketch: str) -> bool:
    return REQUEST not in sketch and UNKNOWN not in sketch


def is_sql(sketch: str) -> bool:
    return bool(_STATEMENT.search(sketch))


def is_xpath(sketch: str) -> bool:
    return bool(_XPATH.search(sketch))


def is_ldap(sketch: str) -> bool:
    """Whether it is a search filter or a distinguished name."""
    return bool(_LDAP.search(sketch))


def shell_script(argv: str) -> str | None:
    """What follows `sh -c`. Arguments after the script are only its data."""
    found = _SHELL.search(argv)
    return found[1] if found else None


def request_chooses_host(url: str) -> bool:
    return bool(_OPEN_HOST.search(url))
