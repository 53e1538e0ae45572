"""Decides whether a replacement is safe to offer as a one-click suggestion, by applying it in memory."""

from collections.abc import Sequence

from autoresearch.domain.findings import Finding
from autoresearch.domain.places import Side
from autoresearch.repo.symbols.syntax import syntax_faults
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import printable


def _repeats_neighbour(old: Sequence[str], new: Sequence[str], following: Sequence[str]) -> bool:
    """Whether the new lines end with what already follows them, though the old ones did not."""

    def overlap(lines: Sequence[str]) -> int:
        ours, theirs = ([line.strip() for line in some if line.strip()] for some in (lines, following))
        return max((n for n in range(1, len(ours) + 1) if ours[-n:] == theirs[:n]), default=0)

    # Closing brackets repeat rightly when a fix adds a block, and the parser judges those.
    size = overlap(new)
    return size > overlap(old) and any(line.strip(" \t)]};,") for line in new[-size:])


def applies_cleanly(target: ReviewTarget, finding: Finding) -> bool:
    place, new = finding.place, finding.replacement.split("\n")
    document = target.document(place.path)
    if not (finding.replacement and document and place.side is Side.NEW):
        return False
    lines = document.lines
    above, old, below = (
        lines[: place.line - 1],
        lines[place.line - 1 : place.end_line],
        lines[place.end_line :],
    )
    lossy = "[REDACTED_" in finding.replacement or "\ufffd" in finding.replacement + place.code
    # GitHub would write the replacement as UTF-8.
    file = target.change.by_path.get(place.path)
    lossy = lossy or bool(file and file.encoding != "utf-8" and not finding.replacement.isascii())
    return (
        target.change.anchor(place) == (place.line, place.end_line)
        and new != old
        and not lossy
        and printable(finding.replacement) == finding.replacement
        and old[0][:1].isspace() == new[0][:1].isspace()
        and not _repeats_neighbour(old, new, below)
        and not _repeats_neighbour(old[::-1], new[::-1], above[::-1])
        and all(
            after <= before
            for after, before in zip(
                syntax_faults(place.path, "\n".join([*above, *new, *below, ""])),
                syntax_faults(place.path, "\n".join([*lines, ""])),
                strict=True,
            )
        )
    )
