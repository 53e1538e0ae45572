"""Tells a request to make the checks pass from one that says what is wrong."""

import re
from collections.abc import Collection

PLEASE = r"^(?:please |let's |help me |can you |i want to |we need to )*"
_OF_CHECKS = re.compile(
    r"fix|repair|mend|debug|unbreak|get|make|the|all|our|my|this|is|are|to|unit|tests?|suite|ci|build"
    r"|fail(?:s|ing|ures?)?|broken|red|green|pass(?:ing)?|lint\w*|typ(?:es?|ing|echeck\w*)|errors?|warnings?"
    r"|mypy|pyright|tsc|ruff|eslint|clippy|vet"
)
_TESTS = r"(?:tests?|specs?|suite)"
_OF_FAILING_TESTS = re.compile(
    rf"\b(?:failing|broken|red|flaky) (?:\S+ ){{0,3}}{_TESTS}\b|\b(?:tests|specs)\W*$"
    rf"|\b{_TESTS} (?:\S+ ){{0,3}}(?:fail|pass|green|broken)"
)


def speaks_of_failing_tests(request: str) -> bool:
    """As "the failing cart tests" does. "And add tests" asks for new ones."""
    return bool(_OF_FAILING_TESTS.search(re.sub(r"\b(?:add|write|with)\b.*", "", request.lower())))


def names_only_checks(goal: str, commands: Collection[str]) -> bool:
    """As "fix the failing tests" does. `commands` are the names of the project's own."""
    words = re.findall(r"[\w-]+", re.sub(PLEASE, "", goal.lower()))
    return all(_OF_CHECKS.fullmatch(word) or word in map(str.lower, commands) for word in words)
