"""Finds the literals that code, connection strings and addresses give to a name such as `password`."""

import re
from collections.abc import Iterator

from autoresearch.text.encoded import Span
from autoresearch.text.plausibility import DJANGO_KEY, could_be_password

_NAME = re.compile(
    r"(?=[pstkPSTK])(?i:pass(?:word|wd|phrase)?|pwd|secret|token|key|sig)(?i:_base|_?\d{1,2})?(?![A-Za-z0-9_])"
)
# A plain `key` is mostly a dictionary's, and `bypass` is no password.
_SECRET_KEY = re.compile(
    r"(?:api|auth|access|secret|service|account|client|priv(?:ate)?|signing|encryption|jwt|master|app)[_.-]?\Z",
    re.IGNORECASE,
)
_LITERAL = r"""(?:[bru@]|[\w.:]{1,24}\((?:default=)?)?\\?["'`](?P<value>[^\s"'`\\]{6,512}+)\\?["'`]"""
_TYPE = r"(?:\??:[ ]?(?:&'static )?[\w.&|?\[\]<>, ]{1,40}|[ ](?:As )?(?:[sS]tring|\[\]byte)|\[\d{0,4}\])"
# The last way is for a value that a formatter moved to a line of its own.
_ASSIGNED = re.compile(
    rf"(?:{_TYPE}[ ]{{0,32}}=|[ \t]{{0,32}}:=|[ ]?=(?=[ ]?(?:\(?\r?\n|[br]['\"]|\\['\"])))"
    rf"[ ]?\(?\s{{0,80}}+{_LITERAL}"
)
_OTHERWISE = re.compile(
    r"""["'\])]{0,3}+\s{0,80}+(?:\|\|=?|\?\?=?|\?:|or\b|\.(?:unwrap_or|orElse)(?:_else)?\((?:\|_\|)?)"""
    rf"\s{{0,80}}+{_LITERAL}"
)
_LOOKUP = re.compile(
    r"""(?:get|env|fetch|config|default|define)[\w<>]{0,24}\(\s{0,80}["'][\w.:-]{0,64}\Z""", re.IGNORECASE
)
_DEFAULT = re.compile(rf"""["'],\s{{0,80}}+(?:default(?:Value)?[ ]?[=:][ ]?)?{_LITERAL}""")
_DEFAULT_BLOCK = re.compile(rf"""["']\)[ ]?\{{[ ]?{_LITERAL}[ ]?\}}""")
# What is masked is hidden from review, so without quotes it holds nothing that a shell would act on.
_UNQUOTED = r"(?P<value>[\w+/.!@#%^*~-]{6,512}+={0,2})"
_IN_XML = re.compile(rf"""(?:>|"[ ]+value="){_UNQUOTED}(?:</|"[ ]?/?>)""")
_XML_NAME = re.compile(r"""(?:<|[ ](?:key|name)=")[\w.:-]{0,64}\Z""")
_IN_DOCKERFILE = re.compile(rf"""[ ]+"?{_UNQUOTED}"?[ ]*$""", re.MULTILINE)
_DOCKER_NAME = re.compile(r"(?:\A|\n)ENV[ ]+\w{0,64}\Z")
_EXPANSION = re.compile(r"\$\{[\w.-]{0,64}\Z")
_EXPANSION_DEFAULT = re.compile(r""":[-=]?+(?!\?)(?P<value>[^\s"'{}]{6,512}+)\}""")
# What stands before a name, and what then follows it.
_SETTINGS = (
    (_LOOKUP, _DEFAULT),
    (_LOOKUP, _DEFAULT_BLOCK),
    (_EXPANSION, _EXPANSION_DEFAULT),
    (_XML_NAME, _IN_XML),
    (_DOCKER_NAME, _IN_DOCKERFILE),
)
_CONNECTION = re.compile(
    r"\b(?:server|data source|host|user(?: ?id|name)?|uid|database|dbname|endpoint)=|jdbc:", re.IGNORECASE
)
_IN_CONNECTION = re.compile(r"""[ ]?=[ ]?['{]?(?P<value>[^\s;"'`<>|\\{}]{6,512}+)(?![|>{])""")
_QUERY = re.compile(r"(?:[?&]|&amp;)[\w-]{0,32}\Z")
_PARAMETER = re.compile(r"=(?P<value>[\w.~%!*+/=@-]{8,2048}+)(?![({$])")
# These say where a listing goes on, or prove where a form came from.
_NO_CREDENTIAL = re.compile(r"(?:page|next|continuation|csrf|xsrf)[_-]?\Z", re.IGNORECASE)
_REACH = 200


def _value_after(text: str, name: re.Match[str]) -> re.Match[str] | None:
    start, end = name.span()
    word, before = name[0].lower(), text[max(start - _REACH, 0) : start]
    if word.startswith("key") and not _SECRET_KEY.search(before[-16:]):
        return None
    if (name[0] in ("pass", "sig") and before[-1:].isalpha()) or _NO_CREDENTIAL.search(before[-16:]):
        return None
    if (found := _PARAMETER.match(text, end)) and _QUERY.search(before[-40:]):
        return None if before.endswith("badge.svg?") else found
    if word.startswith("sig"):
        return None
    for lead, value in _SETTINGS:
        if (found := value.match(text, end)) and lead.search(before):
            return found
    if (found := _IN_CONNECTION.match(text, end)) and _is_connection_string(before, found):
        return found
    return _ASSIGNED.match(text, end) or _OTHERWISE.match(text, end)


def _is_connection_string(before: str, value: re.Match[str]) -> bool:
    """`connect(host=name, password=pass1)` is code, so the fields must be joined as a driver joins them."""
    before = before.rpartition("\n")[2]
    after = value.string[value.end() : value.end() + _REACH].partition("\n")[0]
    is_joined = before.rstrip().endswith(";") or after.startswith(";") or "dbname=" in before + after
    is_code = value["value"].endswith((",", ")")) or " " in value[0]
    return (
        is_joined and not (is_code and not before.endswith(";")) and bool(_CONNECTION.search(before + after))
    )


def assigned_spans(text: str) -> Iterator[Span]:
    """Only values that could be passwords, and so never code. A plain `name = "value"` is not among them."""
    for name in _NAME.finditer(text):
        if found := _value_after(text, name):
            value = found["value"]
            if could_be_password(value) or (value.startswith("django-") and DJANGO_KEY.fullmatch(value)):
                yield found.span("value")
