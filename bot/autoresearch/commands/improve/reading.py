"""Records what the model has really been shown, and holds its sources to that."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

from autoresearch.commands.improve.answers import Sources
from autoresearch.commands.saturation.citations import Citation, place_of
from autoresearch.model.prompts import Tool
from autoresearch.model.response import Trail
from autoresearch.repo.target import ReviewTarget

_HEADING = re.compile(r"## (.+?)(?: \(\d+ lines in all\))?")
_LINE = re.compile(r"(\d{1,9}) \|")
_HIT = re.compile(r"(.+?):(\d{1,9}) \|")


def lines_in(text: str, path: str = "") -> Iterator[tuple[str, int]]:
    """The lines that a listing or a tool's result shows. `path` is their file, until a heading names one."""
    for row in text.split("\n"):
        if heading := _HEADING.fullmatch(row):
            path = heading[1]
        elif line := _LINE.match(row):
            yield path, int(line[1])
        elif hit := _HIT.match(row):
            yield hit[1], int(hit[2])


def _address(url: str) -> str:
    """One spelling of a page's address."""
    return quote(url.strip().partition("#")[0].rstrip("/"), safe="%/:?=&+,;@~!$*'", errors="replace")


def merge_sources(many: Iterable[Sources]) -> Sources:
    all_of = list(many)
    return Sources(
        code=tuple({str(citation): citation for sources in all_of for citation in sources.code}.values()),
        issues=tuple(dict.fromkeys(number for sources in all_of for number in sources.issues)),
        urls=tuple(dict.fromkeys(url for sources in all_of for url in sources.urls)),
    )


@dataclass(frozen=True)
class SourceLog:
    lines: frozenset[tuple[str, int]] = frozenset()
    issues: frozenset[int] = frozenset()
    urls: frozenset[str] = frozenset()

    def after(self, trail: Trail, tools: Sequence[Tool]) -> Self:
        """The calls are made again, so a stored answer is held to the same check as a fresh one."""
        by_name, lines = {tool.name: tool for tool in tools}, set(self.lines)
        for call in trail.calls:
            tool = by_name[call.name]
            asked = tool.parameters.model_validate(call.input)
            if not getattr(asked, "before_change", False):
                lines.update(lines_in(tool.run(asked), getattr(asked, "path", "").removeprefix("./")))
        urls = self.urls | {_address(page.url) for page in trail.pages}
        return replace(self, lines=frozenset(lines), urls=urls)

    def _seen(self, citation: Citation, target: ReviewTarget | None) -> Citation | None:
        place = place_of(citation, target)
        if place and all((place.path, n) in self.lines for n in range(place.line, place.end_line + 1)):
            return citation.but(path=place.path, line=place.line)
        return None

    def verify(self, sources: Sources, target: ReviewTarget | None) -> Sources:
        return Sources(
            code=tuple(seen for citation in sources.code if (seen := self._seen(citation, target))),
            issues=tuple(number for number in sources.issues if number in self.issues),
            urls=tuple(url for url in map(_address, sources.urls) if url in self.urls),
        )
