"""Which kind of goal some words describe."""

import re

from autoresearch.domain.goals import Archetype

_START = r"^(?:please |let's |help me |can you |i want to |we need to )*"
_SECURITY = r"\b(?:harden\w*|secur(?:e|ity)|vulnerab\w+|owasp|injections?|xss|csrf|cves?)\b"
_DOCS = r"\b(?:docs|documentation|readme|wiki|docstrings)\b"
_METRIC = r"\b(?:faster|smaller|slow\w*|speed|latency|coverage|performance|throughput|memory|bundle|size)\b"
# The first match wins. The opening verb says more than a word further on.
_CLUES = (
    (
        Archetype.WHAT_TO_BUILD,
        r"\bwhat (?:\w+ ){0,3}(?:build|improve|prioriti[sz]e|work on)\b|\broadmap\b|\bprds?\b",
    ),
    (Archetype.DECIDE_DESIGN, rf"{_START}(?:should|decide|choose|compare|which|is it better)\b"),
    (Archetype.EXPLORE, rf"{_START}(?:explore|investigate|understand|find edge)\b"),
    (
        Archetype.DOCUMENT,
        rf"{_START}(?:document\b|(?:write|update|generate|create|add) (?:\w+ ){{0,2}}{_DOCS})",
    ),
    (Archetype.HARDEN, rf"{_START}(?:harden|secure|(?:fix|patch|audit)\b(?!.*\btests?\b).*{_SECURITY})"),
    (Archetype.FIX_BROKEN, rf"{_START}(?:fix|repair|mend|debug|unbreak)\b"),
    (
        Archetype.BUILD_FEATURE,
        rf"{_START}(?:add|implement|build|create|support|introduce)\b(?! (?:is|fails)\b)",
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
_LONGEST = 500


def classify(goal: str) -> Archetype:
    """With no clue it explores, which changes no code."""
    words = " ".join(goal[:_LONGEST].lower().replace("\u2019", "'").split())
    return next((archetype for archetype, clue in _CLUES if re.search(clue, words)), Archetype.EXPLORE)
