"""Masks secrets. No pattern backtracks far, and none adds or removes a line.

The exits call this, so that nothing else need remember to: the model client, GitHub's client, `commit_tree`,
`write_report`, and `plaintext`, through which all text for a log, a terminal or Markdown passes.
"""

import json
import re
import threading
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from autoresearch.text.assignments import assigned_spans
from autoresearch.text.credentials import credential_spans, merge_spans
from autoresearch.text.encoded import Span
from autoresearch.text.literals import Literals, stands_alone
from autoresearch.text.plausibility import DJANGO_KEY, could_be_password

SECRET = "[REDACTED_SECRET]"

_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|auth)[_-]?key)"
_VALUE = r"[\w+/=.!@#%^&*~-]"
_QUOTED = re.compile(
    rf"""(?P<lead>(?P<name>{_NAME})["'\]]{{0,2}}(?::\ ?\w{{1,12}})?[ \t]{{0,32}}(?::=|=>|[:=])[ \t]{{0,32}}
        (?P<quote>["']))(?P<value>[^\s"']{{6,512}}+)(?=(?P=quote))""",
    re.VERBOSE | re.IGNORECASE,
)
# What is masked is hidden from review, so nothing that could run or refer to a variable is.
_ACTS = re.compile(r"^[$%<{;,)]|\$[({]|`|\{\{|\w\(")
_BARE = re.compile(
    rf"(?P<lead>{_NAME}(?:=|[ ]{{0,8}}[:=] {{1,8}}))(?P<value>{_VALUE}{{8,512}}+)(?![^\s\"'`])", re.IGNORECASE
)
_IN_URL = re.compile(
    r"(://[^\s:/@]{0,128}+:)(?![$%{<\[]|(?:pass|password|pwd|secret)@)[\w.~%!*+=^#-]{3,256}+(?=@)"
)
_IN_HEADER = re.compile(r"(\b(?:Bearer|Basic) )(?=[A-Za-z_+/.-]{0,64}\d)[\w+/.-]{20,}+=*")
_WIDER_NAME = (
    rf"(?:{_NAME}|(?<![a-z])(?:pass|pwd)|(?:service|account|client|priv)[_-]?key)(?:_base|_?\d{{1,2}})?"
)
# These are too common to go by the name alone, so the value has to look like a password too. Without
# quotes it must end the line, as in a settings file, and hold nothing that a shell would act on.
_LOOSELY_NAMED = re.compile(
    rf"""(?P<lead>{_WIDER_NAME}["'\]]{{0,2}}[ \t]{{0,32}}(?::=|=>|[:=])[ \t]{{0,32}}(?P<quote>["'])?)
        (?P<value>(?(quote){_VALUE}{{8,512}}+(?=["'])|[\w+/=!@#%~-]{{8,512}}+(?=\s*+$)))""",
    re.VERBOSE | re.IGNORECASE,
)
# Whatever the patterns above match holds one of these. Trying only such lines is ten times quicker.
_CLUES = ("pass", "pwd", "secret", "token", "key", "://", "sig=", "bearer ", "basic ")

# What a scanner has shown to be secret, though it may have no form that we would know. Like a runner's
# list of masked values, this is for the whole process: masking too much elsewhere does no harm.
_SHORTEST_HIDDEN = 6
_hidden: list[Literals] = []
_hiding = threading.Lock()


def hide(values: Iterable[str]) -> None:
    lines = {line.strip() for value in values for line in value.split("\n")}
    wanted = {line for line in lines if len(line) >= _SHORTEST_HIDDEN and not line.startswith("-----")}
    with _hiding:
        _hidden[:] = [Literals(wanted.union(*(known.values for known in _hidden)))]


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _mask_quoted(found: re.Match[str]) -> str:
    value = found["value"]
    if _ACTS.search(value) and not DJANGO_KEY.fullmatch(value):
        return found[0]
    # `token = "identifier"` is a lexer's, and `password = "DB_PASSWORD"` names a variable.
    is_password = found["name"].lower().startswith("pass") and "pass" not in value.lower()
    return found["lead"] + SECRET if is_password or _digits(value) or len(value) >= 32 else found[0]


