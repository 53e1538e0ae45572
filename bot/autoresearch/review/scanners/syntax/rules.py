"""Runs our own rules on the files that they could match."""

import re
from collections.abc import Sequence

from autoresearch.review.scanners.matches import FileMatches, Version
from autoresearch.review.scanners.syntax import components, containers
from autoresearch.review.scanners.syntax.catalogue import Rule, rules_for
from autoresearch.review.scanners.syntax.languages import language_of

SOURCE = "ast-grep"
_CALLED = re.compile(r"(?<![\w$])([\w$]++)\s*+(?:[(<]|\?\.\(|!\()")


def applies(path: str) -> bool:
    return bool(language_of(path) or containers.applies(path))


def _could_match(rule: Rule, text: str, called: str) -> bool:
    if rule.calls and not re.search(f"^(?:{rule.calls})$", called, re.MULTILINE):
        return False
    return bool(re.search(rule.needs, text) and re.search(rule.sets, text, re.IGNORECASE))


def _read(version: Version) -> FileMatches:
    found = language_of(version.typed_path)
    if not found:
        return FileMatches(list(containers.matches(SOURCE, version)), [])
    grammar, language = found
    version = components.scripts_of(version) if version.path.endswith(components.SUFFIXES) else version
    text = version.document.text
    called = "\n".join(set(_CALLED.findall(text)))
    rules = [rule for rule in rules_for(language.name) if _could_match(rule, text, called)]
    if not rules:
        return FileMatches([], [])
    # Loading the grammars takes time that most changes need not spend.
    from autoresearch.review.scanners.syntax.sinks import SinkFinder

    return SinkFinder(SOURCE, version, grammar, language).read(rules)


def read(versions: Sequence[Version]) -> FileMatches:
    readings = list(map(_read, versions))
    return FileMatches(
        [match for reading in readings for match in reading.matches],
        [file for reading in readings for file in reading.unread],
    )
