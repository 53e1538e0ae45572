"""Follows an expression back through its function, to sketch the text that it yields."""

import re

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax import sketches
from autoresearch.review.scanners.syntax.languages import Language
from autoresearch.review.scanners.syntax.nodes import as_call, lines, member, parts, span
from autoresearch.review.scanners.syntax.scopes import Scopes, parameter, sketch_parameter
from autoresearch.review.scanners.syntax.sketches import NEXT, OR, REQUEST, UNKNOWN

_DEEPEST = 120
_TEXT = re.compile(r"(?:\w*string_(?:content|fragment|literal)|\w*(?:character|rune)_literal)$")
_SCALAR = re.compile(
    r"integer|float|number|true|false|none|nil|null|(?:\w+_)?(?:int|integer|float|point|null)_literal"
    r"|(?:comparison|not)_operator"
)
_LISTS = ("list", "tuple", "set", "array", "array_initializer", "literal_value", "expression_list")
_JOINED = (
    *("string", "template_string", "concatenated_string", "template_substitution", "literal_element"),
    *("parenthesized_expression", "await", "await_expression", "non_null_expression", "pair"),
    *("list_splat", "spread_element", "variadic_argument"),
)
# The field that holds the value. Looking something up by a request's key gives no text from the request.
_WRAPPERS = {
    "interpolation": "expression",
    "keyword_argument": "value",
    "cast_expression": "value",
    "array_creation_expression": "value",
    "composite_literal": "body",
    "list_comprehension": "body",
    "generator_expression": "body",
    "subscript": "value",
    "subscript_expression": "object",
    "index_expression": "operand",
    "slice_expression": "operand",
    "type_assertion_expression": "operand",
    "array_access": "array",
}
_NUMERIC = re.compile(
    r"int|float|bool|len|round|UUID|Number|parse(?:Int|Float|Long|Double)|Atoi|Itoa|Parse(?:U?[iI]nt|Float|Bool)"
)
_ESCAPES = {
    "command-injection": re.compile(r"(?:shell_?)?(?:quote|escape)", re.IGNORECASE),
    "sql-injection": re.compile(r"escape(?:Id|Identifier|Literal)?|Identifier|[qQ]uote_?(?:name|Ident\w*)"),
}
_KEEPS_RECEIVER = re.compile(
    r"get|getlist|pop|[lr]?strip|trim|(?:to)?(?:lower|upper)(?:case)?|(?:to)?string|(?:en|de)code|split|slice"
    r"|substring|remove(?:pre|suf)fix|read|json|resolve|repeat",
    re.IGNORECASE,
)
_KEEPS_BOTH = re.compile(r"format(?:ted)?|join(?:path)?|concat|append|replace(?:All)?")
_KEEPS_ARGUMENTS = re.compile(
    r"""str|[sS]tring|bytes|text|Path|Request|unquote(?:_plus)?|decodeURI(?:Component)?|String(?:Builder|Buffer)
      | (?:os\.)?path\.(?:join|abspath|normpath|realpath) | (?:json|JSON)\.(?:loads|parse) | shlex\.split
      | (?:\w+\.)+(?:Path|text|Request|unquote|b64decode|dedent|Sprintf?|ReadAll|asList|URLSearchParams)
      | strings\.(?:Join|Trim\w*|To(?:Lower|Upper)|Repeat) | String\.(?:format|join|valueOf) | List\.of
      | URL(?:SearchParams)? | url\.(?:Query|Path)Unescape""",
    re.VERBOSE,
)
_PLACEHOLDERS = re.compile(r"""[\w(), ]+=> (?:["']\?["']|`\$\$\{[\w +]+\}`)""")
_CONSTANT_NAME = re.compile(r"_*[A-Z][A-Z0-9_]+|__dirname|__file__|length")


