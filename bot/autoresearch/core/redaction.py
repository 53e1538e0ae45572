"""Masks secrets and personal data. No pattern backtracks far, and none adds or removes a line."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Address

SECRET = "[REDACTED_SECRET]"

_KNOWN_FORMAT = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | gh[pousr]_[\w-]{20,}+(?:\.[\w-]++){0,2}
      | (?:github_pat_|glpat-|sk-ant-|sk-proj-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|pypi-AgE)[\w-]{16,}
      | (?:sk-|npm_|hf_)[A-Za-z0-9]{32,}
      | AIza[\w-]{35}
      | SG\.[\w-]{16,}+\.[\w-]{16,}
      | eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----)((?:[^-]++|-(?!----))*+)")
# Only the key's own text goes, so that code cannot be hidden between two header lines.
_KEY_TEXT = re.compile(r"[A-Za-z0-9+/]{24,}+=*|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]++=*+(?=(?:\\n|\s){1,64}\Z)")
_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|auth)[_-]?key)"
_VALUE = r"[\w+/=.!@#%^&*~-]"
_QUOTED = re.compile(
    rf"""(?P<lead>(?P<name>{_NAME})["'\]]{{0,2}}(?::\ ?\w{{1,12}})?[ \t]{{0,32}}(?::=|=>|[:=])[ \t]{{0,32}}
        (?P<quote>["']))(?P<value>[^\s"']{{6,512}}+)(?=(?P=quote))""",
    re.VERBOSE | re.IGNORECASE,
)
# What is masked is hidden from review, so nothing that could run or refer to a variable is.
_ACTS = re.compile(r"^[$%<{;,)]|\$[({]|`|\{\{|\w\(")
_DJANGO_KEY = re.compile(r"[a-z0-9!@#$%^&*()_=+-]{50,}")
_BARE = re.compile(
    rf"(?P<lead>{_NAME}(?:=|[ ]{{0,8}}[:=] {{1,8}}))(?P<value>{_VALUE}{{8,512}}+)(?![^\s\"'`])", re.IGNORECASE
)
_IN_URL = re.compile(
    r"(://[^\s:/@]{0,128}+:)(?![$%{<\[]|(?:pass|password|pwd|secret)@)[\w.~%!*+=^#-]{3,256}+(?=@)"
)
_IN_HEADER = re.compile(r"(\b(?:Bearer|Basic) )(?=[A-Za-z_+/.-]{0,64}\d)[\w+/.-]{20,}+=*")
# Whatever the patterns above match holds one of these. Trying only such lines is ten times quicker.
_CLUES = (
    *(
        "akia",
        "asia",
        "ghp_",
        "gho_",
        "ghu_",
        "ghs_",
        "ghr_",
        "github_pat_",
        "glpat-",
        "sk-",
        "xox",
        "k_live_",
    ),
    *("k_test_", "whsec_", "pypi-", "npm_", "hf_", "aiza", "sg.", "eyj", "pass", "secret", "token", "key"),
    *("://", "bearer ", "basic "),
)

_EMAIL = re.compile(r"(?<![\w.+%-])[+-]?+(\w[\w.+%-]{0,63}+)@((?:[A-Za-z0-9-]{1,63}+\.){1,8}+([a-z]{2,6}))\b")
_URL_USER = re.compile(r"://[^\s/]*\Z")
_MAIL_DOMAINS = {"com", "org", "net", "edu", "gov", "info", "dev", "app", "biz", "xyz", "cloud", "email"}
_PHONE = re.compile(r"(?<![\w.-])(?:\+\d{1,3}[ -])?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}(?![\w-]|\.\d)")
_ADDRESS = re.compile(r"(?<![\w.])(?<!==)(?<!ersion )(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d|/\d)")


# What a scanner has shown to be secret, though it may have no form that we would know. Like a runner's
# list of masked values, this is for the whole process: masking too much elsewhere does no harm.
_SHORTEST_HIDDEN = 6
_hidden: list[str] = []


def hide(values: Iterable[str]) -> None:
    lines = {line.strip() for value in values for line in value.split("\n")}
    _hidden[:] = sorted(
        {*_hidden, *(s for s in lines if len(s) >= _SHORTEST_HIDDEN and not s.startswith("-----"))},
        key=len,
        reverse=True,
    )


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _mask_quoted(found: re.Match[str]) -> str:
    value = found["value"]
    if _ACTS.search(value) and not _DJANGO_KEY.fullmatch(value):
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


def _mask_line(line: str) -> str:
    line = _BARE.sub(_mask_bare, _QUOTED.sub(_mask_quoted, _KNOWN_FORMAT.sub(SECRET, line)))
    return _IN_HEADER.sub(rf"\1{SECRET}", _IN_URL.sub(rf"\1{SECRET}", line))


def mask_secrets(text: str) -> str:
    """For prompts: a reviewer needs addresses, but never a credential."""
    text = _PRIVATE_KEY.sub(lambda key: key[1] + _KEY_TEXT.sub(SECRET, key[2]), text)
    for value in _hidden:
        if value in text:
            # A weak password can be part of a name elsewhere.
            text = re.sub(
                re.escape(value) if len(value) >= 16 else rf"(?<!\w){re.escape(value)}(?!\w)", SECRET, text
            )
    lowered = text.lower()
    clues = [clue for clue in _CLUES if clue in lowered]
    if not clues:
        return text
    lines = zip(text.split("\n"), lowered.split("\n"), strict=True)
    return "\n".join(_mask_line(line) if any(map(low.__contains__, clues)) else line for line, low in lines)


def _mask_email(found: re.Match[str]) -> str:
    user, domain, ending = found.groups()
    in_url = _URL_USER.search(found.string, max(found.start() - 140, 0), found.start())
    if (
        in_url
        or user == "git"
        or domain.startswith("example.")
        or not (len(ending) == 2 or ending in _MAIL_DOMAINS)
    ):
        return found[0]
    return "[REDACTED_EMAIL]"


def _mask_address(found: re.Match[str]) -> str:
    try:
        address = IPv4Address(found[0])
    except ValueError:
        return found[0]
    names_no_host = (
        address.is_unspecified or address.is_loopback or address.is_link_local or address.is_reserved
    )
    return found[0] if names_no_host else "[REDACTED_IP]"


def redact(text: str) -> str:
    """For everything that we write: secrets, email addresses, phone numbers and hosts' addresses."""
    text = _EMAIL.sub(_mask_email, mask_secrets(text))
    return _ADDRESS.sub(_mask_address, _PHONE.sub("[REDACTED_PHONE]", text))
