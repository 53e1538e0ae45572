"""Quick patterns, one of which matches every line that holds a secret."""

import re

WORD = re.compile(
    r"(?<![\w+/=.:-])(?=[A-Za-z_+/=.:-]*+\d|[\w+/=.:-]*?(?:A[KS]IA|hf_))[\w+/=.:-]{20,4096}+", re.ASCII
)
KEYWORD = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|auth|access|service|account|client|priv(?:ate)?)[_-]?key)"
    r"""(?=\w{0,32}["'\]]{0,2}\s{0,32}(?::=|[:=]=?>?)\s{0,32}["'`]?[^\s"'`]{0,200}[\d!@#$%^&*])""",
    re.IGNORECASE,
)
URL_PASSWORD = re.compile(r"""://[^\s:/@"']{0,128}+:([^\s/@"']{1,256}+)@([\w.-]+)""")


def may_hold_secret(line: str) -> bool:
    return bool(WORD.search(line) or KEYWORD.search(line) or URL_PASSWORD.search(line))
