"""For an edited test whose old version fails on the change: what it expected, and what it gets now."""

import re
import textwrap
from collections.abc import Iterable

from autoresearch.domain.stability import ChangedExpectation
from autoresearch.ecosystems.results import CaseResult
from autoresearch.repo.symbols.languages import grammar_of, parse
from autoresearch.repo.symbols.nodes import ancestors, first_line, last_line
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact

MOST_SHOWN = 3
_MOST_LINES, _LONGEST_LINE = 6, 160
_NOISE = re.compile(r"\s*+(?:at \S|$|Use -v|[?] )")


def _shortened(lines: list[str]) -> str:
    kept = [clip(line.expandtabs(4).rstrip(), _LONGEST_LINE) for line in lines[:_MOST_LINES]]
    return textwrap.dedent("\n".join(kept)) + "\n…" * (len(lines) > _MOST_LINES)


def _statement(tree: Tree, path: str, line: int) -> str:
    """The one on that line. Go reports the line that complains, so an `if` around that is taken too."""
    document, grammar, first, last = tree.document(path), grammar_of(path), line, line
    if not (document and 0 < line <= len(document.lines)):
        return ""
    start = (line - 1, len(document.lines[line - 1]) - len(document.lines[line - 1].lstrip()))
    if grammar and (node := parse(grammar, document.text.encode()).descendant_for_point_range(start, start)):
        around = [each for each in (node, *ancestors(node)) if each.type.endswith("_statement")][:2]
        for each in around[
            : 1 + (path.endswith(".go") and around[-1:] != [] and around[-1].type == "if_statement")
        ]:
            if line - first_line(each) < _MOST_LINES:
                first, last = first_line(each), last_line(each)
    return _shortened(document.redacted[first - 1 : last])


def changed_expectations(failures: Iterable[CaseResult], old_tests: Tree) -> list[ChangedExpectation]:
    """The first few that differ, and first those that got as far as a check. They ran in `old_tests`."""
    distinct: dict[object, CaseResult] = {}
    # A Go test that fails only through its subtests says nothing itself.
    for case in sorted((case for case in failures if case.message), key=lambda case: not case.ran):
        distinct.setdefault((case.at, case.message), case)
    return [
        ChangedExpectation(
            id=clip(redact(case.id), 300),
            path=case.at[0] if case.at else case.file,
            line=case.at[1] if case.at else 0,
            expected=_statement(old_tests, *case.at) if case.at else "",
            result=_shortened([line for line in redact(case.message).split("\n") if not _NOISE.match(line)]),
        )
        for case in list(distinct.values())[:MOST_SHOWN]
    ]
