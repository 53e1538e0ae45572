"""Judges the places that rules name in a file, by what reaches them and what they are given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from ast_grep_py import SgNode

from autoresearch.review.scanners.matches import FileMatches, Match, Version
from autoresearch.review.scanners.syntax import pages, sketches
from autoresearch.review.scanners.syntax.cases import is_in_test
from autoresearch.review.scanners.syntax.catalogue import Rule
from autoresearch.review.scanners.syntax.flow import FlowTracer, TooMuchFlowError
from autoresearch.review.scanners.syntax.inputs import sketch_input, weakness_for
from autoresearch.review.scanners.syntax.languages import Language
from autoresearch.review.scanners.syntax.nodes import (
    CallNode,
    as_call,
    field,
    find,
    lines,
    of_kinds,
    parts,
    span,
)
from autoresearch.review.scanners.syntax.options import options, plain, setting
from autoresearch.review.scanners.syntax.parsing import garbled_lines, parse
from autoresearch.review.scanners.syntax.randomness import becomes_secret
from autoresearch.review.scanners.syntax.scopes import Scopes
from autoresearch.review.scanners.syntax.sketches import REQUEST
from autoresearch.review.scanners.weaknesses import is_risky_with_any_input, weakness
from autoresearch.settings.severity import Severity

_FARTHEST = 5_000
_DEVELOPMENT = re.compile(
    r"(?<![A-Za-z])(?:dev|develop(?:ment)?|local|test(?:ing)?|debug|(?:is)?(?:Dev|Local|Test)\w*|DEBUG|TESTING)(?![a-z])"
)
_NEGATED = re.compile(r"\bnot\b|!")
# What one return declares says nothing of another response.
_RETURN = re.compile(r"\breturn\b[^\n;]*+")
_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#|//)[^\n]*+", re.MULTILINE)
# Ruff reports these whatever they are given, and a vaguer match of ours would replace its own.
_KNOWN_TO_RUFF = re.compile(r"\b(?:Markup|mark_safe)\(")


def _is_for_development(node: SgNode, path: str) -> bool:
    for parent in islice(node.ancestors(), 50):
        is_branch = parent.kind() == "if_statement" and node.kind() in ("block", "statement_block")
        label = (
            field(parent, "condition", "name") if is_branch or parent.kind() == "class_definition" else None
        )
        if label and _DEVELOPMENT.search(label.text()) and not _NEGATED.search(label.text()):
            return True
        node = parent
    return bool(_DEVELOPMENT.search(path.rpartition("/")[2]))


class SinkFinder:
    def __init__(self, source: str, version: Version, grammar: str, language: Language) -> None:
        self._source = source
        self._version = version
        self._language = language
        self._root = parse(version.document.text, grammar)
        self._scopes = Scopes(self._root, language)
        self._code = cache(lambda scope: _COMMENT_LINE.sub("", scope.text()))
        self._declared_type = cache(lambda scope: pages.declared_type(_RETURN.sub("", self._code(scope))))
        self._framework = cache(lambda: pages.framework(version.document.text))
        self._siblings = cache(lambda parent: options([parent], self._scopes))
        self._mentions = cache(lambda scope, pattern: bool(re.search(pattern, self._code(scope), re.I)))

    def read(self, rules: Sequence[Rule]) -> FileMatches:
        matches: list[Match] = []
        reasons = []
        last: dict[tuple[str, SgNode], range] = {}
        for rule, node, value in sorted(
            self._places(rules), key=lambda at: (span(at[1]).start, -span(at[1]).stop)
        ):
            # `execute(text(query))` is one problem, but a query in another's callback is a second.
            key = rule.rule, self._scopes.around(node)[0]
            if span(node).start in last.get(key, ()):
                continue
            try:
                match = self._judge(rule, node, value)
            except TooMuchFlowError:
                reasons.append(
                    f"The value on line {lines(node)[0]} has too many parts for our rules to follow."
                )
                break
            if match:
                matches.append(match)
                # A doubt about the whole must not hide a certainty about a part.
                if not (rule.html and match.hit.severity is Severity.LOW):
                    last[key] = span(node)
        found = {
            line for match in matches if match.hit.severity.reaches(Severity.HIGH) for line in match.lines
        }
        garbled = garbled_lines(self._root, self._version.document.text, self._language, rules)
        if line := next((line for line in garbled if line not in found), None):
            reasons.append(f"Our rules could not parse line {line}, which affects a call that they check.")
        return FileMatches(matches, [(self._version.path, reason) for reason in reasons[:1]])

    def _places(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, SgNode, SgNode | None]]:
        """Each with the value that is set or returned there."""
        if names := "|".join(rule.calls for rule in rules if rule.calls):
            wanted = {**of_kinds(*self._language.calls), "has": {"regex": rf"(^|[^\w$])({names})!?$"}}
            for node in find(self._root, wanted):
                call = as_call(node)
                fitting = (r for r in rules if r.calls and re.fullmatch(r.calls, call.name))
                yield from (
                    (rule, node, None) for rule in fitting if re.fullmatch(rule.of, self._owner(rule, call))
                )
        if names := "|".join(rule.sets for rule in rules if rule.sets):
            keyword = "keyword_argument" if self._language.name == "python" else "method_definition"
            kinds = of_kinds(*self._language.calls, *self._language.assignments, "pair", keyword)
            for node in find(self._root, {**kinds, "regex": f"(?i){names}"}):
                if given := setting(node):
                    fitting = (r for r in rules if r.sets and re.fullmatch(r.sets, given.name, re.I))
                    yield from (
                        (r, node, given.value) for r in fitting if re.fullmatch(r.of, given.owner[:200])
                    )
        for rule in (rule for rule in rules if rule.node):
            yield from ((rule, node, next(iter(parts(node)), None)) for node in find(self._root, rule.node))

    def _owner(self, rule: Rule, call: CallNode) -> str:
        # A generator is often kept in a variable, and may be a secure one that is called `random`.
        maker = self._scopes.resolve(call.receiver) if rule.makes_secret and call.receiver else None
        return maker.text() if maker and maker.kind() == "call" else call.on

    def _is_excused_later(self, rule: Rule, node: SgNode, scope: SgNode) -> bool:
        is_returned = (parent := node.parent()) and parent.kind() == "return_statement"
        start = span(node).stop
        later = self._version.document.text[start : min(span(scope).stop, start + _FARTHEST)]
        return not is_returned and bool(re.search(rule.not_before, later))

    def _fits(self, rule: Rule, node: SgNode, value: SgNode | None) -> bool:
        if rule.to and not (value and re.fullmatch(rule.to, plain(self._scopes.resolve(value)))):
            return False
        if rule.has or rule.lacks:
            given = (
                options(as_call(node).arguments, self._scopes)
                if rule.calls
                else self._siblings(node.parent())
            )
            if not all(re.search(pattern, given, re.MULTILINE) for pattern in rule.has):
                return False
            if rule.lacks and re.search(rule.lacks, given, re.MULTILINE):
                return False
        scope = self._scopes.around(node)[0]
        return not (
            (rule.mentions and not self._mentions(scope, rule.mentions))
            or (rule.not_mentions and self._mentions(scope, rule.not_mentions))
            or (rule.not_before and self._is_excused_later(rule, node, scope))
            or (rule.makes_secret and not becomes_secret(node, self._scopes))
            or (rule.fine_in_development and _is_for_development(node, self._version.path))
        )

    def _is_html(self, rule: Rule, node: SgNode, sketch: str, flow: FlowTracer) -> bool:
        scope = self._scopes.around(node)[0]
        when: str = rule.html
        if when == "if a view":
            parent = scope.parent()
            decorators = [n.text() for n in parts(parent) if n.kind() == "decorator"] if parent else []
            when = pages.view_default(" ".join(decorators), self._framework())
        declared = pages.declared_type(node.text()) or self._declared_type(scope)
        return pages.is_html(when, declared, sketch, flow.sources)

    def _judge(self, rule: Rule, node: SgNode, value: SgNode | None) -> Match | None:
        if not self._fits(rule, node, value):
            return None
        if rule.reads == "nothing":
            return self._match(rule.rule, rule.weakness or rule.rule, node)
        flow = FlowTracer(self._scopes, self._language, rule.rule)
        call = as_call(node) if rule.calls else CallNode(None, "", [])
        sketch = sketch_input(rule, call, value, flow, self._scopes)
        if sketch is None or not (name := weakness_for(rule, sketch)):
            return None
        if rule.html and not self._is_html(rule, node, sketch, flow):
            return None
        if rule.html and REQUEST not in sketch and _KNOWN_TO_RUFF.search(node.text()):
            return None
        harmless = is_risky_with_any_input(rule.rule) and sketches.is_constant(sketch)
        serves = REQUEST in sketch and not is_in_test(self._scopes.around(node))
        match = self._match(rule.rule, name, node)
        return replace(match, related=frozenset(flow.lines), harmless=harmless, serves_requests=serves)

    def _match(self, rule: str, name: str, node: SgNode) -> Match:
        where = lines(node)
        hit = weakness(name).hit(self._source, rule, self._version.path, where[0], where[-1])
        return Match(hit, node.text(), self._version.document)
