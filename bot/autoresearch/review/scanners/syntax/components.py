"""Takes the scripts out of a Vue or Svelte component, for the rules to read."""

import re

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.matches import Version

SUFFIXES = (".vue", ".svelte")
# At the start of a line, which leaves out one that the markup only mentions. An attribute may hold a `>`.
_SCRIPT = re.compile(
    r"""^[ \t]{0,40}<script\b(?:[^<>"']|"[^"]{0,1000}"|'[^']{0,1000}'){0,1000}+>(.*?)(?:</script|\Z)""",
    re.MULTILINE | re.DOTALL,
)


def scripts_of(component: Version) -> Version:
    """With all else blank, so that they keep their line numbers."""
    text, pieces, at = component.document.text, [], 0
    for script in _SCRIPT.finditer(text):
        pieces += ["\n" * text.count("\n", at, script.start(1)), script[1]]
        at = script.end(1)
    return Version(component.path, Document("".join(pieces)))
