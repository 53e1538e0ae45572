"""Which kind of goal some words describe."""

import re

from autoresearch.commands.requests import PLEASE
from autoresearch.domain.goals import Archetype

_SECURITY = r"\b(?:harden\w*|secur(?:e|ity)|vulnerab\w+|owasp|injections?|xss|csrf|cves?)\b"
_DOCS = r"\b(?:docs|documentation|readme|wiki|docstrings)\b"
_METRIC = r"\b(?:faster|smaller|slow\w*|speed|latency|coverage|performance|throughput|memory|bundle|size)\b"
_NEW_TESTS = (
    r"(?:write|add|create|generate) (?:(?:an?|the|some|more|missing|new|unit|integration|regression) ){0,3}"
    r"(?:tests\b|test(?: cases?)? (?:for|of|that|to)\b)"
)
_RESHAPE = r"(?:rename|refactor)\b"
# The first match wins. The opening verb says more than a word further on.
_CLUES = (
    (
        Archetype.WHAT_TO_BUILD,
        r"\bwhat (?:\w+ ){0,3}(?:build|improve|prioriti[sz]e|work on)\b|\broadmap\b|\bprds?\b",
    ),
    (Archetype.DECIDE_DESIGN, rf"{PLEASE}(?:should|decide|choose|compare|which|is it better)\b"),
    (Archetype.EXPLORE, rf"{PLEASE}(?:explore|investigate|understand|find edge)\b"),
    (Archetype.WRITE_TESTS, PLEASE + _NEW_TESTS),
    (Archetype.CHANGE_CODE, PLEASE + _RESHAPE),
    (
        Archetype.DOCUMENT,
        rf"{PLEASE}(?:document\b|(?:write|update|generate|create|add) (?:\w+ ){{0,2}}{_DOCS})",
    ),
    (Archetype.HARDEN, rf"{PLEASE}(?:harden|secure|(?:fix|patch|audit)\b(?!.*\btests?\b).*{_SECURITY})"),
    (Archetype.FIX_BROKEN, rf"{PLEASE}(?:fix|repair|mend|debug|unbreak)\b"),
    (
        Archetype.BUILD_FEATURE,
        rf"{PLEASE}(?:add|implement|build|create|support|introduce)\b(?! (?:is|fails)\b)",
    ),
    (
        Archetype.SHIP_READY,
        r"\b(?:ship|shippable|release|deploy|mergeable)\b|\bready (?:to|for)\b|production.ready",
    ),
    (Archetype.HARDEN, _SECURITY),
    (Archetype.FIX_BROKEN, r"\b(?:fail\w*|broken|crash\w*|bugs?|errors?|green|red|pass(?:ing)?)\b"),
    (
        Archetype.OPTIMIZE_METRIC,
        rf"\b(?:optimi[sz]e|reduce|increase|m(?:in|ax)imi[sz]e|shrink|lower|raise)\b|{_METRIC}",
    ),
    (Archetype.DOCUMENT, _DOCS),
    (Archetype.DECIDE_DESIGN, r"\b(?:vs|versus|trade-?offs?)\b|\bor\b.*\?"),
)
# A word further on may belong to a symptom, as in "the size is wrong", so only these openings are trusted.
_OPENINGS = {
    Archetype.WHAT_TO_BUILD: r"what (?:should|to|do|can)\b|(?:draft|write) (?:a|the) (?:roadmap|prd)",
    Archetype.DECIDE_DESIGN: r"(?:should (?:we|i)|decide|choose between|which|is it better)\b",
    Archetype.EXPLORE: r"(?:explore|investigate|understand|find edge)\b",
    Archetype.DOCUMENT: r"(?:document|write|update|generate|create|add)\b",
    Archetype.HARDEN: r"(?:harden|secure|fix|patch|audit)\b",
    Archetype.FIX_BROKEN: r"(?:fix|repair|mend|debug|unbreak)\b|(?:get|make) (?:\w+ ){1,3}(?:green|pass)$",
    Archetype.BUILD_FEATURE: r"(?:add|implement|build|create|support|introduce) ",
    Archetype.WRITE_TESTS: _NEW_TESTS,
    Archetype.CHANGE_CODE: _RESHAPE,
    Archetype.SHIP_READY: r"(?:get|make) (?:\w+ ){1,3}(?:ready to ship|shippable|production.ready)",
    Archetype.OPTIMIZE_METRIC: rf"(?:optimi[sz]e|reduce|increase|shrink|cut|speed up)\b.*{_METRIC}"
    r"|make (?:\w+ ){1,3}(?:faster|smaller)\b",
}
_JOINT = re.compile(r"\b(?:and|then|also|plus|but|as well as)\b|[,;&] |[.!?] +\S|\n", re.IGNORECASE)
_LONGEST = 500


def _words(goal: str) -> str:
    return " ".join(goal[:_LONGEST].lower().replace("\u2019", "'").split())


def may_have_parts(goal: str) -> bool:
    return bool(_JOINT.search(goal.strip()))


def is_sure(goal: str) -> bool:
    """Whether the keywords settle it. A goal that opens with a question may go on to ask for a change."""
    found = classify(goal)
    if (found.single_pass or found is Archetype.EXPLORE) and may_have_parts(goal):
        return False
    return bool(re.match(f"{PLEASE}(?:{_OPENINGS[found]})", _words(goal)))


def classify(goal: str) -> Archetype:
    """By keywords alone. With no clue it explores, which changes no code."""
    words = _words(goal)
    return next((archetype for archetype, clue in _CLUES if re.search(clue, words)), Archetype.EXPLORE)
