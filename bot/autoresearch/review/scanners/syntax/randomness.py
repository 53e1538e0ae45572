"""Tells whether a random value becomes a secret, going by the names that it is given."""

import re
from itertools import islice

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax.nodes import as_call, field, span
from autoresearch.review.scanners.syntax.options import setting
from autoresearch.review.scanners.syntax.scopes import Scopes

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|2")
_SECRET = re.compile(
    r"""\b(?: token|secret|pass(?:word|wd|code|phrase)|pwd|t?otp|nonce|salt|csrf|xsrf|pin|sid|iv|cookie
           | apikey|sessionid|remember\ me|code\ verifier
           | (?:api|secret|session|access|signing|encryption|private|reset|auth|license|aes|hmac)\ key
           | (?:session|sess|reset)\ id | (?:oauth|auth|csrf)\ state | (?:reset|magic)\ (?:link|url)
           | (?:reset|verif\w*|confirm\w*|auth\w*|activation|recovery|backup|invit\w*|login|security|access
               |sms|mfa|fa|factor|time|otp|pin)\ codes?
        )(?:\ (?:value|str|string|hex|bytes|chars|digits|id|number))?(?:\ for\ [\w ]++)?$""",
    re.VERBOSE,
)
_HARMLESS = re.compile(
    r"\b(?:fake|mock|dummy|sample|demo|test|next|mask|pad|cancel\w*|lock|render|delay|jitter|sleep|wait"
    r"|timeout|backoff|ttl|expir\w*|interval|colou?r|vocab\w*|fortune|map)\b"
)
# Picking one of several secrets makes no new one.
_POOL = re.compile(r"\b(?:tokens|keys|secrets|passwords|cookies|pool|vocab\w*|words|candidates)$")
_PURPOSE = re.compile(r"\b(?:reset|verif\w*|otp|login|auth\w*|password|mfa|factor|confirm\w*|oauth)\b")
_HOPS = 3
_MOST_NAMES = 20


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name[:200])).lower()


def _function_name(function: SgNode) -> str:
    name = function.field("name") or ((parent := function.parent()) and field(parent, "name", "key", "left"))
    return name.text() if name else ""


def _receivers(node: SgNode, scopes: Scopes) -> list[str]:
    """The names that the expression around the node is given."""
    names = []
    for parent in islice(node.ancestors(), 30):
        kind = parent.kind()
        if kind == "return_statement" or (kind == "arrow_function" and node.kind() != "statement_block"):
            names.append(_function_name(scopes.around(node)[0]))
        if parent.field("arguments"):
            call = as_call(parent)
            if call.name in ("append", "push"):
                names.append(call.on)
            elif re.fullmatch(r"set_?(?:password|cookie)|cookie", call.name, re.IGNORECASE):
                names.append(call.arguments[0].text() if call.arguments[1:] else call.name)
        elif not parent.field("operator") or "assignment" in kind:
            names += [given.name] if kind != "for_in_clause" and (given := setting(parent)) else []
        if kind.endswith(("_statement", "_declaration")) and not (
            kind == "return_statement" and not names[-1]
        ):
            break
        node = parent
    return list(filter(None, names))


def becomes_secret(call: SgNode, scopes: Scopes) -> bool:
    if any(_POOL.search(_words(argument.text())) for argument in as_call(call).arguments[:1]):
        return False
    scope = scopes.around(call)[0]
    function = _words(_function_name(scope))
    by_purpose = {"code", "state"} if _PURPOSE.search(function) else set()
    by_purpose |= {"id"} if function.endswith("session") else set()
    names = _receivers(call, scopes)
    for _ in range(_HOPS):
        said = list(map(_words, names))
        if any(map(_HARMLESS.search, said)):
            return False
        if any(_SECRET.search(words) or words in by_purpose for words in said):
            return True
        uses = (
            use
            for name in dict.fromkeys(names)
            for use in scopes.uses(scope, name, span(call).start, _MOST_NAMES)
        )
        names = [name for use in islice(uses, _MOST_NAMES) for name in _receivers(use, scopes)][:_MOST_NAMES]
    return False
