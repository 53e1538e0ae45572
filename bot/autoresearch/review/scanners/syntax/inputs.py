"""Finds the text that reaches a sink, and says which weakness it makes."""

import re

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax import pages, sketches
from autoresearch.review.scanners.syntax.catalogue import Rule
from autoresearch.review.scanners.syntax.flow import FlowTracer
from autoresearch.review.scanners.syntax.nodes import (
    CallNode,
    parts,
    span,
)
from autoresearch.review.scanners.syntax.options import named
from autoresearch.review.scanners.syntax.scopes import Scopes
from autoresearch.review.scanners.syntax.sketches import NEXT, OR, REQUEST, UNKNOWN
from autoresearch.review.scanners.weaknesses import is_risky_with_any_input

_POSITIONS = {"first": 0, "second": 1, "third": 2, "last": -1}
_USES_SHELL = re.compile(r"\bshell\s*[=:]\s*[tT]rue")
_DATABASE = re.compile(r"(?:^|\.)(?:db|conn|connection|cur|cursor|pool|tx|stmt|statement)(?:\(\))?$", re.I)
_DIRECTORY = re.compile(r"ldap|conn|client", re.IGNORECASE)
_RUNS_SQL = re.compile(r"query|exec|prepare|raw", re.IGNORECASE)
_CONDITION = re.compile(
    rf"(?:[=<>]|\blike)\s*(?:['\"]%?|%[sv]){{1,2}}.*{REQUEST}|= ?{REQUEST}", re.IGNORECASE
)


def _argv(call: CallNode, flow: FlowTracer) -> str | None:
    arguments = call.arguments[call.name.endswith("Context") :]
    options = [node for node in arguments[1:] if node.kind() in ("keyword_argument", "object")]
    argv = flow.each([node for node in arguments if span(node) not in map(span, options)], NEXT)
    if any(_USES_SHELL.search(option.text()) for option in options):
        return argv
    if (script := sketches.shell_script(argv)) is not None:
        return script
    return REQUEST if argv.startswith(REQUEST) else None


def _argument(rule: Rule, call: CallNode, scopes: Scopes) -> SgNode | None:
    if rule.reads == "receiver":
        return call.receiver
    if rule.keyword and (value := named(call.arguments, rule.keyword, scopes)):
        return value
    chosen = next(iter(call.arguments[_POSITIONS[rule.reads] :]), None)
    return None if rule.keyword and chosen and chosen.kind() == "keyword_argument" else chosen


def _is_dangerous(rule: Rule, call: CallNode, sketch: str) -> bool:
    """Many names are common, so the text or the receiver has to show that this is the dangerous use."""
    if rule.rule == "sql-injection":
        is_whole_query = rule.reads == "first" and _DATABASE.search(call.on) and _RUNS_SQL.search(call.name)
        is_condition = call.name in ("Where", "whereRaw") and _CONDITION.search(sketch)
        return bool(sketches.is_sql(sketch) or is_condition or (is_whole_query and REQUEST in sketch))
    if rule.rule == "xpath-injection":
        is_named = "xpath" in f"{call.on[-20:]}.{call.name}".lower()
        is_path = call.name in ("get", "find") and "[" not in sketch
        return (sketches.is_xpath(sketch) and not is_path) or (is_named and REQUEST in sketch)
    if rule.rule == "ldap-injection":
        is_filter = rule.reads == "third" and call.name.startswith("search_")
        is_filter |= (rule.reads, call.name) == ("second", "search") and bool(_DIRECTORY.search(call.on))
        return sketches.is_ldap(sketch) or (is_filter and sketch.strip(OR + "0") == REQUEST)
    if rule.rule in ("request-forgery", "open-redirect"):
        return sketches.request_chooses_host(sketch)
    return True


def weakness_for(rule: Rule, sketch: str) -> str | None:
    if rule.rule == "open-cors":
        return rule.rule if {"*", REQUEST, REQUEST + "*"} & set(sketch.split(OR)) else None
    if REQUEST in sketch:
        return rule.rule
    if rule.html:
        is_risky = rule.html == "always" or pages.has_markup(sketch)
        return f"{rule.rule}-risk" if is_risky and UNKNOWN in sketch else None
    is_built = rule.rule in ("xpath-injection", "ldap-injection") and UNKNOWN in sketch
    is_risky = is_built and (rule.rule == "xpath-injection" or "(" in sketch)
    return f"{rule.rule}-risk" if is_risky or is_risky_with_any_input(rule.rule) else None


def sketch_input(
    rule: Rule, call: CallNode, value: SgNode | None, flow: FlowTracer, scopes: Scopes
) -> str | None:
    """A sketch of the dangerous text, or None if this use is not the dangerous one."""
    if rule.reads == "argv":
        return _argv(call, flow)
    value = _argument(rule, call, scopes) if rule.calls else value
    # A view may give a status and headers after the body.
    if rule.html and value and value.kind() in ("expression_list", "tuple"):
        value = next(iter(parts(value)), None)
    if not value or not _is_dangerous(rule, call, sketch := flow.sketch(value)):
        return None
    # Java's `exec` takes a list too, and gives it to no shell.
    return _argv(call, flow) if rule.rule == "command-injection" and NEXT in sketch else sketch
