"""Runs the bad and the good example that each rule carries."""

import pytest

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.matches import Version
from autoresearch.review.scanners.syntax import catalogue, containers, rules
from autoresearch.review.scanners.weaknesses import weakness

PATHS = {
    "python": ["app.py"],
    "javascript": ["app.js", "app.tsx"],
    "go": ["app.go"],
    "java": ["App.java"],
    "containers": ["Dockerfile", "compose.yml"],
}
EXAMPLES = [
    pytest.param(path, rule, id=f"{path}-{number}-{rule.rule}")
    for language, paths in PATHS.items()
    for number, rule in enumerate(catalogue.rules_for(language))
    for path in paths
]


def titles(path, code):
    reading = rules.read([Version(path, Document(code))])
    assert reading.unread == []
    return [(match.hit.rule, match.hit.title) for match in reading.matches if not match.harmless]


@pytest.mark.parametrize(("path", "rule"), EXAMPLES)
def test_a_rule_finds_its_bad_example_and_no_rule_finds_its_good_one(path, rule, monkeypatch):
    expected = [(rule.rule, weakness(rule.weakness or rule.rule).title)]
    assert titles(path, rule.bad) == expected
    assert titles(path, rule.good) == []
    for module in (rules, containers):
        monkeypatch.setattr(module, "rules_for", lambda _: (rule,))
    assert titles(path, rule.bad) == expected, "Another rule found it."