class FlowTracer:
    """Traces the input of one dangerous call."""

    def __init__(self, scopes: Scopes, language: Language, rule: str) -> None:
        self.lines: set[int] = set()
        """Where the variables that it met are assigned."""
        self._scopes = scopes
        self._language = language
        self._escapes = _ESCAPES.get(rule)
        self._known: dict[tuple[range, str], str] = {}
        self._depth = 0

    def sketch(self, node: SgNode | None) -> str:
        if node is None or self._depth > _DEEPEST:
            return UNKNOWN
        key = span(node), node.kind()
        if key not in self._known:
            self._depth += 1
            sketch = sketches.bounded(self._read(node))
            self._depth -= 1
            is_checked = REQUEST in sketch and self._scopes.is_checked(node)
            self._known[key] = sketches.doubted(sketch) if is_checked else sketch
        return self._known[key]

    def each(self, nodes: list[SgNode], between: str) -> str:
        return between.join(map(self.sketch, nodes))

    def _read(self, node: SgNode) -> str:
        kind = node.kind()
        if _TEXT.match(kind):
            return sketches.constant(node.text().strip('"`') if kind.endswith("literal") else node.text())
        if kind in ("string_start", "string_end", "escape_sequence"):
            return " " if kind == "escape_sequence" else ""
        if _SCALAR.fullmatch(kind):
            return "0"
        if kind in _JOINED or kind in _LISTS:
            return self.each(parts(node), NEXT if kind in _LISTS else "")
        if kind in _WRAPPERS:
            return REQUEST if self._is_source(node) else self.sketch(node.field(_WRAPPERS[kind]))
        if kind == "identifier":
            return self._variable(node)
        if kind in self._language.calls:
            return self._call(node)
        return self._compound(node)

    def _compound(self, node: SgNode) -> str:
        kind, inside = node.kind(), parts(node)
        if kind in ("conditional_expression", "ternary_expression"):
            return self.each(inside[::2] if kind == "conditional_expression" else inside[1:], OR)
        if kind in ("as_expression", "satisfies_expression"):
            return self.sketch(inside[0])
        if kind in ("dictionary", "object"):
            # One member may come from the request while the one in use does not.
            return "0" if inside and sketches.is_constant(self.each(inside, "")) else UNKNOWN
        if node.field("left") and (operator := node.field("operator")):
            sign = operator.text()
            between = {"+": "", "%": "", "/": "/", "*": "", "or": OR, "||": OR, "??": OR}.get(sign)
            return UNKNOWN if between is None else self.each(inside, between)
        owner, name = member(node)
        if owner and _CONSTANT_NAME.fullmatch(name) and not self._is_source(node):
            return "0"
        is_request = owner and (self._is_source(node) or REQUEST in self.sketch(owner))
        return REQUEST if is_request else UNKNOWN

    def _is_source(self, node: SgNode) -> bool:
        text = node.text()
        return bool(re.match(self._language.sources, text, re.VERBOSE)) and not text.endswith(".length")

    def _call(self, node: SgNode) -> str:
        call = as_call(node)
        if _NUMERIC.fullmatch(call.name) or (self._escapes and self._escapes.fullmatch(call.name)):
            return "0"
        if call.name == "map" and call.arguments and _PLACEHOLDERS.fullmatch(call.arguments[0].text()):
            return "0"
        if _KEEPS_ARGUMENTS.fullmatch(f"{call.on}.{call.name}".lstrip(".")):
            return self.each(call.arguments, NEXT if call.name in ("asList", "of") else "")
        if call.receiver and _KEEPS_BOTH.fullmatch(call.name):
            sketch = (self.sketch(call.receiver) + self.each(call.arguments, "")).replace(NEXT, " ")
            # Replacing everything outside a set of characters is a way to sanitise.
            return sketches.doubted(sketch) if "[^" in node.text() else sketch
        if call.receiver and self._is_source(call.receiver) and not _KEEPS_RECEIVER.fullmatch(call.name):
            return REQUEST if call.name in ("Query", "getValue") else UNKNOWN
        if self._is_source(node):
            return REQUEST
        return self.sketch(call.receiver) if _KEEPS_RECEIVER.fullmatch(call.name) else UNKNOWN

    def _variable(self, node: SgNode) -> str:
        name, at = node.text(), span(node).start
        values: list[str] = []
        added = ""
        for depth, scope in enumerate(self._scopes.around(node)):
            for assignment in reversed(self._scopes.assignments(scope, name)):
                where = span(assignment.value)
                # A function may run after outer code that is written below it.
                if at in where or (where.start > at and not depth):
                    continue
                self.lines.update(lines(assignment.value))
                sketch = self.sketch(assignment.value)
                if assignment.grows:
                    added = sketches.bounded(sketch + added)
                    continue
                values.append(sketch)
                cleans = sketches.is_constant(sketch) and f"({name}" in assignment.value.text()
                if cleans or at in assignment.within:
                    return OR.join(values) + added
            if declared := parameter(scope, name):
                return OR.join([*values, sketch_parameter(scope, declared, name)]) + added
        return OR.join(values or ["0" if _CONSTANT_NAME.fullmatch(name) else UNKNOWN]) + added
