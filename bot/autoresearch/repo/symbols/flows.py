"""Finds outside input that reaches a sensitive call, by following assignments within one function.

It knows nothing of validation or of branches: a flow is a place to look, never a finding.
"""

import re
from itertools import islice

from tree_sitter import Node

from autoresearch.repo.symbols.nodes import Source, ancestors, call_at, first_line, walk
from autoresearch.repo.symbols.values import Flow

REQUEST = re.compile(
    r"\b(?:req|request|r|Request)(?:\.|->)(?:args|form|json|get_json|values|files|cookies|headers|data|body"
    r"|query|query_params|params|input|GET|POST|URL\.Query|URL\.Path|Body|Query|Form|Headers?"
    r"|(?:Post)?FormValue|PathValue|getParameter|getHeader)\b"
    r"|\b(?:c|ctx)\.(?:Param|PathParam|QueryParam|PostForm|FormValue|Query(?=\(\"\w+\"\)))\b"
    r"|\$_(?:GET|POST|REQUEST|COOKIE)\b|\bparams(?=\[:)"
)
_INPUT = re.compile(
    REQUEST.pattern
    + r"|\b(?:os\.(?:environ|getenv|Getenv|Args)|sys\.argv|process\.(?:env|argv)|env::(?:var|args)"
    r"|getenv|GetEnvironmentVariable|(?:ENV|ARGV|argv)(?=\[))\b"
)
_DATABASE = r"(?i).*(db|cur|cursor|conn|connection|tx|sql|pool|pdo|session|objects|knex|stmt|sequelize)"
# The kind of sink, the names called, and what their receiver must be. A bare call has an empty one.
_SINK_RULES = (
    ("SQL", "execute executemany executescript query raw Exec Query QueryRow Raw", _DATABASE),
    ("SQL", "executeQuery executeUpdate prepareStatement createNativeQuery find_by_sql mysqli_query", ".*"),
    ("SQL", "SqlCommand FromSqlRaw ExecContext QueryContext QueryRowContext sqlite3_exec", ".*"),
    ("shell", "system popen execSync shell_exec passthru spawn", "|os|IO|Kernel|std|cp|child_process"),
    ("shell", "run call check_call check_output Popen", "subprocess"),
    ("shell", "exec", "|cp|child_process|getRuntime"),
    ("shell", "Command CommandContext Start new", "exec|Process|Command"),
    ("eval", "eval unserialize", ""),
    ("eval", "load loads", "pickle|marshal|Marshal"),
    ("file", "open fopen send_file file_get_contents file_put_contents FileInputStream", "|new"),
    ("file", "sendFile readFile readFileSync writeFile writeFileSync createReadStream rmtree", ".*"),
    ("file", "open read remove Open OpenFile Create ReadFile WriteFile RemoveAll ReadAllText", "os|fs|File"),
    ("network", "get post put request Get Post NewRequest", "requests|httpx|axios|https?|HTTP"),
    ("network", "fetch urlopen", "|request"),
)
_SINKS = {
    name: [(kind, re.compile(receiver)) for kind, names, receiver in _SINK_RULES if name in names.split()]
    for _, listed, _ in _SINK_RULES
    for name in listed.split()
}
# These take a context or an HTTP method before the argument that matters.
_SECOND_ARGUMENT = re.compile(r".*Context|NewRequest|mysqli_query|sqlite3_exec")
_FUNCTION = re.compile(
    r"(?!.*(call|invocation))(.*(function|method|lambda|constructor).*|func_literal|do_block)"
)
_ASSIGNMENTS = {
    **dict.fromkeys(
        ("assignment", "augmented_assignment", "assignment_expression", "augmented_assignment_expression",
         "operator_assignment", "short_var_declaration", "assignment_statement"),
        "left",
    ),
    "variable_declarator": "name",
    "init_declarator": "declarator",
    "let_declaration": "pattern",
}  # fmt: skip
_VARIABLES = {"identifier", "variable_name", "shorthand_property_identifier_pattern"}
# Bounds that keep generated files cheap.
_LARGEST_FUNCTION = 20_000
_LARGEST_EXPRESSION = 200
_MOST_SINKS = 200

_Origin = tuple[str, ...]  # a source, then the variables it went through


def flows_of(uses: list[tuple[str, Node]], source: Source) -> tuple[tuple[Flow, ...], tuple[str, ...]]:
    """The flows, and the kinds of sink that are given anything but a constant."""
    flows: list[Flow] = []
    kinds: list[str] = []
    for name, node in uses:
        call = call_at(node, source) if name in _SINKS and len(kinds) < _MOST_SINKS else None
        if call is None:
            continue
        kind = next((kind for kind, receiver in _SINKS[name] if receiver.fullmatch(call.receiver)), None)
        # The later arguments of a query are bound parameters, which are the safe way to pass input.
        arguments = call.arguments[bool(_SECOND_ARGUMENT.fullmatch(name)) :][: None if kind == "shell" else 1]
        arguments = [a for a in arguments if not source.of(a).startswith(("env=", "cwd="))]
        if kind is None or not any(_variables(a, source) or _INPUT.search(source.of(a)) for a in arguments):
            continue
        kinds.append(kind)
        tainted = _tainted_before(call.node, source)
        if origin := next(filter(None, (_origin(a, tainted, source) for a in arguments)), None):
            sink = f"{call.receiver}.{name}" if call.receiver not in ("", "new") else name
            flows.append(
                Flow(source=origin[0], through=origin[1:], sink=sink, kind=kind, line=first_line(node))
            )
    return tuple(flows), tuple(sorted(set(kinds)))


def _tainted_before(call: Node, source: Source) -> dict[str, _Origin]:
    function = next((n for n in ancestors(call) if _FUNCTION.fullmatch(n.type) or n.parent is None), call)
    tainted: dict[str, _Origin] = {}
    if call.start_byte - function.start_byte > _LARGEST_FUNCTION:
        return tainted
    if not _INPUT.search(source.between(function.start_byte, call.start_byte, _LARGEST_FUNCTION)):
        return tainted
    for node in walk(function):
        if node.start_byte >= call.start_byte:
            break
        target = node.child_by_field_name(_ASSIGNMENTS[node.type]) if node.type in _ASSIGNMENTS else None
        # At the top of a script, what other functions assign is their own.
        if (
            target is None
            or next((n for n in ancestors(node) if _FUNCTION.fullmatch(n.type)), function) != function
        ):
            continue
        if node.end_byte <= call.start_byte and (origin := _origin(node.named_children[-1], tainted, source)):
            # Storing into `self.x` does not make all of `self` outside input.
            names = [] if re.search(r"\.|->|\w\[", source.of(target)) else _variables(target, source)
            tainted |= {name: origin if name in origin else (*origin[:4], name) for name in names}
    return tainted


def _origin(expression: Node, tainted: dict[str, _Origin], source: Source) -> _Origin | None:
    if direct := _INPUT.search(source.of(expression, 400)):
        return (direct[0],)
    return next((tainted[name] for name in _variables(expression, source) if name in tainted), None)


def _variables(expression: Node, source: Source) -> list[str]:
    nodes = islice(walk(expression), _LARGEST_EXPRESSION)
    return [source.of(node) for node in nodes if node.type in _VARIABLES]
