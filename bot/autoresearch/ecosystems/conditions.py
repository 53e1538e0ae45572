"""Works out a workflow step's `if`, as far as the job's matrix decides it."""

import re
from collections.abc import Mapping
from typing import Any

_COMPARISON = re.compile(r"(!?)matrix\.([\w-]++)(?: *+([=!]=) *+'?([^']*+)'?)?")
_FUNCTION = re.compile(r"(!?)(startsWith|endsWith|contains)\(matrix\.([\w-]++), *+'([^']*+)'\)")
_TESTS = {"startsWith": str.startswith, "endsWith": str.endswith, "contains": str.__contains__}


def _is_false(term: str, leg: Mapping[str, Any]) -> bool:
    if (found := _COMPARISON.fullmatch(term)) and isinstance(value := leg.get(found[2], ""), str):
        if found[3]:
            return not found[1] and (value.lower() == found[4].lower()) != (found[3] == "==")
        return (value in ("", "false")) != bool(found[1])
    if (found := _FUNCTION.fullmatch(term)) and isinstance(value := leg.get(found[3], ""), str):
        return _TESTS[found[2]](value.lower(), found[4].lower()) == bool(found[1])
    return False


def rules_out(condition: str, leg: Mapping[str, Any]) -> bool:
    """Whether the step surely does not run in that leg of the matrix."""
    text = condition.strip().removeprefix("${{").removesuffix("}}")
    if not leg or re.search(r"(?<!\w)\(", text) or any("${{" in str(value) for value in leg.values()):
        return False
    return all(any(_is_false(term.strip(), leg) for term in way.split("&&")) for way in text.split("||"))
