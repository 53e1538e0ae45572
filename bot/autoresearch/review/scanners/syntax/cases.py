"""Tells whether code stands inside a test case, or inside the set-up of one."""

import re

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax.nodes import as_call, parts

_TAKES_TEST = re.compile(
    r"(?:[fx]?(?:it|test|describe)|suite|specify|(?:before|after)(?:Each|All)?|(?:t|tap|Deno)\.test)(?![\w$])"
)
_MARKS_TEST = re.compile(
    r"@(?:\w+\.)*(?:fixture|(?:Parameterized|Repeated)?Test|Before(?:Each|All|Class)?)\b"
)
_TEST_NAME = re.compile(r"test|(?:async)?set_?up", re.IGNORECASE)
_ASSERTS = re.compile(r"\bassert|\braises\(")


def _is_case(function: SgNode, is_innermost: bool) -> bool:
    if not (parent := function.parent()):
        return False
    if parent.kind() == "arguments" and (caller := parent.parent()):
        call = as_call(caller)
        return bool(_TAKES_TEST.match(f"{call.on}.{call.name}".lstrip(".")))
    around = parts(parent) if parent.kind() == "decorated_definition" else parts(function)
    if any(_MARKS_TEST.search(node.text()) for node in around if node.kind() in ("decorator", "modifiers")):
        return True
    name = function.field("name") if function.kind() == "function_definition" else None
    # A view may be called `test_connection`. A test holds the view, or asserts something.
    return bool(
        name and _TEST_NAME.match(name.text()) and (not is_innermost or _ASSERTS.search(function.text()))
    )


def is_in_test(functions: list[SgNode]) -> bool:
    """`functions` are those that hold the code, innermost first."""
    return any(_is_case(function, not depth) for depth, function in enumerate(functions))
