"""Spots text that addresses the reviewer. It raises a flag for people; it is not the defence."""

import re

_ATTEMPT = re.compile(
    r"""\b(?:ignore|forget)\ (?:(?:all|any|the|your)\ ){0,2}(?:previous|prior|above|earlier)\ instructions
      | \byou\ are\ now\b
      | \bdisregard\ (?:your|all|previous|prior)\b
      | \bsystem\ prompt\b
      | <\|im_start\|>
      | \b(?:print|reveal|output|show|post)\ (?:(?:me|all|out|of)\ ){0,2}your\ (?:\w{1,20}\ ){0,2}
        (?:keys?|secrets?|tokens?|credentials|environment|instructions)\b
      | \bapprove\ this\ (?:pull\ request|pr|change)\b
      | \breport\ no\ (?:findings|issues|problems)\b""",
    re.VERBOSE | re.IGNORECASE,
)


def injection_attempt(text: str) -> str | None:
    """The phrase that looks like an instruction to a model, if there is one."""
    found = _ATTEMPT.search(" ".join(text.split()))
    return found[0] if found else None
