"""Finds HTTP routes in the two ways frameworks declare them: a decorator, or a call that registers a handler.

Prefixes and guards are seen on the handler and its class, not on groups or mounted routers.
"""

import re
from bisect import bisect_right
from itertools import islice

from tree_sitter import Node

from autoresearch.repo.symbols.definitions import Placed
from autoresearch.repo.symbols.flows import REQUEST
from autoresearch.repo.symbols.nodes import CallSite, Source, ancestors, call_at, first_line
from autoresearch.repo.symbols.values import Route

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_SPELLINGS = ("{lower}", "{upper}", "{title}", "{title}Mapping", "Http{title}", "Map{title}")
_ANY = (
    "all any Any route Route api_route add_url_rule Handle HandleFunc RequestMapping path re_path resources"
)
_METHODS = dict.fromkeys(_ANY.split(), "ANY") | {
    spelling.format(lower=verb, upper=verb.upper(), title=verb.title()): verb.upper()
    for verb in _VERBS
    for spelling in _SPELLINGS
}
# Where a file shows one of these, it is a table of routes, whose paths need no leading slash.
_TABLES = re.compile(rb"urlpatterns|routes\.draw|Route::")
_CLIENT = re.compile(r"(?i).*(client|axios|requests?|session|cache|agent|service|svc)|https?|cy|\$|")
_PATH = re.compile(r"""(?:(?:value|path) ?= ?)?\{? ?r?(?:["'`](?:([A-Z]+) )?([^"'`]*)["'`]|:(\w+))""")
_LISTED = re.compile(r"(?:methods? ?= ?|\.Methods)[\[({]?([^\])}]*)")
_CHAINED = re.compile(r"(?: ?(?:\.|->)(?:Methods|middleware|name|Require\w+|With\w+)\([^()]*\))+")
_VERB = re.compile(rf"(?i)(?:\b|(?<=Method))({'|'.join(_VERBS)})\b")
_PREFIX = re.compile(r"""(?:RequestMapping|Route|Controller)\((?:(?:value|path) ?= ?)?["']([^"']*)""")
_GUARD = re.compile(
    r"(?i)auth(?!or(?!i[sz]))|login_?required|require_?(login|admin|role|user)|permission|jwt|guard|secured"
    r"|roles_?allowed|current_?(active_)?user|admin_required|verify_?token"
)
_PARAMETER = re.compile(r"[<{](?:\w+:(?=\w+>))?(\w+)|/:(\w+)")
_MOST_ROUTES = 500


def routes_of(
    language: str, uses: list[tuple[str, Node]], placed: list[Placed], source: Source
) -> tuple[Route, ...]:
    named = [(name, node) for name, node in uses if name in _METHODS]
    is_table = bool(named and _TABLES.search(source.data))
    found = (_route(name, node, language, is_table, placed, source) for name, node in named)
    return tuple(islice(filter(None, found), _MOST_ROUTES))


def _route(
    name: str, node: Node, language: str, is_table: bool, placed: list[Placed], source: Source
) -> Route | None:
    call = call_at(node, source)
    if call is None:
        return None
    arguments = [source.of(argument) for argument in call.arguments]
    literal = _PATH.match(arguments[0]) if arguments else None
    path = (literal[2] or literal[3] or "") if literal else ""
    started = bisect_right(placed, node.start_byte, key=lambda one: one.start)
    if started and node.start_byte < (handler := placed[started - 1]).head:
        # `@patch("a.b")` is a mock, and a class's own decorator is only a prefix.
        is_mock = name.islower() and not (literal and path[:1] in ("/", ""))
        if is_mock or handler.definition.kind not in ("function", "method"):
            return None
        return _decorated(name, call, path, handler, source)
    if literal is None or not _registers(name, call, path, language, is_table):
        return None
    chain = _CHAINED.match(source.between(call.node.end_byte, call.node.end_byte + 400))
    chained = chain[0] if chain else ""
    rest = arguments[1:]
    target = next((text for text in reversed(rest) if not re.match(r"(?!to:)\w+ ?[=:](?![>:])", text)), "")
    is_inline = bool(re.search(r"^async\b|\b(func|function)\b|\) ?=>|^\w+ ?=>|\|", target))
    # A wrapper guards its handler, but a handler named `authorize` guards nothing.
    wrappers = [text for text in rest if text != target] + (
        [] if is_inline else re.findall(r"\b\w+\(", target)
    )
    listed = _LISTED.search(" ".join([*rest, chained]))
    verbs = listed[1] if listed else target.rpartition("(")[0] if name == "route" else ""
    return Route(
        method=literal[1] or _method(name, verbs),
        path=path,
        line=first_line(node),
        handler="" if is_inline else target.removeprefix("to: ").strip("\"'"),
        guard=_guard(" ".join([*wrappers, chained])),
        inputs=_inputs(path, source.between(node.start_byte, call.node.end_byte, 4000)),
    )


def _registers(name: str, call: CallSite, path: str, language: str, is_table: bool) -> bool:
    """Tells `app.get("/users", list)` from a request to that address, or a look-up in a map."""
    if name in ("path", "re_path", "resources"):
        return is_table
    if language == "ruby":
        has_block = call.node.child_by_field_name("block") is not None
        return not call.receiver and (is_table or (has_block and path.startswith("/")))
    if len(call.arguments) < 2 or not (path.startswith("/") or call.receiver == "Route"):
        return False
    if name.lower() not in (*_VERBS, "all", "any"):
        return True
    # The answer to a request is awaited, returned or kept; a registration stands alone.
    above = next(
        (n for n in ancestors(call.node) if not re.search("call|member|selector", n.type)), call.node
    )
    is_data = re.search("object|string|literal_value|composite|nil", call.arguments[-1].type)
    stands_alone = above.type == "expression_statement" and not is_data
    return language != "python" and stands_alone and not _CLIENT.fullmatch(call.receiver)


def _decorated(name: str, call: CallSite, path: str, handler: Placed, source: Source) -> Route:
    own = source.between(handler.start, handler.head, 1000)
    inherited = source.between(handler.parent.start, handler.parent.head, 1000) if handler.parent else ""
    if prefix := _PREFIX.search(inherited):
        path = "/".join(filter(None, [prefix[1].rstrip("/"), path.lstrip("/")]))
    listed = _LISTED.search(source.of(call.node))
    parameters = " ".join(
        re.findall(r"(?:Depends|Security)\(\w+|\bCurrentUser\b", handler.definition.signature)
    )
    return Route(
        method=_method(name, listed[1] if listed else "get" if name == "route" else ""),
        path=path or "/",
        line=first_line(call.node),
        handler=handler.definition.qualified,
        guard="" if "AllowAnonymous" in own else _guard(f"{own} {parameters} {inherited}", quoted=False),
        inputs=_inputs(path, source.between(handler.head, handler.end, 4000)),
    )


def _method(name: str, listed: str) -> str:
    return ", ".join(dict.fromkeys(verb.upper() for verb in _VERB.findall(listed))) or _METHODS[name]


def _guard(text: str, *, quoted: bool = True) -> str:
    """`quoted` says whether a string counts: it does in `middleware("auth")`, not in `@get("/auth")`."""
    words = re.findall(r"[\w.]+", text if quoted else re.sub(r"\"[^\"]*\"|'[^']*'", "", text))
    return next((word.strip(".") for word in words if _GUARD.search(word)), "")


def _inputs(path: str, body: str) -> tuple[str, ...]:
    parameters = [f"param:{braced or colon}" for braced, colon in _PARAMETER.findall(path)]
    return tuple(dict.fromkeys(parameters + REQUEST.findall(body)))
