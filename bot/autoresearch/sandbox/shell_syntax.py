"""Splits a shell script into the programs that it calls, in one pass and without expanding anything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<comment>(?<![^\s;&|(])\#[^\n]*)
      | (?P<open>[$<>]?\() | (?P<close>\)) | (?P<tick>`)
      | (?P<write>(?:(?<!\S)\d|&)?>[>|&]?) | (?P<end>&&|\|\||[;&\n]) | (?P<pipe>\|&?\s*+)
      | (?P<space>[^\S\n]+|<+) | \\\n | (?P<quote>")
      | \$?'(?P<single>[^']*+)' | \\(?P<escaped>.) | (?P<plain>[\w./-]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_TOKEN = re.compile(
    r"""(?P<open>\$\() | (?P<tick>`) | (?P<quote>") | \\\n
      | \\(?P<escaped>[$`"\\]) | (?P<plain>[^$`"\\]+|.)""",
    re.VERBOSE | re.DOTALL,
)
SUBSTITUTION = "$()"
DEEPEST = 12


class TooDeepError(Exception):
    """Substitutions or wrappers nest further than any honest script needs."""


@dataclass
class ShellCall:
    words: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    """Where its output is redirected."""
    inner: list["ShellCall"] = field(default_factory=list)
    """What runs in its parentheses and substitutions. The latter appear in `words` as SUBSTITUTION."""
    piped: bool = False
    """Whether it reads the output of the call before it."""


class _Parser:
    def __init__(self, script: str) -> None:
        self._script = script
        self._position = 0

    def calls(self, closer: str | None, depth: int) -> list[ShellCall]:
        if depth > DEEPEST:
            raise TooDeepError
        calls = [ShellCall()]
        pieces: list[str] = []
        redirected = False
        for kind, text in self._tokens(closer):
            call = calls[-1]
            if kind in ("single", "escaped", "plain"):
                pieces.append(text)
            elif kind in ("open", "tick"):
                call.inner += self.calls("close" if kind == "open" else "tick", depth + 1)
                pieces += [] if text == "(" else [SUBSTITUTION]
            else:
                if pieces:
                    (call.writes if redirected else call.words).append("".join(pieces))
                redirected = kind == "write" or (redirected and not pieces)
                pieces = []
                if kind in ("end", "pipe", "close"):
                    calls.append(ShellCall(piped=kind == "pipe"))
        return calls

    def _tokens(self, closer: str | None) -> Iterator[tuple[str, str]]:
        quoted = False
        while token := (_QUOTED_TOKEN if quoted else _TOKEN).match(self._script, self._position):
            self._position = token.end()
            kind = token.lastgroup
            if kind == "quote":
                quoted = not quoted
                yield "plain", ""
            elif kind is not None:
                if kind == closer:
                    break
                yield kind, token[kind]
        yield "space", ""


def parse(script: str, depth: int) -> list[ShellCall]:
    return _Parser(script).calls(None, depth)
