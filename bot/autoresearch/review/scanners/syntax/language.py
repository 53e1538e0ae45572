"""The form that a language's rules take."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Sink:
    """A dangerous call. Its patterns are regular expressions."""

    rule: str
    names: str
    """The function's or method's own name."""
    on: str = ".*"
    """All that comes before the name, without spaces and the final dot."""
    reads: Literal["first", "second", "last", "receiver", "argv"] = "first"
    """Where the dangerous text is. An `argv` is a program and its arguments, which may start a shell."""
    needs: str = ""
    """Found somewhere in the file, such as an import."""


@dataclass(frozen=True)
class Language:
    calls: tuple[str, ...]
    """The kinds of node that call a function or constructor."""
    assignments: dict[str, tuple[str, str]]
    """For each kind of node, the fields for the target and the value."""
    functions: tuple[str, ...]
    sources: str
    """How an expression for request or event data begins."""
    sinks: tuple[Sink, ...]
    tls_clue: str = ""
    """In every file that `tls` can match."""
    tls: tuple[dict[str, Any], ...] = ()
    """Rules in ast-grep's own form, for certificate checks that are turned off."""
