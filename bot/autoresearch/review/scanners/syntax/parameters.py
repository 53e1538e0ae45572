"""Tells what a function's parameter holds, from its type and the function's route."""

import re

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax.sketches import REQUEST, UNKNOWN

_HARMLESS_TYPE = re.compile(
    r"(?:Optional\[|Annotated\[)?"
    r"(?:u?int\d*|float\d*|bool(?:ean)?|long|double|number|Integer|Long|(?:uuid\.)?UUID|Literal)\b"
)
_TEXT_TYPE = re.compile(r"\b[sS]tr(?:ing)?\b")
_BOUND = re.compile(
    r"@(?:Request(?:Param|Header|Body)|PathVariable|CookieValue|(?:Query|Path|Form|Header)Param"
    r"|Query|Param|Body|Headers)\b"
)
_CONSTRAINED = re.compile(r"Depends\(|Security\(|pattern=|regex=|@Pattern|Parse\w{1,80}Pipe")
_ROUTE = re.compile(r"""@[\w.]+\.(?:route|api_route|get|post|put|patch|delete)\(\s*["'](/[^"']*|)["']""")


def _routes(function: SgNode) -> list[str]:
    decorators = (node.text() for node in function.prev_all() if node.kind() == "decorator")
    return [route[1] for route in map(_ROUTE.match, decorators) if route]


def sketch_parameter(function: SgNode, parameter: SgNode, name: str) -> str:
    declared = parameter.field("type")
    kind = declared.text().lstrip(": ") if declared else ""
    routes = _routes(function)
    path = " ".join(routes)
    word = re.escape(name)
    if _HARMLESS_TYPE.match(kind) or re.search(rf"<(?:int|float|uuid|any\(.{0, 500}?\)):{word}>", path):
        return "0"
    if _CONSTRAINED.search(parameter.text()) or (kind and not _TEXT_TYPE.search(kind)):
        return UNKNOWN
    # An untyped parameter that is not in the path may be supplied by another decorator.
    in_path = re.search(rf"[<{{:]{word}[>}}:]", path)
    return REQUEST if in_path or (routes and kind) or _BOUND.search(parameter.text()) else UNKNOWN
