"""Finds what a name may hold at some point in a file."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax.languages import Language
from autoresearch.review.scanners.syntax.nodes import as_call, field, find, of_kinds, parts, span
from autoresearch.review.scanners.syntax.sketches import REQUEST, UNKNOWN

VARIABLES = ("identifier", "shorthand_property_identifier")
_DEEPEST_IN_COMPREHENSION = 5
_LONGEST_CHECKED = 200
_BRANCH = re.compile(r"(?:if|elif|for|enhanced_for|while|switch|match|except|catch)_|.*_case$")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_GROWS = r"(^|\.)(append|extend|push|add|WriteString)$"
_CHECK = re.compile(
    r"""(?:match|valid|safe|allow|permit|check|verify|ensure)\w{0,80}+\(
      | \b(?:test|includes|has|contains|indexOf|startswith|hasprefix|is_relative_to|commonpath
            |is_?(?:digit|alnum|alpha|decimal|numeric|identifier|nan|integer|uuid))\(""",
    re.VERBOSE | re.IGNORECASE,
)
# A search, a test of how the text begins, or a password check leaves any character in it.
_NO_CHECK_OF_CHARACTERS = re.compile(
    r"(?i) in [\w.\[\]\"']{1,80}\.lower\(|Case\(\)\.includes\(|startswith\(|(?:check|verify)_?pass"
)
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
_RESPONSE_FOLLOWS = re.compile(r",(?:res|response|reply)\b")
_ROUTE = re.compile(r"""@[\w.]+\.(?:route|api_route|get|post|put|patch|delete)\(\s*["'](/[^"']*|)["']""")


class Assignment(NamedTuple):
    value: SgNode
    within: range
    """The branch or function that it always runs in."""
    grows: bool
    """Whether it adds to the old value."""


def _names(target: SgNode) -> Iterator[str]:
    if target.kind() in _NAMES:
        yield target.text()
    elif target.kind().endswith(("_pattern", "_list")):
        for part in parts(target):
            yield from _names(part)


class Scopes:
    def __init__(self, root: SgNode, language: Language) -> None:
        self._root = root
        self._language = language
        self._first_check = cache(self._find_first_check)
        self._uses: dict[range, dict[str, list[SgNode]]] = {}
        self._checks: dict[range, list[tuple[int, str]]] = {}

    def around(self, node: SgNode) -> list[SgNode]:
        """The functions that hold the node, innermost first, and then the file."""
        where = span(node)
        starts, functions = self._functions
        found, at = [], bisect_right(starts, where.start) - 1
        while at >= 0:
            function, extent, at = functions[at]
            if where.stop <= extent.stop and where != extent:
                found.append(function)
        return [*found, self._root]

    @cached_property
    def _functions(self) -> tuple[list[int], list[tuple[SgNode, range, int]]]:
        """Where each starts, and each with the index of its parent. Climbing a deep tree would be slow."""
        functions: list[tuple[SgNode, range, int]] = []
        for function in find(self._root, of_kinds(*self._language.functions)):
            extent, parent = span(function), len(functions) - 1
            while parent >= 0 and extent.start not in functions[parent][1]:
                parent = functions[parent][2]
            functions.append((function, extent, parent))
        return [extent.start for _, extent, _ in functions], functions

    def resolve(self, node: SgNode) -> SgNode:
        """The value of a variable that is given one only once, or else the node itself."""
        if node.kind() in VARIABLES:
            for scope in self.around(node):
                written = self.assignments(scope, node.text())
                if len(written) > 1 or parameter(scope, node.text()):
                    break
                if written:
                    node = written[0].value
                    break
        return parts(node)[0] if node.kind() in ("as_expression", "satisfies_expression") else node

    def is_text_of_body(self, owner: SgNode, name: str) -> bool:
        """Whether this is a free text field of a route's parameter, whose model is defined in the file."""
        function = self.around(owner)[0]
        declared = parameter(function, owner.text()) if _routes(function) else None
        kind = declared.field("type") if declared and not _CONSTRAINED.search(declared.text()) else None
        model = self._models.get(kind.text(), "") if kind else ""
        found = re.search(rf"^[ \t]++{re.escape(name)}: (?:Optional\[)?str\b.*", model, re.MULTILINE)
        return bool(found and not _CONSTRAINED.search(found[0]) and "validator" not in model)

    @cached_property
    def _models(self) -> dict[str, str]:
        classes = find(self._root, {"kind": "class_definition"}) if self._language.name == "python" else []
        return {parts(node)[0].text(): node.text() for node in classes}

    def uses(self, scope: SgNode, name: str, after: int, most: int) -> list[SgNode]:
        """Where a function next mentions a variable."""
        if span(scope) not in self._uses:
            self._uses[span(scope)] = defaultdict(list)
            for node in find(scope, {"kind": "identifier"}):
                self._uses[span(scope)][node.text()].append(node)
        found = self._uses[span(scope)].get(name, [])
        first = bisect_right(found, after, key=lambda node: span(node).start)
        return found[first : first + most]

    def assignments(self, scope: SgNode, name: str) -> list[Assignment]:
        """In the order that they are written."""
        return self._assignments.get((span(scope), name), [])

    def is_checked(self, node: SgNode, strictly: bool) -> bool:
        """Whether an earlier condition or call in the function looks as if it validates this expression."""
        if len(span(node)) > _LONGEST_CHECKED:
            return False
        end = self._first_check(self.around(node)[0], node.text(), strictly)
        return end is not None and end <= span(node).start

    def _find_first_check(self, scope: SgNode, expression: str, strictly: bool) -> int | None:
        if span(scope) not in self._checks:
            self._checks[span(scope)] = sorted(self._conditions(scope))
        mention = rf"(?<![\w.]){re.escape(expression)}(?!\w)"
        in_list = rf"{mention}[\w.()]{{0,200}}+ (?:not )?in |\w\[{mention}\]"
        if strictly:
            in_list += rf"""|["'<(*]["'] (?:not )?in {mention}"""
        for end, text in self._checks[span(scope)]:
            if expression not in text or (strictly and _NO_CHECK_OF_CHARACTERS.search(text)):
                continue
            if re.search(in_list, text) or (_CHECK.search(text) and re.search(mention, text)):
                return end
        return None

    def _conditions(self, scope: SgNode) -> Iterator[tuple[int, str]]:
        for node in find(scope, of_kinds("if_statement", "expression_statement")):
            if condition := node.field("condition"):
                start = node.field("initializer")
                yield span(condition).stop, (start.text() if start else "") + " " + condition.text()
            elif _CHECK.search(node.text().partition("(")[0] + "(") and "=" not in node.text():
                yield span(node).stop, node.text()

    def _within(self, node: SgNode) -> range:
        for parent in node.ancestors():
            if parent.kind() in self._language.functions:
                return span(parent)
            if _BRANCH.match(parent.kind()):
                is_body = node.kind().endswith(("block", "clause", "statement", "group"))
                return span(node if is_body else parent)
            node = parent
        return span(node)

    def _written(self) -> Iterator[tuple[SgNode, str, SgNode, bool]]:
        for node in find(self._root, of_kinds(*self._language.assignments)):
            target, value = map(node.field, self._language.assignments[node.kind()])
            if not (target and value):
                continue
            operator = node.field("operator")
            grows = bool(operator and operator.text() == "+=")
            pairs = [(target, value)]
            if value.kind() == "expression_list" and len(parts(value)) == len(parts(target)):
                pairs = list(zip(parts(target), parts(value), strict=True))
            yield from ((node, name, right, grows) for left, right in pairs for name in _names(left))
        for node in find(self._root, {**of_kinds(*self._language.calls), "has": {"regex": _GROWS}}):
            call = as_call(node)
            if call.arguments:
                yield node, call.on.partition(".append(")[0], call.arguments[0], True

    @cached_property
    def _assignments(self) -> dict[tuple[range, str], list[Assignment]]:
        found = defaultdict(list)
        for node, name, value, grows in sorted(self._written(), key=lambda entry: span(entry[2]).stop):
            found[span(self.around(node)[0]), name].append(Assignment(value, self._within(node), grows))
        return found


def parameter(function: SgNode, name: str) -> SgNode | None:
    listed = field(function, "parameters", "parameter")
    for node in (parts(listed) or [listed]) if listed else []:
        targets = node.field_children("name") or [
            field(node, "pattern", "left") or next(iter(parts(node)), node)
        ]
        if any(name in _names(target) for target in [node, *targets]):
            return node
    return None


def _routes(function: SgNode) -> list[str]:
    decorators = (node.text() for node in function.prev_all() if node.kind() == "decorator")
    return [route[1] for route in map(_ROUTE.match, decorators) if route]


def comprehended(node: SgNode) -> SgNode | None:
    """The list whose items a variable takes in a comprehension that filters none of them out."""
    name = node.text()
    for _ in range(_DEEPEST_IN_COMPREHENSION):
        node = node.parent() or node
        if node.kind() in ("list_comprehension", "generator_expression") and len(parts(node)) == 2:
            clause = parts(node)[1]
            return clause.field("right") if name in _names(parts(clause)[0]) else None
    return None


def list_of(function: SgNode, declared: SgNode) -> SgNode | None:
    """The list whose items a callback's parameter takes, as in `list.map((item) => ...)`."""
    call = (listed := function.parent()) and listed.parent()
    if not (call and call.field("arguments")) or declared.prev_all()[1:]:
        return None
    return as_call(call).receiver if as_call(call).name in ("map", "forEach") else None


def _is_part_of_request(parameter: SgNode, name: str) -> bool:
    """As in `({ query }, res) => ...`."""
    is_taken_apart = parameter.text().startswith("{") and name in (
        "query",
        "body",
        "params",
        "headers",
        "cookies",
    )
    return is_taken_apart and bool(_RESPONSE_FOLLOWS.match("".join(n.text() for n in parameter.next_all())))


def sketch_parameter(function: SgNode, parameter: SgNode, name: str) -> str:
    """What it holds, going by its type and the function's route."""
    declared = parameter.field("type")
    kind = declared.text().lstrip(": ") if declared else ""
    routes = _routes(function)
    path = " ".join(routes)
    word = re.escape(name)
    if _HARMLESS_TYPE.match(kind) or re.search(rf"<(?:int|float|uuid|any\(.{{0,500}}?\)):{word}>", path):
        return "0"
    # Next gives a page its query under this name.
    if name == "searchParams" or _is_part_of_request(parameter, name):
        return REQUEST
    if _CONSTRAINED.search(parameter.text()) or (kind and not _TEXT_TYPE.search(kind)):
        return UNKNOWN
    # An untyped parameter that is not in the path may be supplied by another decorator.
    in_path = re.search(rf"[<{{:]{word}[>}}:]", path)
    return REQUEST if in_path or (routes and kind) or _BOUND.search(parameter.text()) else UNKNOWN
