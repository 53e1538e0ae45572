"""Quick patterns, one of which matches every line that holds a secret."""

import re

WORD = re.compile(r"[\w+/=.:-]{20,}+", re.ASCII)
# Every known format holds one of these. Trying them first is ten times quicker than trying the formats.
FORMAT_MARK = re.compile(
    r"""A(?:[KSB]IA|CCA|3T|Iza|ccountKey=)|gh[pousr]_|github_pat_|gl[a-z]{2,5}-|GR1348941|GOCSPX-|SG\.|eyJ
      | sk-|k_live_|whsec_|npm_|hf_|xox|XOX|xapp-|_v1_|dckr_|shp..\_|hv[sb]\.|pypi-|sq0csp-|-us\d|hooks[./]
      | \.[\w-]{6}\.[\w-]{27}|:(?<=\d{8}:)""",
    re.VERBOSE | re.ASCII,
)
KEYWORD = re.compile(
    r"(?=[acpst])"
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|auth|access|service|account|client|priv(?:ate)?)[_-]?key)"
    r"""(?=\w{0,32}["'\]]{0,2}\s{0,32}(?::=|[:=]=?>?)\s{0,32}["'`]?[^\s"'`]{0,200}[\d!@#$%^&*])""",
    re.IGNORECASE,
)
URL_PASSWORD = re.compile(r"""://[^\s:/@"']{0,128}+:([^\s/@"']{1,256}+)@([\w.-]+)""")
_ESCAPED = re.compile(r"\\|%[0-7]|&[#qa]")


def may_hold_secret(line: str) -> bool:
    return any(clue.search(line) for clue in (WORD, KEYWORD, URL_PASSWORD, _ESCAPED))
