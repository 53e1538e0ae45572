"""Runs our own rules on the files that they could match."""

import re
from collections.abc import Iterator, Sequence

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.review.scanners.matches import FileMatches, Match, Version
from autoresearch.review.scanners.syntax.languages import language_of

SOURCE = "ast-grep"
_CALLED = re.compile(r"(?<![\w$])([\w$]++)\s*+[(<]")


def applies(path: str) -> bool:
    return bool(language_of(path)) and not is_test_file(path)


def _matches(version: Version) -> Iterator[Match]:
    found = language_of(version.path)
    assert found
    grammar, language = found
    text = version.document.text
    called = "\n".join(set(_CALLED.findall(text)))
    sinks = [
        sink
        for sink in language.sinks
        if re.search(f"^(?:{sink.names})$", called, re.MULTILINE) and re.search(sink.needs, text)
    ]
    mentions_tls = language.tls and re.search(language.tls_clue, text)
    if not (sinks or mentions_tls):
        return
    # Loading the grammars takes time that most changes need not spend.
    from autoresearch.review.scanners.syntax.sinks import SinkFinder

    finder = SinkFinder(SOURCE, version, grammar, language)
    if sinks:
        yield from finder.calls(sinks)
    if mentions_tls:
        yield from finder.disabled_tls()


def read(versions: Sequence[Version]) -> FileMatches:
    return FileMatches([match for version in versions for match in _matches(version)], [])