def _mask_bare(found: re.Match[str]) -> str:
    value = found["value"]
    # `token: OAuth2Token` and `token=self.sha256` are code.
    is_code = all(map(str.isidentifier, value.split("."))) and ("." in value or _digits(value) < 3)
    if "= " in found["lead"]:
        return found["lead"] + SECRET if len(value) >= 20 and _digits(value) and not is_code else found[0]
    in_env_file = found["lead"].isupper() and _digits(value) > 0
    return found["lead"] + SECRET if in_env_file or (_digits(value) and not is_code) else found[0]


def _mask_loosely_named(found: re.Match[str]) -> str:
    # `client_key = user2Key` and `token = position+1000` are code.
    value = found["value"]
    is_literal = found["quote"] or (_digits(value) >= 3 and not re.search(r"[+/-]\d+$", value))
    return found["lead"] + SECRET if is_literal and could_be_password(value) else found[0]


def _mask_line(line: str) -> str:
    line = _BARE.sub(_mask_bare, _QUOTED.sub(_mask_quoted, line))
    line = _LOOSELY_NAMED.sub(_mask_loosely_named, line)
    return _IN_HEADER.sub(rf"\1{SECRET}", _IN_URL.sub(rf"\1{SECRET}", line))


def _mask_spans(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in merge_spans(spans):
        pieces += [text[done:start], SECRET]
        done = end
    return "".join([*pieces, text[done:]])


def mask_credentials(text: str, only: Collection[str] | None = None) -> str:
    """What cannot be anything but a credential, such as a provider's token or a private key."""
    spans = credential_spans(text)
    return _mask_spans(text, (span for span in spans if only is None or text[slice(*span)] in only))


def _mask_known(text: str) -> str:
    text = mask_credentials(text)
    lowered = text.lower()
    clues = [clue for clue in _CLUES if clue in lowered]
    if not clues:
        return text
    text = _mask_spans(text, assigned_spans(text))
    lines = zip(text.split("\n"), lowered.split("\n"), strict=True)
    return "\n".join(_mask_line(line) if any(map(low.__contains__, clues)) else line for line, low in lines)


# Reports repeat the same titles, advice and paths for each finding, and in each format.
_mask_repeated = lru_cache(maxsize=4096)(_mask_known)
_LONGEST_REPEATED = 10_000


def mask_known(text: str) -> str:
    """Credentials, and values that the words before them show to be secret."""
    return _mask_repeated(text) if len(text) <= _LONGEST_REPEATED else _mask_known(text)


def mask_secrets(text: str) -> str:
    """Those, and the values that a scanner has found."""
    text = mask_known(text)
    found = (occurrence for known in _hidden for occurrence in known.occurrences(text))
    return _mask_spans(text, [(at, at + len(value)) for at, value in found if stands_alone(text, at, value)])


def mask_data(data: Any, spare: Collection[str] = ()) -> Any:
    """Each string of a JSON value, apart from those under the keys in `spare`.

    What a scanner has found is left to whoever wrote the text, as a weak password may equal a path or a name.
    """
    if isinstance(data, dict):
        return {key: part if key in spare else mask_data(part, spare) for key, part in data.items()}
    if isinstance(data, list | tuple):
        return [mask_data(part, spare) for part in data]
    return mask_known(data) if isinstance(data, str) else data


def mask_json(text: str) -> str:
    """Value by value, since a pattern could match across the syntax. Unchanged if it holds no secret."""
    data = json.loads(text)
    if (masked := mask_data(data)) == data:
        return text
    return json.dumps(masked, indent=2) + "\n" if "\n" in text else json.dumps(masked)
