"""Judges the dangerous calls in a file by what reaches them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ast_grep_py import SgNode, SgRoot

from autoresearch.review.scanners.matches import Match, Version
from autoresearch.review.scanners.syntax import sketches
from autoresearch.review.scanners.syntax.flow import FlowTracer
from autoresearch.review.scanners.syntax.languages import Language, Sink
from autoresearch.review.scanners.syntax.nodes import CallNode, as_call, find, lines, of_kinds, span
from autoresearch.review.scanners.syntax.scopes import Scopes
from autoresearch.review.scanners.syntax.sketches import NEXT, REQUEST
from autoresearch.review.scanners.weaknesses import weakness

_RISKY_WITH_ANY_INPUT = ("command-injection", "sql-injection", "code-injection")
_USES_SHELL = re.compile(r"\bshell\s*[=:]\s*[tT]rue")
_DATABASE = re.compile(r"(?:^|\.)(?:db|conn|connection|cur|cursor|pool|tx|stmt|statement)(?:\(\))?$", re.I)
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


def _input(sink: Sink, call: CallNode, flow: FlowTracer) -> str | None:
    """A sketch of the dangerous text, or None if this use of the call is not the dangerous one."""
    if sink.reads == "receiver":
        return flow.sketch(call.receiver)
    if sink.reads == "argv":
        return _argv(call, flow)
    chosen = call.arguments[{"first": 0, "second": 1, "last": -1}[sink.reads] :][:1]
    if not chosen:
        return None
    sketch = flow.sketch(chosen[0])
    if sink.rule == "sql-injection":
        # These names are common, so the text or the receiver has to show that this is SQL.
        is_whole_query = sink.reads == "first" and _DATABASE.search(call.on) and _RUNS_SQL.search(call.name)
        is_condition = call.name in ("Where", "whereRaw") and _CONDITION.search(sketch)
        is_query = sketches.is_sql(sketch) or is_condition or (is_whole_query and REQUEST in sketch)
        return sketch if is_query else None
    if sink.rule in ("request-forgery", "open-redirect"):
        return sketch if sketches.request_chooses_host(sketch) else None
    # Java's `exec` takes a list too, and gives it to no shell.
    return _argv(call, flow) if sink.rule == "command-injection" and NEXT in sketch else sketch


class SinkFinder:
    def __init__(self, source: str, version: Version, grammar: str, language: Language) -> None:
        self._source = source
        self._version = version
        self._language = language
        self._root = SgRoot(version.document.text, grammar).root()
        self._scopes = Scopes(self._root, language)

    def calls(self, sinks: Sequence[Sink]) -> Iterator[Match]:
        names = "|".join(sink.names for sink in sinks)
        rule = {**of_kinds(*self._language.calls), "has": {"regex": rf"(^|\.)\s*({names})$"}}
        reported: list[tuple[str, range]] = []
        for node in find(self._root, rule):
            call = as_call(node)
            fitting = (s for s in sinks if re.fullmatch(s.names, call.name) and re.fullmatch(s.on, call.on))
            match = next(filter(None, (self._judge(sink, node, call) for sink in fitting)), None)
            # `execute(text(query))` is one problem.
            if match and not any(r == match.hit.rule and span(node).start in at for r, at in reported[-1:]):
                reported.append((match.hit.rule, span(node)))
                yield match

    def disabled_tls(self) -> Iterator[Match]:
        for node in find(self._root, {"any": list(self._language.tls)}):
            yield self._match("tls-unverified", "tls-unverified", node)

    def _judge(self, sink: Sink, node: SgNode, call: CallNode) -> Match | None:
        flow = FlowTracer(self._scopes, self._language, sink.rule)
        sketch = _input(sink, call, flow)
        if sketch is None or not (REQUEST in sketch or sink.rule in _RISKY_WITH_ANY_INPUT):
            return None
        match = self._match(sink.rule, sink.rule if REQUEST in sketch else f"{sink.rule}-risk", node)
        return replace(match, related=frozenset(flow.lines), harmless=sketches.is_constant(sketch))

    def _match(self, rule: str, name: str, node: SgNode) -> Match:
        where = lines(node)
        hit = weakness(name).hit(self._source, rule, self._version.path, where[0], where[-1])
        return Match(hit, node.text(), self._version.document)
