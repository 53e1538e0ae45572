"""Finds credentials that are known by their form alone, wherever they stand. It takes linear time."""

import re
from collections.abc import Iterable, Iterator

from autoresearch.text.encoded import DEEPEST, ESCAPE, Span, Unescaped, encoded_texts
from autoresearch.text.plausibility import could_be_url_password, is_placeholder, reads_as_name

# What starts each provider's tokens, and what follows. They are looser than the scanner's, which must be
# sure enough to block. A test holds every format of the scanner's against them.
_PREFIXED = {
    r"A[KS]IA|ABIA|ACCA|A3T[A-Z0-9]": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    r"gh[pousr]_": r"[\w-]{20,}+(?:\.[\w-]++){0,2}|\d{1,16}_[\w-]{1,16}(?:\.[\w-]++){2}",
    r"gl(?:pat|dt|ft|soat|rtr?|cbt|imt|ptt|agent|oas)-|GR1348941": r"[\w-]{16,}+(?:(?:\.\w{2})?\.\w{9}\b)?",
    r"github_pat_|sk-(?:ant|proj|svcacct|admin)-|pypi-AgE|GOCSPX-|dckr_[op]at_|sq0csp-": r"[\w-]{16,}+",
    r"(?i:xox[abeoprs]-)|xapp-\d-": r"[\w-]{15,}+",
    r"[sr]k_(?:live|test)_|whsec_|do[opr]_v1_|shp(?:at|ca|pa|ss)_": r"[A-Za-z0-9]{16}[\w-]*+",
    r"sk-|npm_|hf_": r"[A-Za-z0-9]{32}[\w-]*+",
    r"AIza": r"[\w-]{35,}+",
    r"SG\.": r"[\w-]{16,}+\.[\w-]{16,}+",
    r"hv[sb]\.": r"[\w-]{24,}+",
}
_UNPREFIXED = (
    r"sk-[\w-]{20,200}T3BlbkFJ[\w-]{20,}+",  # OpenAI
    r"[MNO](?=[\w.-]{0,64}\d)[\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}+",  # Discord
    r"[0-9a-z]{32}-us\d[\w-]*+",  # Mailchimp
    r"\d{8,10}:(?!\w{8}(?:-\w{4}){3}-\w{12})[\w-]{35,}+",  # Telegram, and not a date with a UUID
)
# Test runners shorten a long value by taking out its middle, which leaves much of it.
_SHORTENED = r"[\w-]{4,80}+\.\.\.[\w-]{4,}+"
# Encoded data holds every short prefix sooner or later, so a token starts a word. An escape or a colour
# code may end in a letter, and is no part of the word.
_STARTS_A_WORD = (
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrtfvb0])|(?<=%[0-9A-Fa-f]{2})|(?<=\\x[0-9a-f]{2})|(?<=\\u[0-9A-Fa-f]{4})"
    r"|(?<=\[m)|(?<=\[\dm)|(?<=[\[;]\d\dm)|(?<=;\dm)|(?<=;\d{3}m)|(?<=/bot))"
)
_FORMS = [
    *(f"(?:{prefix})(?:{_SHORTENED}|{rest})" for prefix, rest in _PREFIXED.items()),
    *_UNPREFIXED,
]
_TOKEN = re.compile(f"{_STARTS_A_WORD}(?:{'|'.join(_FORMS)})", re.ASCII)
# A name in code can start as a token does, as `github_pat_from_environment` shows.
_WORDS = re.compile(r"(?:SG\.)?(?:[A-Za-z][a-z]{0,13}+\d{0,2}+(?:[_.-]{1,2}+|$))++")
_WEB_TOKEN = re.compile(r"(?<![\w-])(?>[\w-]*?(?=eyJ))(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*+)", re.ASCII)
_AFTER_A_LABEL = re.compile(
    r"""AccountKey=([A-Za-z0-9+/=]{86,}+)
      | (?i:hooks\.slack\.com/(?:services|triggers|workflows)/)(\w++(?:/\w++){2,3})
      | discord(?:app)?\.com/api/webhooks/\d{16,20}/([\w-]{60,}+)""",
    re.VERBOSE | re.ASCII,
)
# Each of those lies within such a run, and ordinary text has few.
_LONG_WORD = re.compile(r"(?<![\w.:/+=-])[\w.:/+=-]{20,}+", re.ASCII)

