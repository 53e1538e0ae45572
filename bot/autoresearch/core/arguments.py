"""A command's free-form arguments: `Key: value` lines, and the text around them."""

import re
from collections.abc import Collection, Sequence

_KEY = re.compile(r"([A-Za-z][A-Za-z_-]{0,30}):(.*)", re.DOTALL)


def _key(text: str, keys: Collection[str]) -> tuple[str, str] | None:
    found = _KEY.match(text.lstrip())
    name = found[1].lower().replace("_", "-") if found else ""
    return (name, found[2]) if found and name in keys else None


def joined(words: Sequence[str], keys: Collection[str]) -> str:
    """A shell's words as text. Quoted or not, `Scope: src Goal: speed` becomes two lines."""
    return "".join(("\n" if _key(word, keys) else " ") + word for word in words).strip()


def split_arguments(text: str, keys: Collection[str]) -> tuple[dict[str, str], str]:
    """The values by lower-case key, and the free text. A key with no value takes the block below it."""
    values: dict[str, list[str]] = {}
    free: list[str] = []
    block = None
    for line in text.replace("\r\n", "\n").split("\n"):
        if block is not None and line[:1] in " \t-":
            block.append(line)
        elif pair := _key(line, keys):
            values[pair[0]] = [pair[1].strip()]
            block = None if pair[1].strip() else values[pair[0]]
        else:
            block = None
            free.append(line)
    return {key: "\n".join(lines).strip("\n") for key, lines in values.items()}, "\n".join(free).strip()
