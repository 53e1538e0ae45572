"""Follows an expression back through its function, to sketch the text that it yields."""

import re
from bisect import bisect_right

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax import sketches
from autoresearch.review.scanners.syntax.languages import WEB_RULES, Language
from autoresearch.review.scanners.syntax.nodes import CallNode, as_call, lines, member, parts, span
from autoresearch.review.scanners.syntax.pages import has_markup
from autoresearch.review.scanners.syntax.scopes import (
    VARIABLES,
    Scopes,
    comprehended,
    list_of,
    parameter,
    sketch_parameter,
)
from autoresearch.review.scanners.syntax.sketches import NEXT, OR, REQUEST, UNKNOWN

_DEEPEST = 60
_MOST_STEPS = 200_000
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
    "cross-site-scripting": re.compile(
        r"(?i).*(?:escape|saniti[sz]e|purify|xss).*(?<!unescape)|esc|clean|encodeURI(?:Component)?|quote(?:_plus)?"
    ),
    "xpath-injection": re.compile(r"(?i).*(?:escape|saniti[sz]e|literal).*"),
    "ldap-injection": re.compile(r"(?i).*(?:escape|saniti[sz]e).*|filter_format"),
    "command-injection": re.compile(r"(?:shell_?)?(?:quote|escape)", re.IGNORECASE),
    "sql-injection": re.compile(r"escape(?:Id|Identifier|Literal)?|Identifier|[qQ]uote_?(?:name|Ident\w*)"),
}
# Replacing one of these characters is a way to escape by hand.
_REPLACED = {
    "cross-site-scripting": re.compile(r"""["'/](?:\[[^\]]{0,20})?<(?:["'/]|[^\]]{0,20}\])"""),
    "xpath-injection": re.compile(r"""(?:"'"|'\\?['"]'|/\[?['"])"""),
    "ldap-injection": re.compile(r"""["'/][^a-z]{0,20}[*(]"""),
}
_KEEPS_RECEIVER = re.compile(
    r"get|getlist|pop|[lr]?strip|trim|(?:to)?(?:lower|upper)(?:case)?|(?:to)?string|(?:en|de)code|split|slice"
    r"|substring|remove(?:pre|suf)fix|read|json|resolve|repeat|title|capitalize|getAll|substr|to_dict|trim(?:Start|End)",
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
_KEEPS_MARKUP = re.compile(
    r"marked(?:\.parse)?|(?:markdown\.)?markdown|useState|unescape|html\.unescape|atob|dedent|parse_qs"
    r"|(?:url|qs|querystring)\.parse|Buffer\.from"
)
_FILLS_TEMPLATE = re.compile(r"(?:safe_)?substitute|render")
_WRAPS_PAGE = re.compile(r"(?i)_?(?:render_?|html_?|with_?)?(?:layout|page|wrap|shell)")
_ESCAPES_ITS_VALUES = ("Markup(", "markupsafe.Markup(")
_PLACEHOLDERS = re.compile(r"""[\w(), ]+=> (?:["']\?["']|`\$\$\{[\w +]+\}`)""")
_CONSTANT_NAME = re.compile(r"_*[A-Z][A-Z0-9_]+|__dirname|__file__|length")


def _takes_text_apart(value: SgNode) -> bool:
    """As in `const { name } = req.query`, which gives one value and not the whole object."""
    target = (parent := value.parent()) and parent.field("name")
    return bool(target and target.kind() == "object_pattern" and member(value)[1] in ("query", "params"))


class TooMuchFlowError(Exception):
    """Tracing one value took more steps than any real code needs."""


class _TooDeepError(Exception):
    def __init__(self, node: SgNode) -> None:
        self.node = node


class FlowTracer:
    """Traces the input of one dangerous call."""

    def __init__(self, scopes: Scopes, language: Language, rule: str) -> None:
        self.lines: set[int] = set()
        """Where the variables that it met are assigned."""
        self.sources: set[str] = set()
        """The expressions for request data that it met."""
        self._scopes = scopes
        self._replaced = _REPLACED.get(rule)
        self._language = language
        self._is_web = rule in WEB_RULES
        self._source = f"{language.sources}|{language.more_sources}" if self._is_web else language.sources
        self._escapes = _ESCAPES.get(rule)
        self._known: dict[tuple[range, str], str] = {}
        self._open: set[tuple[range, str]] = set()
        self._depth = 0
        self._steps = 0

    def sketch(self, node: SgNode | None) -> str:
        if node is None:
            return UNKNOWN
        if self._depth:
            return self._remembered(node)
        # Python's stack is short, so what lies too deep is sketched first, and the rest is then tried again.
        waiting = [node]
        while waiting:
            key = span(waiting[-1]), waiting[-1].kind()
            self._open.discard(key)
            try:
                sketch = self._remembered(waiting[-1])
                waiting.pop()
            except _TooDeepError as error:
                self._open.add(key)
                waiting.append(error.node)
        return sketch

    def _remembered(self, node: SgNode) -> str:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooMuchFlowError
        key = span(node), node.kind()
        if key in self._known or key in self._open:
            return self._known.get(key, UNKNOWN)
        if self._depth > _DEEPEST:
            raise _TooDeepError(node)
        self._depth += 1
        self._open.add(key)
        try:
            sketch = sketches.bounded(self._read(node))
        finally:
            self._depth -= 1
            self._open.discard(key)
        is_checked = REQUEST in sketch and self._scopes.is_checked(node, strictly=self._is_web)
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
        if kind in VARIABLES:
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
            return self._operation(operator.text(), inside)
        owner, name = member(node)
        if owner and _CONSTANT_NAME.fullmatch(name) and not self._is_source(node):
            return "0"
        if owner and self._is_web and self._scopes.is_text_of_body(owner, name):
            return REQUEST
        is_request = owner and (self._is_source(node) or REQUEST in self.sketch(owner))
        return REQUEST if is_request else UNKNOWN

    def _operation(self, sign: str, sides: list[SgNode]) -> str:
        if self._replaced and sign in ("%", "+") and sides[0].text().startswith(_ESCAPES_ITS_VALUES):
            return self.sketch(sides[0])
        if sign == "%" and sides[-1].kind() == "dictionary":
            return self.each([sides[0], *parts(sides[-1])], "")
        if sign == "%" and self._is_web:
            return self.each(sides, "").replace(NEXT, " ")
        if sign in ("&&", "and") and self._is_web:
            return self.sketch(sides[-1])
        between = {"+": "", "%": "", "/": "/", "*": "", "or": OR, "||": OR, "??": OR}.get(sign)
        return UNKNOWN if between is None else self.each(sides, between)

    def _web_call(self, node: SgNode, call: CallNode) -> str | None:
        if call.name == "html" and not call.arguments and node.text().endswith("`"):
            return "0"
        if _KEEPS_MARKUP.fullmatch(f"{call.on}.{call.name}".lstrip(".")):
            return self.each(call.arguments[:1], "")
        if _FILLS_TEMPLATE.fullmatch(call.name) and call.receiver and call.on.startswith("Template("):
            is_escaped = re.search(r"autoescape|\|e", call.on)
            return None if is_escaped else self.each([*as_call(call.receiver).arguments, *call.arguments], "")
        if _WRAPS_PAGE.fullmatch(call.name):
            return next((page for page in map(self.sketch, call.arguments) if has_markup(page)), None)
        body = call.arguments[0].field("body") if call.name == "map" and call.arguments else None
        return self.sketch(body) + NEXT if body else None

    def _is_source(self, node: SgNode) -> bool:
        text = node.text()
        if text.endswith(".length") or not re.match(self._source, text, re.VERBOSE):
            return False
        self.sources.add(text)
        return True

    def _call(self, node: SgNode) -> str:
        call = as_call(node)
        if _NUMERIC.fullmatch(call.name) or (self._escapes and self._escapes.fullmatch(call.name)):
            return "0"
        if self._is_web and (sketch := self._web_call(node, call)) is not None:
            return sketch
        if call.name == "map" and call.arguments and _PLACEHOLDERS.fullmatch(call.arguments[0].text()):
            return "0"
        if _KEEPS_ARGUMENTS.fullmatch(f"{call.on}.{call.name}".lstrip(".")):
            return self.each(call.arguments, NEXT if call.name in ("asList", "of") else "")
        if call.receiver and _KEEPS_BOTH.fullmatch(call.name):
            return self._combined(node, call)
        if call.receiver and self._is_source(call.receiver) and not _KEEPS_RECEIVER.fullmatch(call.name):
            return REQUEST if call.name in ("Query", "getValue") else UNKNOWN
        if self._is_source(node):
            # `request.args.get(name)` is one value, and not the whole object.
            self.sources.discard(call.on if call.name == "get" else "")
            return REQUEST
        return self.sketch(call.receiver) if _KEEPS_RECEIVER.fullmatch(call.name) else UNKNOWN

    def _combined(self, node: SgNode, call: CallNode) -> str:
        if self._replaced and call.on.startswith(_ESCAPES_ITS_VALUES):
            return self.sketch(call.receiver)
        sketch = (self.sketch(call.receiver) + self.each(call.arguments, "")).replace(NEXT, " ")
        replaces = call.name.startswith("replace") and call.arguments
        if replaces and self._replaced and self._replaced.match(call.arguments[0].text()):
            return "0"
        # Replacing everything outside a set of characters is a way to sanitise.
        return sketches.doubted(sketch) if "[^" in node.text() else sketch

    def _variable(self, node: SgNode) -> str:
        name, at = node.text(), span(node).start
        if self._is_web and self._language.name == "python" and (items := comprehended(node)):
            return self.sketch(items).replace(NEXT, OR)
        values: list[str] = []
        added = ""
        for depth, scope in enumerate(self._scopes.around(node)):
            written = self._scopes.assignments(scope, name)
            count = len(written) if depth else bisect_right(written, at, key=lambda one: span(one.value).stop)
            for assignment in map(written.__getitem__, reversed(range(count))):
                where = span(assignment.value)
                # A function may run after outer code that is written below it.
                if at in where or (where.start > at and not depth):
                    continue
                self.lines.update(lines(assignment.value))
                sketch = self.sketch(assignment.value)
                if self._replaced and _takes_text_apart(assignment.value):
                    self.sources.discard(assignment.value.text())
                if assignment.grows:
                    added = sketches.bounded(sketch + added)
                    continue
                values.append(sketch)
                cleans = sketches.is_constant(sketch) and f"({name}" in assignment.value.text()
                if cleans or at in assignment.within:
                    return OR.join(values) + added
            if declared := parameter(scope, name):
                items = list_of(scope, declared) if self._is_web else None
                given = (
                    self.sketch(items).replace(NEXT, OR) if items else sketch_parameter(scope, declared, name)
                )
                return OR.join([*values, given]) + added
        return OR.join(values or ["0" if _CONSTANT_NAME.fullmatch(name) else UNKNOWN]) + added