AWS_SECRET_KEY = re.compile(
    r"(?:aws_?secret(?:_?access)?|secret_?access)_?key\W{1,8}([A-Za-z0-9/+]{40})(?![\w/+])", re.IGNORECASE
)
_REMOTE_PASSWORD = re.compile(r"""://[^\s:/@"']{0,128}+:([^\s/@"']{6,256}+)@(?!127\.)[\w-]++\.""")
# Between two operators a shell finds a whole command, which masking would hide from review.
_COMMAND = re.compile(r"[;|&<>].*[;|&<>$]")

_KEY_MARKER = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/]{24,}+=*+")
_LAST_KEY_LINE = re.compile(
    r"""(?:(?<=\\n)|(?<![A-Za-z0-9+/\\]))[A-Za-z0-9+/]++=*+(?=(?:\\[nr]|[\s"',+>]){1,64}\Z)"""
)
_WIDEST_GAP = 200
"""Room for quoting and indentation between a key's lines, and for the headers of an encrypted key."""
_FULL_LINE = 40


def _is_name(token: str) -> bool:
    return bool(_WORDS.fullmatch(token)) or reads_as_name(token)


def _tokens(text: str) -> Iterator[Span]:
    for word in _LONG_WORD.finditer(text):
        tokens = _TOKEN.finditer(text, *word.span())
        yield from (found.span() for found in tokens if not _is_name(found[0]))
        for pattern in (_WEB_TOKEN, _AFTER_A_LABEL):
            yield from (found.span(found.lastindex or 0) for found in pattern.finditer(text, *word.span()))


def _in_context(text: str) -> Iterator[Span]:
    if "secret" in text.lower():
        yield from (found.span(1) for found in AWS_SECRET_KEY.finditer(text))
    for found in _REMOTE_PASSWORD.finditer(text):
        if could_be_url_password(found[1]) and not _COMMAND.search(found[1]):
            yield found.span(1)


def _key_lines(text: str, start: int, end: int, *, opened: bool, closed: bool) -> Iterator[Span]:
    """Only a key's own text, so that code cannot be hidden between two markers. Output that was cut may
    have lost either marker, so the lines are followed from each.
    """
    shortest = 0 if opened and closed else _FULL_LINE
    lines = [found.span() for found in _KEY_LINE.finditer(text, start, end) if len(found[0]) >= shortest]
    for reached, in_order in ((start, lines if opened else []), (end, lines[::-1] if closed else [])):
        for first, last in in_order:
            if max(first - reached, reached - last) > _WIDEST_GAP:
                break
            reached = last if first >= reached else first
            yield first, last
    ends_a_key = closed and lines and end - lines[-1][1] <= _WIDEST_GAP
    if ends_a_key and (found := _LAST_KEY_LINE.search(text, lines[-1][1], end)):
        yield found.span()


def _private_keys(text: str) -> Iterator[Span]:
    start, opened = 0, False
    for marker in _KEY_MARKER.finditer(text):
        yield from _key_lines(text, start, marker.start(), opened=opened, closed=marker[1] == "END")
        start, opened = marker.end(), marker[1] == "BEGIN"
    if opened:
        yield from _key_lines(text, start, len(text), opened=True, closed=False)


def _as_written(text: str) -> list[Span]:
    return [*_private_keys(text), *_tokens(text), *_in_context(text)]


def _escaped(text: str) -> Iterator[Span]:
    end = 0
    while escape := ESCAPE.search(text, end):
        start = text.rfind("\n", 0, escape.start()) + 1
        end = text.find("\n", escape.end()) + 1 or len(text)
        line = Unescaped(text[start:end])
        for first, last in (line.as_written(*span) for span in _as_written(line.text)):
            yield start + first, start + last


def _encoded(text: str, depth: int) -> Iterator[Span]:
    for spans, inside in encoded_texts(text) if depth < DEEPEST else ():
        if any(not is_placeholder(inside[start:end]) for start, end in credential_spans(inside, depth + 1)):
            yield from spans


def merge_spans(found: Iterable[Span]) -> list[Span]:
    """In order and apart."""
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def credential_spans(text: str, depth: int = 0) -> list[Span]:
    """In order and apart. None holds a line break. An encoded text that holds a credential counts whole."""
    return merge_spans([*_as_written(text), *_escaped(text), *_encoded(text, depth)])


def real_credentials(text: str) -> set[str]:
    """Without the examples that documentation shows."""
    return {text[start:end] for start, end in credential_spans(text) if not is_placeholder(text[start:end])}
