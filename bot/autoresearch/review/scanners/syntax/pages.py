"""Tells whether a browser will take a response for HTML."""

import re
from typing import Literal

from autoresearch.review.scanners.syntax.sketches import NEXT, OR, REQUEST, UNKNOWN

_MARKUP = re.compile(r"</?[a-zA-Z][\w-]{0,20}+[\s>/]|<!(?i:doctype)")
_TYPE = r"(?:type|mime)\w{0,4}\W{1,8}"
_DECLARES_HTML = re.compile(rf"text/html|{_TYPE}html\b|HTMLResponse", re.IGNORECASE)
_DECLARES_OTHER = re.compile(
    rf"{_TYPE}(?:text/(?!html)|application/(?!xhtml)|image/(?!svg)|(?:text|txt|json)[\"'])"
    r"|as_attachment|attachment[;(]",
    re.IGNORECASE,
)
_ROUTE = re.compile(r"@(?:[\w.]+\.)?(route|get|post|put|patch|delete|errorhandler)\(")
_SENDS_JSON = re.compile(r"(?:from|import) (?:fastapi|starlette|litestar|ninja|chalice|sanic)\b")
_SENDS_HTML = re.compile(r"(?:from|import) (?:flask|quart|bottle)\b")
_OBJECT = re.compile(r"json|(?:\.(?:body|query|params|headers|cookies|args|form|values|data|files))$|getlist")


def has_markup(sketch: str) -> bool:
    return bool(_MARKUP.search(sketch))


def _is_text(sketch: str, sources: set[str]) -> bool:
    """A list or a whole parsed body is sent as JSON."""
    if NEXT in sketch:
        return False
    is_built = any(
        value not in ("", "0", REQUEST, UNKNOWN) and REQUEST in value for value in sketch.split(OR)
    )
    return is_built or has_markup(sketch) or not any(map(_OBJECT.search, sources))


def framework(file: str) -> Literal["html", "json", ""]:
    """What a Python file's framework makes of a string that a view returns."""
    return "html" if _SENDS_HTML.search(file) else "json" if _SENDS_JSON.search(file) else ""


def view_default(decorators: str, sends: str) -> str:
    """When a string that a Python function returns is HTML."""
    if "HTMLResponse" in decorators:
        return "always"
    route = _ROUTE.search(decorators)
    if sends == "html":
        return "by default" if route else "if markup"
    return "by default" if route and route[1] == "route" and not sends else ""


def declared_type(code: str) -> Literal["html", "other", ""]:
    return "html" if _DECLARES_HTML.search(code) else "other" if _DECLARES_OTHER.search(code) else ""


def is_html(when: str, declared: str, sketch: str, sources: set[str]) -> bool:
    if when in ("always", ""):
        return bool(when)
    if declared or when == "by default":
        return declared != "other" and _is_text(sketch, sources)
    return when == "if markup" and has_markup(sketch)
