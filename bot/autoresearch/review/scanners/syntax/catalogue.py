"""Loads our rules from the files in `rulebook/`, one for each language."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import yaml


@dataclass(frozen=True, eq=False)
class Rule:
    """One way to write a fault. Its patterns are regular expressions."""

    rule: str
    """The name that users see. It is also the weakness, unless that is given."""
    bad: str
    good: str
    weakness: str = ""
    needs: str = ""
    """Found somewhere in the file, such as an import."""

    # Where to look: a rule has one of `calls`, `sets`, `node` and `text`.
    calls: str = ""
    """The function's or method's own name."""
    sets: str = ""
    """In any letter case, a variable, member, key, keyword argument or header that is given a value."""
    node: dict[str, Any] = field(default_factory=dict)
    """A rule in ast-grep's own form."""
    text: str = ""
    """For files that have no syntax tree."""
    of: str = ".*"
    """All that comes before the name, without spaces and the final dot."""

    # What must reach it.
    reads: Literal["first", "second", "third", "last", "receiver", "argv", "nothing"] = "first"
    """Where the dangerous text is. An `argv` is a program and its arguments, which may start a shell."""
    keyword: str = ""
    """The keyword argument, or the key in an object of options, that may hold the text instead."""
    html: Literal["", "always", "by default", "if markup", "if declared", "if a view"] = ""
    """When a browser takes the text for HTML."""
    makes_secret: bool = False
    """The result must become something that is named as a secret."""

    # What else must hold.
    to: str = ""
    """The whole value that is set, in lower case and without quotes or spaces."""
    has: list[str] = field(default_factory=list)
    """Each is found among the call's options, which `options.py` writes as lines of `key=value`."""
    lacks: str = ""
    mentions: str = ""
    """Found in the same function, in any letter case."""
    not_mentions: str = ""
    not_before: str = ""
    """Excuses it if found later in the same function, unless its result is returned."""
    fine_in_development: bool = False


@cache
def rules_for(language: str) -> tuple[Rule, ...]:
    """In the order of their file. Where several fit the same code, the first is reported."""
    text = files(__package__).joinpath("rulebook", f"{language}.yml").read_text(encoding="utf-8")
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return tuple(Rule(**entry) for entry in yaml.load(text, loader))
